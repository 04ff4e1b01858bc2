//! A conversation with everyone who may read it, as decisions see and change it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::participants::Participants;
use super::{Conversation, Participant};
use crate::domain::error::Result;
use crate::domain::event::{ChangeReason, ConversationEvent, OutboxFacts, Recipient};
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::inbox::settings::TimeLimit;
use crate::domain::inbox::{Inbox, StaffedInbox};
use crate::domain::message::UnreadExemption;
use crate::domain::notify::notification::{NotificationKind, NotificationLevel, Notified};
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller, Identity, Subject};
use crate::domain::people::user::User;
use crate::domain::policy::{self, Access, AccessFacts, Acquaintance, SendRight, StaffPosition};
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// A decision changes it in place, and only once nothing can refuse that decision: others in its batch go on with it.
#[derive(Clone, Debug, PartialEq)]
pub struct ConversationState {
    pub conversation: Conversation,
    pub inquiry: Option<Inquiry>,
    pub participants: Participants,
    /// An inquiry's inbox, then its supervisor if it has one. They are changed through `WorkingSet::inboxes`, not here.
    pub inboxes: Vec<Arc<StaffedInbox>>,
    /// The messages that some do not count as unread, by sequence. Loaded only past a read position that is about to be set.
    pub uncounted: Vec<(i32, UnreadExemption)>,
}

impl ConversationState {
    pub fn new(conversation: Conversation) -> Self {
        Self {
            conversation,
            inquiry: None,
            participants: Participants::default(),
            inboxes: Vec::new(),
            uncounted: Vec::new(),
        }
    }

    pub fn access(&self, caller: &Caller) -> Result<Access> {
        Access::judge(AccessFacts {
            caller: caller.clone(),
            conversation: self.conversation.clone(),
            inquiry: self.inquiry.clone(),
            last_message: None,
            is_with_moderators: self.inbox().is_some_and(|inbox| inbox.receives_reports),
            own: caller.user_id().and_then(|user| self.participants.get(user)).cloned(),
            positions: caller.user_id().map(|user| self.positions_of(user).collect()).unwrap_or_default(),
        })
    }

    pub fn send_right(&self, people: &People, access: &Access) -> SendRight {
        let acquaintance = match access.counterpart().and_then(|other| self.participants.get(other)) {
            Some(other) if other.has_sent => Acquaintance::HasWritten,
            _ => Acquaintance::Stranger,
        };
        access.send_right(people, acquaintance)
    }

    /// Checks the right to write, and picks the name to write under.
    pub fn choose_name(&self, people: &People, access: &Access, wanted: Option<&Subject>) -> Result<Subject> {
        self.send_right(people, access).choose(wanted)
    }

    pub fn positions_of<'a>(&'a self, user: &'a UserId) -> impl Iterator<Item = StaffPosition> + 'a {
        self.inboxes.iter().filter_map(|staffed| {
            let (role, inbox) = (*staffed.staff.get(user)?, &staffed.inbox);
            Some(StaffPosition { role, inbox_id: inbox.id.clone(), kind: inbox.kind })
        })
    }

    fn clearance_of(&self, user: &UserId) -> Visibility {
        let staffed = self.inboxes.iter().filter(|staffed| staffed.staff.contains_key(user));
        policy::clearance_of(staffed.map(|staffed| staffed.inbox.kind))
    }

    /// The one that an inquiry is addressed to.
    pub fn inbox(&self) -> Option<&Inbox> {
        self.inboxes.first().map(|staffed| &staffed.inbox)
    }

    pub fn members(&self) -> impl Iterator<Item = &Participant> {
        self.participants.values().filter(|participant| participant.role.is_some())
    }

    pub fn is_member(&self, user: &UserId) -> bool {
        self.participants.get(user).is_some_and(|participant| participant.role.is_some())
    }

    pub fn staffed_inbox(&self, inbox: &InboxId) -> Option<&StaffedInbox> {
        self.inboxes.iter().map(Arc::as_ref).find(|staffed| staffed.inbox.id == *inbox)
    }

    pub fn supervisor(&self) -> Option<&StaffedInbox> {
        self.inboxes.get(1).map(Arc::as_ref)
    }

    pub fn staff_of(&self, inbox: &InboxId) -> impl Iterator<Item = &UserId> {
        self.staffed_inbox(inbox).into_iter().flat_map(|staffed| staffed.staff.keys())
    }

    /// The members and the staff. One who is both comes twice.
    pub fn readers(&self) -> impl Iterator<Item = &UserId> {
        self.members().map(|member| &member.user_id).chain(self.inboxes.iter().flat_map(|staffed| staffed.staff.keys()))
    }

    /// For an inquiry that has had a message, a change of status or a transfer. Only those bring a new limit to bear.
    pub(in crate::domain) fn set_deadlines(&mut self, now: Timestamp) {
        [TimeLimit::Reply, TimeLimit::Solve, TimeLimit::Escalate]
            .into_iter()
            .for_each(|limit| self.set_deadline(limit, now));
    }

