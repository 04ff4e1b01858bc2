//! An inquiry's log: notes and handling history, for staff. It is numbered apart from the messages, so that the
//! requester sees no gap.

use strum::{EnumString, IntoStaticStr};

use super::inquiry::InquiryStatus;
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::message::{self, Extras, content};
use crate::domain::people::identity::{Caller, Sender};
use crate::domain::people::user::People;
use crate::domain::text;
use crate::domain::time::Timestamp;
use crate::domain::write::Effects;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogEntry {
    pub conversation_id: ConversationId,
    /// From 1, without gaps.
    pub position: i32,
    pub kind: LogEntryKind,
    /// `None` for the backend, and for the server itself.
    pub actor: Option<Sender>,
    /// The actor's, again, for as long as the entry holds a name that an erasure must find.
    pub actor_id: Option<UserId>,
    pub after_sequence: i32,
    pub body: Option<String>,
    pub status: Option<InquiryStatus>,
    pub assignee_id: Option<UserId>,
    pub request_key: Option<Digest>,
    /// The inbox, on an entry that sets SOLVED, so that its report can find those.
    pub solved_in: Option<InboxId>,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum LogEntryKind {
    Note,
    StatusChanged,
    Assigned,
    Escalated,
    Deescalated,
    MessageDeleted,
}

impl LogEntry {
    pub fn id(&self) -> String {
        format!("l_{:x}_{}", self.conversation_id.0, self.position)
    }
}

/// Logs what has just been done to the room. Only an inquiry has a log.
pub(in crate::domain) fn record<'a>(
    state: &mut ConversationState,
    kind: LogEntryKind,
    actor: Option<Sender>,
    effects: &'a mut Effects,
) -> Option<&'a mut LogEntry> {
    let inquiry = state.inquiry.as_mut()?;
    inquiry.log_length += 1;
    let status = (kind == LogEntryKind::StatusChanged).then_some(inquiry.status);
    effects.log.push(LogEntry {
        conversation_id: inquiry.conversation_id,
        position: inquiry.log_length,
        kind,
        actor_id: actor.as_ref().map(|actor| actor.user_id.clone()),
        actor,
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

    /// `earlier` is the entry stored under this request's key. Also returns whether there was one.
    pub fn add(
        self,
        state: &mut ConversationState,
        people: &People,
        caller: &Caller,
        earlier: Option<LogEntry>,
        effects: &mut Effects,
    ) -> Result<(LogEntry, bool)> {
        let access = state.access(caller)?;
        access.require_staff()?;
        match earlier {
            Some(earlier) if earlier.body.as_ref() == Some(&self.body) => return Ok((earlier, true)),
            Some(_) => return Err(Error::client_id_reused("clientNoteId")),
            None => {}
        }
        let now = effects.tick();
        effects.announce(state.staff_update(caller, now));
        let entry = record(state, LogEntryKind::Note, access.actor(people), effects).ok_or_else(Error::internal)?;
        (entry.body, entry.request_key) = (Some(self.body), Some(self.request_key));
        Ok((entry.clone(), false))
    }
}
