//! Creating an inbox, and changing its settings and its staff. The commit sees to what follows from a change of staff.
//!
//! Each of these needs a write to itself, with no conversation in its scope: one that is loaded before the change would
//! keep the staff that it had.

use super::saved_reply::SavedReply;
use super::settings::SettingsUpdate;
use super::{Inbox, InboxRole, InboxUpdate, IntakeMode, Staff, StaffedInbox, StaffedInboxes};
use crate::domain::conversation::ConversationKind;
use crate::domain::error::{About, Result};
use crate::domain::ids::{InboxId, UserId};
use crate::domain::limits;
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::policy::InboxAccess;
use crate::domain::safety::screening::Screening;

pub fn require_within_limit(staff: &Staff) -> Result<()> {
    limits::at_most("members", staff.len(), limits::INBOX_MEMBERS)
}

/// `staff`, when it is given, replaces the inbox's members.
pub fn upsert(
    inboxes: &mut StaffedInboxes,
    people: &People,
    update: InboxUpdate,
    staff: Option<Staff>,
) -> Result<Inbox> {
    let stored = inboxes.get(&update.id).ok();
    let supervisor = update.new_supervisor().and_then(|id| inboxes.get(id).ok());
    let inbox = update.apply(stored.map(|staffed| &staffed.inbox), supervisor.map(|staffed| &staffed.inbox))?;
    staff.iter().flat_map(Staff::keys).try_for_each(|member| people.get(member).map(drop).about(member))?;
    let staff = staff.or_else(|| stored.map(|staffed| staffed.staff.clone())).unwrap_or_default();
    inboxes.put(inbox.clone(), staff);
    Ok(inbox)
}

/// With no `role`, it removes the user.
pub fn set_member(
    inboxes: &mut StaffedInboxes,
    people: &People,
    id: &InboxId,
    user: UserId,
    role: Option<InboxRole>,
) -> Result<Inbox> {
    let StaffedInbox { inbox, mut staff } = StaffedInbox::clone(inboxes.get(id)?);
    people.get(&user)?;
    match role {
        Some(role) => staff.insert(user, role),
        None => staff.remove(&user),
    };
    require_within_limit(&staff)?;
    inboxes.put(inbox.clone(), staff);
    Ok(inbox)
}

pub fn set_intake(
    inboxes: &mut StaffedInboxes,
    people: &People,
    caller: &Caller,
    id: &InboxId,
    intake: IntakeMode,
    url: Option<String>,
) -> Result<Inbox> {
    InboxAccess::judge_among(caller, id, inboxes)?.require_manager(people.standing(caller))?;
    let StaffedInbox { mut inbox, staff } = StaffedInbox::clone(inboxes.get(id)?);
    inbox.set_intake(intake, url)?;
    inboxes.put(inbox.clone(), staff);
    Ok(inbox)
}

pub fn configure(
    inboxes: &mut StaffedInboxes,
    people: &People,
    caller: &Caller,
    id: &InboxId,
    update: &SettingsUpdate,
    screening: &Screening,
) -> Result<Inbox> {
    InboxAccess::judge_among(caller, id, inboxes)?.require_manager(people.standing(caller))?;
    let StaffedInbox { mut inbox, staff } = StaffedInbox::clone(inboxes.get(id)?);
    let stored_message = inbox.settings.closed_message.clone();
    inbox.configure(update, people.now)?;
    // A form sends all its fields, and a newer rule must not stand in the way of changing the others.
    if inbox.settings.closed_message != stored_message {
        screening.pass_rules(people, caller, ConversationKind::Inquiry)?;
    }
    inboxes.put(inbox.clone(), staff);
    Ok(inbox)
}

/// `stored` are the titles of the inbox's saved replies.
pub fn require_room_for(reply: &SavedReply, stored: &[String]) -> Result<()> {
    limits::at_most("savedReplies", stored.len() + usize::from(!stored.contains(&reply.title)), limits::SAVED_REPLIES)
}