    pub(in crate::domain) fn set_deadline(&mut self, limit: TimeLimit, now: Timestamp) {
        let mut settings = self.inboxes.iter().map(|staffed| &staffed.inbox.settings);
        if let Some((inquiry, own)) = self.inquiry.as_mut().zip(settings.next()) {
            inquiry.set_deadline(limit, own, settings.next(), now);
        }
    }

    /// A pair, or an inquiry's requester: those whose accounts and blocks the right to write depends on.
    pub fn parties(&self) -> impl Iterator<Item = &UserId> {
        let pair = self
            .conversation
            .peer_id
            .iter()
            .flat_map(|peer| self.conversation.creator.user_id().into_iter().chain([peer]));
        pair.chain(self.inquiry.iter().map(|inquiry| &inquiry.requester_id))
    }

    /// The current name of a member or inbox of this conversation.
    pub fn identity(&self, subject: &Subject, people: &People) -> Option<Identity> {
        match subject {
            Subject::User(id) => people.find(id).filter(|_| self.is_member(id)).map(User::identity),
            Subject::Inbox(id) => self.staffed_inbox(id).map(|staffed| staffed.inbox.identity()),
            Subject::System => Some(Identity::system()),
        }
    }

    /// `None` for one who cannot be mentioned here.
    pub fn mention(&self, subject: &Subject, people: &People) -> Option<Identity> {
        self.identity(subject, people).filter(|_| *subject != Subject::System)
    }

    /// The row of someone who may read, made now if they are staff without one.
    pub fn participant_or_insert(&mut self, user: &UserId, now: Timestamp) -> &mut Participant {
        let conversation = &self.conversation;
        self.participants.get_or_put(user, || Participant::staff(conversation, user.clone(), now))
    }

    /// An event for everyone who may read. `actor` hears of it even if the conversation is in none of their lists.
    pub fn event(&self, reason: ChangeReason, actor: &Actor, at: Timestamp) -> ConversationEvent {
        self.event_among(&self.inboxes, reason, actor, at)
    }

    /// An event for the members, and for the staff of these inboxes alone.
    pub fn event_among(
        &self,
        inboxes: &[Arc<StaffedInbox>],
        reason: ChangeReason,
        actor: &Actor,
        at: Timestamp,
    ) -> ConversationEvent {
        // Each reader, with whether one of their own lists has the conversation.
        let mut readers: BTreeMap<&UserId, bool> = BTreeMap::new();
        for staffed in inboxes {
            let queued =
                self.inquiry.as_ref().is_some_and(|inquiry| inquiry.queues().any(|id| *id == staffed.inbox.id));
            staffed.staff.keys().for_each(|user| *readers.entry(user).or_default() |= queued);
        }
        readers.extend(self.members().map(|member| (&member.user_id, true)));
        let in_any_list = self.conversation.listed_at().is_some();
        let recipient = |(user, listed): (&UserId, bool)| Recipient {
            user: user.clone(),
            clearance: self.clearance_of(user),
            unlisted: !(in_any_list && (listed || actor.is(user))),
            notified: None,
        };
        ConversationEvent {
            reason,
            conversation_id: self.conversation.id,
            inbox_id: self.inquiry.as_ref().map(|inquiry| inquiry.inbox_id.clone()),
            last_sequence: self.conversation.last_sequence,
            revision: self.conversation.revision,
            sequence: None,
            at,
            audience: readers.into_iter().map(recipient).collect(),
            message: None,
            outbox_facts: OutboxFacts {
                actor: actor.clone(),
                open_to_backend: policy::is_open_to_backend(&self.conversation),
                inquiry: self.inquiry.as_ref().map(Inquiry::snapshot),
                ..OutboxFacts::default()
            },
        }
    }

    /// Announces an UPDATED, at a new instant, to the readers who may see it.
    pub fn announce_update(&self, visibility: Visibility, actor: &Actor, effects: &mut Effects) {
        let now = effects.tick();
        effects.announce(self.event(ChangeReason::Updated, actor, now).visible_to(visibility));
    }

    /// An UPDATED for the other devices of someone who changed a setting of their own.
    pub fn private_update(&self, actor: &Actor, at: Timestamp) -> ConversationEvent {
        let mut event = self.event(ChangeReason::Updated, actor, at);
        event.audience.retain(|recipient| actor.is(&recipient.user));
        event
    }

    /// Announces the event, with a notification for each of `users` but the one who brought it about.
    pub(in crate::domain) fn announce_and_notify<'a>(
        &self,
        mut event: ConversationEvent,
        kind: NotificationKind,
        users: impl IntoIterator<Item = &'a UserId>,
        effects: &mut Effects,
    ) {
        let others = users.into_iter().filter(|user| !event.outbox_facts.actor.is(user));
        let notified = others.map(|user| (user.clone(), kind)).collect();
        self.notify(&mut event, &notified);
        effects.announce(event);
    }

    /// Gives an event's recipients their notifications, where their levels admit them.
    pub fn notify(&self, event: &mut ConversationEvent, notified: &Notified) {
        for recipient in &mut event.audience {
            let level = self.participants.get(&recipient.user).map_or(NotificationLevel::All, |p| p.notification_level);
            recipient.notified = notified.get(&recipient.user).copied().filter(|kind| level.admits(*kind));
            recipient.unlisted &= recipient.notified.is_none();
        }
    }
}
