//! Read positions, and the receipts that others see of them.

use std::cmp::Reverse;
use std::sync::Arc;

use super::Participant;
use super::state::ConversationState;
use crate::domain::error::Result;
use crate::domain::event::ChangeReason;
use crate::domain::ids::UserId;
use crate::domain::inbox::StaffedInbox;
use crate::domain::limits;
use crate::domain::notify::notification::NotificationLevel;
use crate::domain::people::People;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::Access;
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub reader: Subject,
    pub last_read_sequence: i32,
    pub read_at: Timestamp,
}

impl Receipt {
    pub fn of(participant: &Participant) -> Option<Self> {
        Some(Self {
            read_at: participant.read_at?,
            reader: Subject::User(participant.user_id.clone()),
            last_read_sequence: participant.last_read_sequence,
        })
    }

    fn furthest_first(&self) -> impl Ord + use<> {
        (Reverse(self.last_read_sequence), self.read_at)
    }
}

/// An inbox has read as far as its furthest current member, since the first of them got there.
fn inbox_receipt<'a>(staffed: &StaffedInbox, readers: impl Iterator<Item = &'a Participant>) -> Option<Receipt> {
    let staff = readers.filter(|reader| staffed.staff.contains_key(&reader.user_id));
    let furthest = staff.filter_map(Receipt::of).min_by_key(Receipt::furthest_first)?;
    Some(Receipt { reader: Subject::Inbox(staffed.inbox.id.clone()), ..furthest })
}

/// How far the others have read, as this viewer may know it.
pub fn receipts(access: &Access, readers: &[Participant], inboxes: &[Arc<StaffedInbox>]) -> Vec<Receipt> {
    let inboxes = inboxes.iter();
    let mut receipts: Vec<Receipt> = if access.inquiry().is_some() && !access.sees(Visibility::Staff) {
        inboxes.filter_map(|staffed| inbox_receipt(staffed, readers.iter())).collect()
    } else {
        let is_staff = |user| inboxes.clone().any(|staffed| staffed.staff.contains_key(user));
        let current = readers.iter().filter(|reader| reader.role.is_some() || is_staff(&reader.user_id));
        current.filter(|reader| !access.caller().is(&reader.user_id)).filter_map(Receipt::of).collect()
    };
    receipts.sort_by_key(Receipt::furthest_first);
    receipts.truncate(limits::RECEIPTS);
    receipts
}

pub(in crate::domain) fn move_position(state: &mut ConversationState, user: &UserId, sequence: i32, now: Timestamp) {
    let later: Vec<_> = state.uncounted.iter().filter(|(at, _)| *at > sequence).map(|(_, why)| *why).collect();
    let following = state.conversation.messages_after(sequence);
    let participant = state.participant_or_insert(user, now);
    participant.unread_count =
        following - later.into_iter().filter(|why| !participant.counts_as_unread(Some(*why))).count() as i32;
    (participant.last_read_sequence, participant.read_at) = (sequence, Some(now));
}

pub fn mark_read(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    sequence: i32,
    effects: &mut Effects,
) -> Result<Access> {
    let user = caller.require_user()?;
    let access = state.access(caller)?;
    let sequence = limits::natural("sequence", sequence)?.min(state.conversation.last_sequence);
    if access.inquiry().is_some() && access.sees(Visibility::Staff) {
        effects.viewed_by_staff.insert((user.clone(), state.conversation.id));
    }
    if sequence <= access.last_read_sequence() {
        return Ok(access);
    }
    let actor = access.actor(people)?;
    let inbox_receipts = |state: &ConversationState| -> Vec<_> {
        state.inboxes.iter().map(|staffed| inbox_receipt(staffed, state.participants.values())).collect()
    };
    let (before, now) = (inbox_receipts(state), effects.tick());
    move_position(state, user, sequence, now);
    let inbox_moved = inbox_receipts(state) != before;

    let mut event = state.event(ChangeReason::Read, &actor, now);
    let everyone = event.audience.len() <= limits::READ_AUDIENCE || access.is_requester();
    let requester = state.inquiry.as_ref().map(|inquiry| &inquiry.requester_id);
    event.audience.retain(|recipient| match &recipient.user {
        reader if reader == user => true,
        // Any other READ would tell a requester that there is more than one person behind the inbox.
        other if Some(other) == requester => inbox_moved || Visibility::Staff.admits(recipient.clearance),
        _ => everyone,
    });
    effects.announce(event);
    state.access(caller)
}

pub fn set_level(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    level: NotificationLevel,
    effects: &mut Effects,
) -> Result<()> {
    let user = caller.require_user()?;
    let access = state.access(caller)?;
    if access.notification_level() != level {
        let (actor, now) = (access.actor(people)?, effects.tick());
        state.participant_or_insert(user, now).notification_level = level;
        effects.announce(state.private_update(&actor, now));
    }
    Ok(())
}
