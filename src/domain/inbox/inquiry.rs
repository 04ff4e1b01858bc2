//! Inquiries: opening one, and its status.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::StaffedInbox;
use super::log::{self, LogEntryKind};
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Conversation, ConversationKind, MemberRole, Participant};
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Code, Error, Reason, Result};
use crate::domain::event::ChangeReason;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::limits;
use crate::domain::message::Message;
use crate::domain::page::ListPosition;
use crate::domain::people::identity::{Caller, Sender, Subject};
use crate::domain::people::user::{People, User};
use crate::domain::text::{self, Metadata, Patch};
use crate::domain::time::Timestamp;
use crate::domain::write::Effects;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inquiry {
    pub conversation_id: ConversationId,
    pub inbox_id: InboxId,
    pub requester_id: UserId,
    pub subject: Option<String>,
    pub status: InquiryStatus,
    pub status_changed_at: Timestamp,
    /// Its place in the latest-first queue; `None` until it has a message.
    pub active_at: Option<Timestamp>,
    /// The supervising team, while the inquiry is escalated to it.
    pub escalated_to: Option<InboxId>,
    /// Of the requester's last message; 0 before their first.
    pub requester_sequence: i32,
    pub assignee_id: Option<UserId>,
    pub log_length: i32,
    /// When the requester first wrote.
    pub opened_at: Option<Timestamp>,
    /// When a person first answered that in an inbox's name.
    pub first_reply_at: Option<Timestamp>,
    /// When the status before this one began, if that was WAITING.
    pub waited_since: Option<Timestamp>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, Serialize, Deserialize,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum InquiryStatus {
    Waiting,
    Recognised,
    Solved,
}

impl InquiryStatus {
    pub const ALL: [Self; 3] = [Self::Waiting, Self::Recognised, Self::Solved];
    pub const UNSOLVED: [Self; 2] = [Self::Waiting, Self::Recognised];
}

/// How an inquiry stood at some moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InquirySnapshot {
    pub status: InquiryStatus,
    pub assignee_id: Option<UserId>,
}

impl Inquiry {
    pub fn standing(&self) -> InquirySnapshot {
        InquirySnapshot { status: self.status, assignee_id: self.assignee_id.clone() }
    }

    /// The inboxes that list and count it.
    pub fn queues(&self) -> impl Iterator<Item = &InboxId> {
        [&self.inbox_id].into_iter().chain(&self.escalated_to).filter(|_| self.active_at.is_some())
    }

    /// Only a real change moves the time, so a second question keeps its place in the queue.
    fn move_to(&mut self, status: InquiryStatus, now: Timestamp) -> bool {
        let changed = self.status != status;
        if changed {
            self.waited_since = (self.status == InquiryStatus::Waiting).then_some(self.status_changed_at);
            (self.status, self.status_changed_at) = (status, now);
        }
        changed
    }

    /// Undoes `reply` if it is what ended the wait, and returns whether it was.
    fn wait_again(&mut self, reply: &Message) -> bool {
        let ended_it = self.status == InquiryStatus::Recognised
            && self.status_changed_at == reply.created_at
            && !reply.is_automated();
        let Some(since) = self.waited_since.take_if(|_| ended_it) else { return false };
        (self.status, self.status_changed_at) = (InquiryStatus::Waiting, since);
        self.first_reply_at.take_if(|at| *at == reply.created_at);
        true
    }

    pub(in crate::domain) fn receive(&mut self, message: &Message, supervisor: Option<InboxId>) {
        let now = message.created_at;
        if message.extras.broadcast_id.is_some() {
            self.active_at.get_or_insert(self.status_changed_at);
            return;
        }
        self.active_at = Some(now);
        let status = match message.acting_as.subject {
            Subject::User(_) => {
                self.requester_sequence = message.sequence;
                self.opened_at.get_or_insert(now);
                InquiryStatus::Waiting
            }
            _ => InquiryStatus::Recognised,
        };
        // A person still has to look.
        if !message.is_automated() {
            self.move_to(status, now);
            if status == InquiryStatus::Recognised && self.opened_at.is_some() {
                self.first_reply_at.get_or_insert(now);
            }
        }
        let mentioned =
            |team: &InboxId| message.extras.mentions.iter().any(|m| m.subject == Subject::Inbox(team.clone()));
        if let Some(team) = supervisor.filter(mentioned) {
            self.escalated_to = Some(team);
        }
    }
}

/// What an inquiry is opened or ensured with.
#[derive(Clone, Debug)]
pub struct InquiryDetails {
    pub inbox_id: InboxId,
    pub requester_id: UserId,
    pub key: Option<String>,
    pub subject: Patch<String>,
    pub metadata: Patch<Metadata>,
}

/// The record of one `openInquiry`, by which its retries are known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenInquiryRequest {
    pub request_key: Digest,
    pub fingerprint: Digest,
    pub conversation_id: ConversationId,
    pub sequence: i32,
}

fn digester(purpose: &str, inbox: &InboxId, requester: &UserId) -> Digester {
    Digester::new(purpose).with("inbox", &*inbox.0).with("requester", &*requester.0)
}

impl OpenInquiryRequest {
    pub fn key(inbox: &InboxId, requester: &UserId, client_message_id: &str) -> Digest {
        digester("open", inbox, requester).with("client id", client_message_id).finish()
    }
}

