//! What an inquiry has beyond a conversation, and how its status follows its messages.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::label::Label;
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::message::Message;
use crate::domain::text;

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
    /// The inbox that it was opened with, once it has been transferred.
    pub first_inbox_id: Option<InboxId>,
    /// `None` too for a first reply from before this was kept.
    pub first_reply_by: Option<UserId>,
    /// Of the last official reply by a person that has not been taken back; 0 without one.
    pub reply_sequence: i32,
    /// The requester's messages up to this one lead to no escalation.
    pub settled_sequence: i32,
    /// The time of the requester's oldest message after both of those.
    pub unanswered_since: Option<Timestamp>,
    /// Its last personal message, or its last waking.
    pub quiet_since: Timestamp,
    pub snoozed_until: Option<Timestamp>,
    pub reply_due_at: Option<Timestamp>,
    /// The timer for `reply_due_at` has acted.
    pub overdue: bool,
    /// Whether these two would act is for [`Self::due`] to say.
    pub solve_at: Option<Timestamp>,
    pub escalate_at: Option<Timestamp>,
    /// The time of the rating in `workflow`, by which the report finds it.
    pub rated_at: Option<Timestamp>,
    pub workflow: Workflow,
}

/// What most inquiries have none of, and no query looks for. It is stored as one value, which is then null.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workflow {
    /// By name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<Label>,
    /// `None` for the backend too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snoozed_by: Option<UserId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<Rating>,
    /// When its inbox last said that it is closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub told_closed_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rating {
    pub score: i32,
    pub comment: Option<String>,
    /// Who had replied last when it was given. The requester is never told.
    pub agent_id: Option<UserId>,
}

impl Rating {
    pub fn new(score: i32, comment: Option<&str>) -> Result<Self> {
        if !(1..=5).contains(&score) {
            return Err(Error::invalid("score", "be from 1 to 5"));
        }
        let comment = comment.map(str::trim).filter(|comment| !comment.is_empty()).map(String::from);
        text::optional("comment", comment.as_ref(), text::paragraph).map(|()| Self { score, comment, agent_id: None })
    }
}

/// What an inquiry's other messages come to, when one is about to be deleted.
#[derive(Clone, Copy, Debug)]
pub struct WithoutMessage {
    /// No undeleted message follows it.
    pub was_last: bool,
    pub reply_sequence: i32,
    pub unanswered_since: Option<Timestamp>,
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
    /// Deliveries that an earlier format queued lack these three.
    #[serde(default)]
    pub inbox_id: Option<InboxId>,
    #[serde(default)]
    pub escalated: bool,
    #[serde(default)]
    pub score: Option<i32>,
}

impl Inquiry {
    pub fn snapshot(&self) -> InquirySnapshot {
        InquirySnapshot {
            status: self.status,
            assignee_id: self.assignee_id.clone(),
            inbox_id: Some(self.inbox_id.clone()),
            escalated: self.escalated_to.is_some(),
            score: self.workflow.rating.as_ref().map(|rating| rating.score),
        }
    }

    /// The score stays, since it holds nobody's words.
    pub(in crate::domain) fn forget_comment(&mut self) {
        self.workflow.rating.iter_mut().for_each(|rating| rating.comment = None);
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
            if self.first_reply_at.take_if(|at| *at == reply.created_at).is_some() {
                self.first_reply_by = None;
            }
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
                self.unanswered_since.get_or_insert(now);
                InquiryStatus::Waiting
            }
            _ => InquiryStatus::Recognised,
        };
        // A bot's or the backend's message changes no status, since a person still has to look.
        if !message.is_automated() {
            self.move_to(status, now);
            self.quiet_since = now;
            if status == InquiryStatus::Recognised {
                self.count_as_reply(message);
            }
        }
        let mentioned =
            |team: &InboxId| message.extras.mentions.iter().any(|m| m.subject == Subject::Inbox(team.clone()));
        if let Some(team) = supervisor.filter(mentioned) {
            self.escalated_to = Some(team);
        }
    }

    pub(in crate::domain) fn count_as_reply(&mut self, reply: &Message) {
        (self.reply_sequence, self.unanswered_since) = (reply.sequence, None);
        if self.opened_at.is_some() && self.first_reply_at.is_none() {
            (self.first_reply_at, self.first_reply_by) = (Some(reply.created_at), reply.sender.user_id().cloned());
        }
    }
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
