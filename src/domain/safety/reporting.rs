//! Reporting a message or a person: an inquiry with the moderation inbox, whose messages are the reporter's comments.

use std::sync::Arc;

use super::report::{AbuseCategory, Evidence};
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::inbox::inquiry::{InquiryStatus, OpenInquiryRequest};
use crate::domain::inbox::opening::InquiryDetails;
use crate::domain::message::content::{self, Content, Draft};
use crate::domain::message::send::{self, Speaker};
use crate::domain::message::{Extras, Message};
use crate::domain::people::identity::{Caller, SenderRole};
use crate::domain::policy::Access;
use crate::domain::write::scope::{OpenInquiryKeys, Scope};
use crate::domain::write::working_set::WorkingSet;
use crate::domain::{limits, text};

#[derive(Clone, Debug)]
pub enum Reported {
    Message(MessageId),
    User(UserId),
}

impl Reported {
    /// One person has one report of each thing. No `key` leads to this digest.
    pub fn unique_key(&self, reporter: &UserId) -> Digest {
        let report = Digester::new("report").with("reporter", &*reporter.0);
        match self {
            Self::Message(id) => report.with("message", id.to_string()).finish(),
            Self::User(id) => report.with("user", &*id.0).finish(),
        }
    }
}

/// One request to report.
#[derive(Clone, Debug)]
pub struct ReportRequest {
    pub reporter: UserId,
    pub reported: Reported,
    category: AbuseCategory,
    comment: Draft,
}

/// What a report depends on that no scope can name.
pub struct ReportFacts {
    /// The working set holds it, with its staff.
    pub moderation_inbox: Option<InboxId>,
    /// The last undeleted messages up to the reported one, newest first.
    pub leading_up: Vec<Arc<Message>>,
    /// Of the reporter's reports.
    pub unsolved: usize,
}

impl ReportRequest {
    pub fn new(
        reporter: UserId,
        client_id: String,
        reported: Reported,
        category: AbuseCategory,
        comment: &str,
    ) -> Result<Self> {
        text::key("clientReportId", &client_id)?;
        let body = text::body("comment", comment)?;
        content::require_not_empty(&body, &Extras::default()).map_err(|error| error.on("comment"))?;
        let comment = Draft::new(client_id, Content { body, ..Content::default() }, None)?;
        Ok(Self { reporter, reported, category, comment })
    }

    fn caller(&self) -> Caller {
        Caller::User(self.reporter.clone())
    }

    fn unique_key(&self) -> Digest {
        self.reported.unique_key(&self.reporter)
    }

    fn request_key(&self) -> Digest {
        OpenInquiryRequest::key_of_report(&self.reporter, &self.comment.client_message_id)
    }

    /// Of all but the comment, which its message answers for.
    fn fingerprint(&self) -> Digest {
        Digester::new("complaint")
            .with("about", self.unique_key().0)
            .with("category", <&str>::from(self.category))
            .finish()
    }

    pub fn scope(&self) -> Scope {
        let retry = OpenInquiryKeys {
            request_key: self.request_key(),
            unique_key: None,
            requester: self.caller(),
            client_message_id: self.comment.client_message_id.clone(),
        };
        // The claim is for the count of their reports.
        let scope =
            Scope::of(&self.caller()).claiming(Digester::new("reports").with("reporter", &*self.reporter.0).finish());
        let scope = scope.creating(Some(self.unique_key())).open_inquiry_retry(retry);
        match &self.reported {
            Reported::Message(id) => scope.conversation(id.conversation_id).messages([*id]),
            Reported::User(id) => scope.users([id]),
        }
    }

    /// The report that an earlier attempt stored, whatever has become of the reported message since.
    pub fn replay(&self, set: &WorkingSet) -> Result<Option<Access>> {
        let Some(request) = set.open_requests.get(&self.request_key()) else { return Ok(None) };
        let identical = |comment: &Message| {
            (request.fingerprint, comment.fingerprint) == (self.fingerprint(), self.comment.content.fingerprint(&[]))
        };
        if !set.message(request.message_id()).is_some_and(|comment| comment.is_deleted() || identical(&comment)) {
            return Err(Error::client_id_reused("clientReportId"));
        }
        set.conversations.get(request.conversation_id)?.access(&self.caller()).map(Some)
    }