impl InquiryDetails {
    pub fn check(&self) -> Result<()> {
        text::optional("key", self.key.as_ref(), text::key)?;
        text::optional("subject", self.subject.iter().flatten().next(), text::label)
    }

    /// So that a host's routine sync cannot put back what an erasure has removed.
    pub fn require_storable_for(&self, requester: &User) -> Result<()> {
        let tells = matches!(self.subject, Some(Some(_))) || matches!(self.metadata, Some(Some(_)));
        if requester.erased && tells { Err(Error::invalid("requesterId", "not name an erased user")) } else { Ok(()) }
    }

    pub fn unique_key(&self) -> Option<Digest> {
        self.key.as_ref().map(|key| digester("inquiry", &self.inbox_id, &self.requester_id).with("key", key).finish())
    }

    pub fn request_key(&self, client_message_id: &str) -> Digest {
        OpenInquiryRequest::key(&self.inbox_id, &self.requester_id, client_message_id)
    }

    pub fn fingerprint(&self) -> Digest {
        Digester::new("topic").with_each("key", &self.key).with_each("subject", self.subject.iter().flatten()).finish()
    }

    /// An empty inquiry. `inboxes` are its inbox and that inbox's supervisor.
    pub fn create(
        &self,
        id: ConversationId,
        creator: &Caller,
        inboxes: Vec<Arc<StaffedInbox>>,
        now: Timestamp,
    ) -> ConversationState {
        let conversation = Conversation {
            unique_key: self.unique_key(),
            key: self.key.clone(),
            metadata: self.metadata.clone().flatten(),
            ..Conversation::new(id, ConversationKind::Inquiry, creator.user_id().cloned(), now)
        };
        let requester = Participant::member(&conversation, self.requester_id.clone(), MemberRole::Member, now);
        let inquiry = Inquiry {
            conversation_id: id,
            inbox_id: self.inbox_id.clone(),
            requester_id: self.requester_id.clone(),
            subject: self.subject.clone().flatten(),
            status: if *creator == Caller::Backend { InquiryStatus::Solved } else { InquiryStatus::Waiting },
            status_changed_at: now,
            active_at: None,
            escalated_to: None,
            requester_sequence: 0,
            assignee_id: None,
            log_length: 0,
            opened_at: None,
            first_reply_at: None,
            waited_since: None,
        };
        let participants = [(self.requester_id.clone(), requester)].into();
        ConversationState { inquiry: Some(inquiry), participants, inboxes, ..ConversationState::new(conversation) }
    }

    /// The backend's change to an inquiry that exists.
    pub fn update(self, state: &mut ConversationState, effects: &mut Effects) {
        let before = (state.conversation.clone(), state.inquiry.clone());
        text::apply(&mut state.conversation.metadata, self.metadata);
        if let Some(inquiry) = &mut state.inquiry {
            text::apply(&mut inquiry.subject, self.subject);
        }
        if state.conversation != before.0 || state.inquiry != before.1 {
            let now = effects.tick();
            effects.announce(state.event(ChangeReason::Updated, &Caller::Backend, now));
        }
    }
}

pub fn set_status(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    status: InquiryStatus,
    seen_sequence: Option<i32>,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    let requester_sequence = access.require_inquiry()?.requester_sequence;
    if !access.selectable_statuses().contains(&status) {
        return Err(Error::forbidden(Reason::StatusNotAllowed, "Choose one of the inquiry's `selectableStatuses`."));
    }
    if let Some(seen) = seen_sequence
        && limits::natural("seenSequence", seen)? < requester_sequence
    {
        let error = Error::new(Code::Conflict, "The requester has written since. Read their message first.");
        return Err(error.because(Reason::NewMessages));
    }
    let now = effects.tick();
    if state.inquiry.as_mut().is_some_and(|inquiry| inquiry.move_to(status, now)) {
        announce_status(state, caller, access.actor(people), effects);
    }
    Ok(())
}

/// An inquiry whose answer has just been deleted goes back to its place among the waiting.
pub(in crate::domain) fn take_back(
    state: &mut ConversationState,
    deleted: &Message,
    caller: &Caller,
    actor: Option<Sender>,
    effects: &mut Effects,
) {
    if state.inquiry.as_mut().is_some_and(|inquiry| inquiry.wait_again(deleted)) {
        effects.tick();
        announce_status(state, caller, actor, effects);
    }
}

fn announce_status(state: &mut ConversationState, caller: &Caller, actor: Option<Sender>, effects: &mut Effects) {
    let mut event = state.event(ChangeReason::Updated, caller, effects.now());
    event.outbox_facts.status_changed = true;
    effects.announce(event);
    log::record(state, LogEntryKind::StatusChanged, actor, effects);
}

#[derive(Clone, Debug, Default)]
pub struct InquiryFilter {
    pub statuses: Option<Vec<InquiryStatus>>,
    pub unread_only: bool,
    pub escalated_only: bool,
    pub assignee_id: Option<UserId>,
    pub unassigned_only: bool,
    pub requester_id: Option<UserId>,
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum InquiryOrder {
    #[default]
    LatestFirst,
    LongestWaitingFirst,
}

impl InquiryOrder {
    pub fn place(self, inquiry: &Inquiry) -> ListPosition {
        let time = match self {
            Self::LatestFirst => inquiry.active_at.unwrap_or_default(),
            Self::LongestWaitingFirst => inquiry.status_changed_at,
        };
        (time, inquiry.conversation_id)
    }
}
