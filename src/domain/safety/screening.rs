//! Holding what people write to the content rules and the send check.
//!
//! Neither may run under a lock. So the rules are matched before a write begins, and a decision that comes as far as the
//! check halts with its question, having changed nothing, and is made again with the answer.

use serde::Deserialize;
use serde_json::{Value, json};

use super::rules::Breach;
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Conversation, ConversationKind};
use crate::domain::error::{Error, Result};
use crate::domain::inbox::Inbox;
use crate::domain::message::attachment::File;
use crate::domain::message::{Extras, Message, content};
use crate::domain::notify::webhook_body::describe_conversation;
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::text::{self, Metadata};

/// The fields that are judged.
pub const BODY: &str = "body";
pub const SUBJECT: &str = "subject";
pub const TITLE: &str = "title";

/// Why a decision that stores a person's words has not done so.
#[derive(Debug)]
pub enum Halt {
    Refused(Error),
    /// With the `data` to ask the send check about.
    Ask(Value),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

/// Where one request stands with the send check.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    /// Also when there is no check.
    #[default]
    Allowed,
    NotAsked,
    /// With the body to store instead.
    Replaced(String),
    Refused(Error),
}

impl Verdict {
    /// `None` for what is no answer.
    pub fn of_answer(json: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Answer {
            allow: bool,
            body: Option<String>,
            notice: Option<String>,
        }
        // As an object first, since a struct would also be read from an array.
        let object = Value::Object(serde_json::from_slice(json).ok()?);
        Some(match Answer::deserialize(object).ok()? {
            Answer { allow: true, body, .. } => body.map_or(Self::Allowed, Self::Replaced),
            Answer { allow: false, notice, .. } => Self::Refused(Error::content_refused(BODY, &notice?)),
        })
    }
}

/// What is known of one request's texts.
#[derive(Clone, Debug, Default)]
pub struct Screening {
    breaches: Vec<Breach>,
    pub verdict: Verdict,
    /// The request creates its inquiry. Otherwise its subject is not used.
    opens_inquiry: bool,
}

/// A message that nothing else stands in the way of.
pub struct Proposal<'a> {
    /// `None` for a broadcast.
    pub conversation: Option<&'a Conversation>,
    pub inbox: Option<&'a Inbox>,
    /// The send check may replace it.
    pub body: &'a mut String,
    pub metadata: Option<&'a Metadata>,
    pub extras: &'a Extras,
    pub is_edit: bool,
    /// In an inquiry with the moderation inbox, or in a report that an earlier one received. A reporter must be able to quote.
    pub is_exempt: bool,
}

impl<'a> Proposal<'a> {
    pub fn of(message: &'a mut Message, state: &'a ConversationState) -> Self {
        let Message { body, metadata, extras, .. } = message;
        let conversation = Some(&state.conversation);
        let is_exempt = state.inbox().is_some_and(|inbox| inbox.receives_reports)
            || state.inquiry.as_ref().is_some_and(|inquiry| inquiry.report_category.is_some());
        Self {
            conversation,
            inbox: state.inbox(),
            body,
            metadata: metadata.as_ref(),
            extras,
            is_edit: false,
            is_exempt,
        }
    }
}

impl Screening {
    pub fn new(breaches: Vec<Breach>, verdict: Verdict) -> Self {
        Self { breaches, verdict, opens_inquiry: false }
    }

    pub fn for_new_inquiry(&self) -> Self {
        Self { opens_inquiry: true, ..self.clone() }
    }

    /// For a text that the send check is not asked about: a group's title, or an inbox's closed message.
    pub fn pass_rules(&self, people: &People, caller: &Caller, kind: ConversationKind) -> Result<()> {
        if people.is_automated(caller) { Ok(()) } else { self.require_no_breach(kind) }
    }

    /// The last thing that a decision asks before it stores a message.
    pub fn pass(&self, people: &People, caller: &Caller, proposal: Proposal) -> Result<(), Halt> {
        if people.is_automated(caller) || proposal.is_exempt {
            return Ok(());
        }
        self.require_no_breach(
            proposal.conversation.map_or(ConversationKind::Inquiry, |conversation| conversation.kind),
        )?;
        match &self.verdict {
            Verdict::Allowed => Ok(()),
            Verdict::NotAsked => Err(Halt::Ask(self.question(caller, &proposal))),
            Verdict::Refused(error) => Err(error.clone().into()),
            Verdict::Replaced(body) => {
                *proposal.body = text::body(BODY, body)?;
                Ok(content::require_not_empty(proposal.body, proposal.extras)?)
            }
        }
    }

    fn require_no_breach(&self, kind: ConversationKind) -> Result<()> {
        let counts = |breach: &&Breach| breach.rule.applies_to(kind) && (breach.field != SUBJECT || self.opens_inquiry);
        match self.breaches.iter().find(counts) {
            Some(breach) => Err(Error::content_refused(breach.field, &breach.rule.notice)),
            None => Ok(()),
        }
    }

    fn question(&self, caller: &Caller, proposal: &Proposal) -> Value {
        let attachment = |file: &File| json!({"name": file.name, "contentType": file.content_type, "size": file.size});
        let mut data = json!({
            "conversation": null,
            "message": {
                "senderId": caller.user_id(),
                "body": proposal.body,
                "metadata": proposal.metadata.map(Metadata::to_json),
                "attachments": proposal.extras.files.iter().map(attachment).collect::<Value>(),
                "edit": proposal.is_edit,
            },
        });
        if let Some(conversation) = proposal.conversation.filter(|_| !self.opens_inquiry) {
            data["conversation"] = describe_conversation(conversation);
            data["conversation"]["managed"] = conversation.managed.into();
        }
        if let Some(inbox) = proposal.inbox {
            data["inboxId"] = json!(inbox.id);
        }
        data
    }
}
