//! Adding to an inquiry's log: what was done to it, and notes.

use super::inquiry::InquiryStatus;
use super::log::{LogEntry, LogEntryKind};
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::ids::ConversationId;
use crate::domain::message::{self, Extras, content};
use crate::domain::outcome::Saved;
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::text;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// Logs what has just been done to the conversation. Only an inquiry has a log.
pub(in crate::domain) fn record<'a>(
    state: &mut ConversationState,
    kind: LogEntryKind,
    actor: &Actor,
    effects: &'a mut Effects,
) -> Option<&'a mut LogEntry> {
    let inquiry = state.inquiry.as_mut()?;
    inquiry.log_length += 1;
    let status = (kind == LogEntryKind::StatusChanged).then_some(inquiry.status);
    effects.log.push(LogEntry {
        conversation_id: inquiry.conversation_id,
        position: inquiry.log_length,
        kind,
        actor_id: actor.user_id().cloned(),
        actor: actor.clone(),
        after_sequence: state.conversation.last_sequence,
        body: None,
        status,
        assignee_id: inquiry.assignee_id.clone().filter(|_| kind == LogEntryKind::Assigned),
        request_key: None,
        solved_in: (status == Some(InquiryStatus::Solved)).then(|| inquiry.inbox_id.clone()),
        created_at: effects.now(),
    });
    effects.log.last_mut()
}

/// One request to add a note.
#[derive(Clone, Debug)]
pub struct Note {
    pub request_key: Digest,
    body: String,
}

impl Note {
    pub fn new(conversation: ConversationId, caller: &Caller, client_id: &str, body: &str) -> Result<Self> {
        text::key("clientNoteId", client_id)?;
        let body = text::body(body)?;
        content::require_not_empty(&body, &Extras::default())?;
        // Keys are formed alike but kept in another table, so a note and a message may share a client id.
        Ok(Self { request_key: message::request_key(conversation, caller, client_id), body })
    }

    /// `earlier` is the entry stored under this request's key.
    pub fn add(
        self,
        state: &mut ConversationState,
        people: &People,
        caller: &Caller,
        earlier: Option<LogEntry>,
        effects: &mut Effects,
    ) -> Result<Saved<LogEntry>> {
        let access = state.access(caller)?;
        access.require_staff()?;
        match earlier {
            Some(earlier) if earlier.body.as_ref() == Some(&self.body) => return Ok(Saved::existing(earlier)),
            Some(_) => return Err(Error::client_id_reused("clientNoteId")),
            None => {}
        }
        let actor = access.actor(people)?;
        state.announce_update(Visibility::Staff, &actor, effects);
        let entry = record(state, LogEntryKind::Note, &actor, effects).ok_or_else(Error::internal)?;
        (entry.body, entry.request_key) = (Some(self.body), Some(self.request_key));
        Ok(Saved::new(entry.clone()))
    }
}