    /// No refusal to write applies, and neither do the content rules. It needs a write to itself.
    pub fn file(&self, set: &mut WorkingSet, facts: ReportFacts) -> Result<Access> {
        let closed =
            || Error::forbidden(Reason::ReportsClosed, "This server takes no reports now. Contact its operator.");
        let inbox_id = facts.moderation_inbox.ok_or_else(closed)?;
        let reported_id = self.reported_user(set)?;
        let earlier = set.conversations.keyed(self.unique_key()).and_then(|state| state.inquiry.as_ref());
        // A comment on a solved report has it wait again.
        if earlier.is_none_or(|earlier| earlier.status == InquiryStatus::Solved) {
            require_allowance(facts.unsolved)?;
        }
        let id = match earlier {
            Some(earlier) => earlier.conversation_id,
            None => {
                let id = self.open(set, inbox_id, reported_id)?;
                for (position, message) in (1..).zip(facts.leading_up.iter().rev()) {
                    set.effects.count_evidence_uses(&message.extras.files, 1);
                    set.effects.evidence.push(Evidence::of(message, id, position));
                }
                id
            }
        };
        self.add_comment(set, id)
    }

    fn reported_user(&self, set: &WorkingSet) -> Result<Option<UserId>> {
        let (field, user) = match &self.reported {
            Reported::Message(id) => {
                let message = set.readable_message(&self.caller(), *id)?;
                ("messageId", message.require_undeleted()?.sender.user_id().cloned())
            }
            Reported::User(id) => ("userId", Some(set.people.get(id)?.id.clone())),
        };
        if user.as_ref() == Some(&self.reporter) { Err(Error::invalid(field, "not be your own")) } else { Ok(user) }
    }

    fn open(&self, set: &mut WorkingSet, inbox_id: InboxId, reported_id: Option<UserId>) -> Result<ConversationId> {
        let (id, inboxes) = (ConversationId(set.new_id()?), set.inboxes.with_supervisor(&inbox_id));
        let details =
            InquiryDetails { inbox_id, requester_id: self.reporter.clone(), key: None, subject: None, metadata: None };
        let mut state = details.create(id, &self.caller(), inboxes, set.effects.tick());
        state.conversation.unique_key = Some(self.unique_key());
        if let Some(inquiry) = &mut state.inquiry {
            (inquiry.report_category, inquiry.reported_id) = (Some(self.category), reported_id);
        }
        set.conversations.add(state, &self.caller()).map(|_| id)
    }

    fn add_comment(&self, set: &mut WorkingSet, conversation_id: ConversationId) -> Result<Access> {
        let WorkingSet { conversations, people, referenced, open_requests, effects, .. } = set;
        let (state, user) = (conversations.get_mut(conversation_id)?, people.get(&self.reporter)?);
        let speaker =
            Speaker { acting_as: user.identity(), sender: user.actor(SenderRole::Requester), by_bot: user.bot };
        let (request_key, fingerprint) = (self.request_key(), self.fingerprint());
        let message =
            send::compose(state, speaker, request_key, &self.comment, Vec::new(), referenced, effects.tick())?;
        let sequence = message.sequence;
        open_requests.put(request_key, OpenInquiryRequest { request_key, fingerprint, conversation_id, sequence });
        send::append(state, people, &Arc::new(message), effects);
        state.access(&self.caller())
    }
}

fn require_allowance(unsolved: usize) -> Result<()> {
    if unsolved < limits::UNSOLVED_REPORTS {
        return Ok(());
    }
    let error = Error::bad_input("You have too many open reports. Wait until the moderators have dealt with some.");
    Err(error.over_limit(Reason::TooMany, limits::UNSOLVED_REPORTS))
}
