//! A conversation with everyone who may read it: the working set of a write.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Conversation, Participant};
use crate::domain::error::Result;
use crate::domain::event::{ChangeReason, ConversationEvent, OutboxFacts, Recipient};
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::StaffedInbox;
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::message::UnreadExemption;
use crate::domain::notify::notification::{NotificationLevel, Notified};
use crate::domain::people::identity::{Caller, Identity, Subject};
use crate::domain::people::user::People;
use crate::domain::policy::{self, Access, AccessFacts, StaffPosition};
use crate::domain::time::Timestamp;

/// Decisions change a room in place, and only once nothing can refuse them. The store saves what differs.
#[derive(Clone, Debug)]
pub struct ConversationState {
    pub conversation: Conversation,
    pub inquiry: Option<Inquiry>,
    pub participants: BTreeMap<UserId, Participant>,
    /// An inquiry's inbox, then its supervisor if it has one.
    pub inboxes: Vec<Arc<StaffedInbox>>,
    /// The sequences of messages that may not count as unread. Loaded only past a position that is to be marked.
    pub uncounted: Vec<(i32, UnreadExemption)>,
}

impl ConversationState {
    pub fn new(conversation: Conversation) -> Self {
        Self { conversation, inquiry: None, participants: BTreeMap::new(), inboxes: Vec::new(), uncounted: Vec::new() }
    }

    pub fn access(&self, caller: &Caller) -> Result<Access> {
        Access::judge(AccessFacts {
            caller: caller.clone(),
            conversation: self.conversation.clone(),
            inquiry: self.inquiry.clone(),
            last_message: None,
            own: caller.user_id().and_then(|user| self.participants.get(user)).cloned(),
            positions: caller.user_id().map(|user| self.positions_of(user).collect()).unwrap_or_default(),
        })
    }

    /// Checks the right to write.
    pub fn sendable_names(&self, people: &People, access: &Access) -> Result<Vec<Subject>> {
        let known =
            access.counterpart().and_then(|other| self.participants.get(other)).is_some_and(|other| other.has_sent);
        Ok(access.sendable_names(people, known)?)
    }

    /// Checks the right to write, and settles the name to write under.
    pub fn choose_name(&self, people: &People, access: &Access, wanted: Option<&Subject>) -> Result<Subject> {
        policy::choose_name(self.sendable_names(people, access)?, wanted)
    }

    pub fn positions_of<'a>(&'a self, user: &'a UserId) -> impl Iterator<Item = StaffPosition> + 'a {
        self.inboxes.iter().filter_map(|staffed| {
            Some(StaffPosition { role: *staffed.staff.get(user)?, inbox_id: staffed.inbox.id.clone() })
        })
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

    /// The people whose rows the right to write depends on.
    pub fn parties(&self) -> impl Iterator<Item = &UserId> {
        let pair = self.conversation.peer_id.iter().flat_map(|peer| self.conversation.creator_id.iter().chain([peer]));
        pair.chain(self.inquiry.iter().map(|inquiry| &inquiry.requester_id))
    }

    /// The current name of a member or inbox of this conversation.
    pub fn identity(&self, subject: &Subject, people: &People) -> Option<Identity> {
        match subject {
            Subject::User(id) => people.users.get(id).filter(|_| self.is_member(id)).map(|user| user.identity()),
            Subject::Inbox(id) => self.staffed_inbox(id).map(|staffed| staffed.inbox.identity()),
            Subject::System => Some(Identity::system()),
        }
    }

    /// `None` for one who cannot be mentioned here.
    pub fn mention(&self, subject: &Subject, people: &People) -> Option<Identity> {
        self.identity(subject, people).filter(|_| *subject != Subject::System)
    }

    /// The row of someone who may read, made now if they are staff without one.
    pub fn participant(&mut self, user: &UserId, now: Timestamp) -> &mut Participant {
        let conversation = &self.conversation;
        self.participants.entry(user.clone()).or_insert_with(|| Participant::staff(conversation, user.clone(), now))
    }

    /// An event for everyone who may read. `actor` hears of it even if the conversation is in none of their lists.
    pub fn event(&self, reason: ChangeReason, actor: &Caller, at: Timestamp) -> ConversationEvent {
        self.event_among(&self.inboxes, reason, actor, at)
    }

    /// An event for the members, and for the staff of `inboxes` alone.
    pub fn event_among(
        &self,
        inboxes: &[Arc<StaffedInbox>],
        reason: ChangeReason,
        actor: &Caller,
        at: Timestamp,
    ) -> ConversationEvent {
        let mut audience = BTreeMap::new();
        let shown = self.conversation.listed_at().is_some();
        let mut admit = |user: &UserId, staff: bool, listed: bool| {
            let new = || Recipient { user: user.clone(), staff, unlisted: true, notified: None };
            let recipient = audience.entry(user.clone()).or_insert_with(new);
            recipient.unlisted &= !(shown && (listed || actor.is(user)));
        };
        for staffed in inboxes {
            let listed =
                self.inquiry.as_ref().is_some_and(|inquiry| inquiry.queues().any(|id| *id == staffed.inbox.id));
            staffed.staff.keys().for_each(|user| admit(user, true, listed));
        }
        self.members()
            .for_each(|member| admit(&member.user_id, self.positions_of(&member.user_id).next().is_some(), true));
        ConversationEvent {
            reason,
            conversation_id: self.conversation.id,
            inbox_id: self.inquiry.as_ref().map(|inquiry| inquiry.inbox_id.clone()),
            last_sequence: self.conversation.last_sequence,
            revision: self.conversation.revision,
            sequence: None,
            at,
            audience: audience.into_values().collect(),
            message: None,
            outbox_facts: OutboxFacts {
                actor: actor.user_id().cloned(),
                open_to_backend: policy::is_open_to_backend(&self.conversation),
                standing: self.inquiry.as_ref().map(Inquiry::standing),
                ..OutboxFacts::default()
            },
        }
    }

    /// An UPDATED for the other devices of someone who changed a setting of their own.
    pub fn private_update(&self, actor: &Caller, at: Timestamp) -> ConversationEvent {
        let mut event = self.event(ChangeReason::Updated, actor, at);
        event.audience.retain(|recipient| actor.is(&recipient.user));
        event
    }

    /// An UPDATED that the requester must not learn of.
    pub fn staff_update(&self, actor: &Caller, at: Timestamp) -> ConversationEvent {
        let mut event = self.event(ChangeReason::Updated, actor, at);
        event.audience.retain(|recipient| recipient.staff);
        event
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
