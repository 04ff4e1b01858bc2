//! What an inquiry has beyond a conversation, and how its status follows its messages.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::domain::digest::{Digest, Digester};
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::message::Message;
use crate::domain::page::{InquiryOrder, ListPosition};
use crate::domain::people::identity::Subject;
use crate::domain::safety::report::AbuseCategory;
use crate::domain::time::Timestamp;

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
    /// How many at the start of the log, and of the team-only notes, have expired.
    pub expired_entries: i32,
    pub expired_team_notes: i32,
    /// When the requester first wrote.
    pub opened_at: Option<Timestamp>,
    /// When a person first answered that in an inbox's name.
    pub first_reply_at: Option<Timestamp>,
    /// When the status before this one began, if that was WAITING.
    pub waited_since: Option<Timestamp>,
    /// Only a report has one.
    pub report_category: Option<AbuseCategory>,
    /// Whom a report is about, unless no user sent the reported message.
    pub reported_id: Option<UserId>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    EnumString,
    VariantNames,
    IntoStaticStr,
    Serialize,
    Deserialize,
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

/// How an inquiry stood at the moment of an event, for the webhooks that tell of it later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InquirySnapshot {
    pub status: InquiryStatus,
    pub assignee_id: Option<UserId>,
}

impl Inquiry {
    pub fn snapshot(&self) -> InquirySnapshot {
        InquirySnapshot { status: self.status, assignee_id: self.assignee_id.clone() }
    }

    pub fn list_position(&self, order: InquiryOrder) -> ListPosition {
        let time = match order {
            InquiryOrder::LatestFirst => self.active_at.unwrap_or_default(),
            InquiryOrder::LongestWaitingFirst => self.status_changed_at,
        };
        (time, self.conversation_id)
    }

    /// The inboxes that list and count it.
    pub fn queues(&self) -> impl Iterator<Item = &InboxId> {
        [&self.inbox_id].into_iter().chain(&self.escalated_to).filter(|_| self.active_at.is_some())
    }

    /// Only a real change moves the time, so a second question keeps its place in the queue.
    pub(super) fn move_to(&mut self, status: InquiryStatus, now: Timestamp) {
        if self.status != status {
            self.waited_since = (self.status == InquiryStatus::Waiting).then_some(self.status_changed_at);
            (self.status, self.status_changed_at) = (status, now);
        }
    }

    /// Goes back to WAITING, as of when that began, if `reply` is what ended it.
    pub(super) fn undo_reply(&mut self, reply: &Message) {
        let ended_the_wait = self.status == InquiryStatus::Recognised
            && self.status_changed_at == reply.created_at
            && !reply.is_automated();
        if let Some(since) = self.waited_since.take_if(|_| ended_the_wait) {
            (self.status, self.status_changed_at) = (InquiryStatus::Waiting, since);
            self.first_reply_at.take_if(|at| *at == reply.created_at);
        }
    }

    /// Follows a new message: the place in the queue, the status, and an escalation if it mentions the `supervisor`.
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
        // A bot's or the backend's message changes no status, since a person still has to look.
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

/// The record of one `openInquiry` or `reportAbuse`, by which its retries are known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenInquiryRequest {
    pub request_key: Digest,
    pub fingerprint: Digest,
    pub conversation_id: ConversationId,
    pub sequence: i32,
}

pub(super) fn digester(purpose: &str, inbox: &InboxId, requester: &UserId) -> Digester {
    Digester::new(purpose).with("inbox", &*inbox.0).with("requester", &*requester.0)
}

impl OpenInquiryRequest {
    /// Of the message that it sent.
    pub fn message_id(&self) -> MessageId {
        MessageId { conversation_id: self.conversation_id, sequence: self.sequence }
    }

    pub fn key(inbox: &InboxId, requester: &UserId, client_message_id: &str) -> Digest {
        digester("open", inbox, requester).with("client id", client_message_id).finish()
    }

    pub fn key_of_report(reporter: &UserId, client_report_id: &str) -> Digest {
        Digester::new("report request").with("reporter", &*reporter.0).with("client id", client_report_id).finish()
    }
}
