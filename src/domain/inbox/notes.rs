//! Adding a note to an inquiry's log, and deleting one.

use super::log::{LogEntry, LogEntryKind};
use super::logging;
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::ids::ConversationId;
use crate::domain::message::{self, Extras, content};
use crate::domain::outcome::Saved;
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::text;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// One request to add a note.
#[derive(Clone, Debug)]
pub struct Note {
    pub request_key: Digest,
    body: String,
    /// Staff, or the team alone.
    pub visibility: Visibility,
}

/// What the log holds already that bears on a new note.
pub struct Logged {
    /// The entry stored under the request's key.
    pub earlier: Option<LogEntry>,
    /// Needed only for another such entry.
    pub team_only_entries: i32,
}

impl Note {
    pub fn new(
        conversation: ConversationId,
        caller: &Caller,
        client_id: &str,
        body: &str,
        visibility: Visibility,
    ) -> Result<Self> {
        text::key("clientNoteId", client_id)?;
        let body = text::body("body", body)?;
        content::require_not_empty(&body, &Extras::default())?;
        // Keys are formed alike but kept in another table, so a note and a message may share a client id.
        Ok(Self { request_key: message::request_key(conversation, caller, client_id), body, visibility })
    }

    pub fn add(
        self,
        state: &mut ConversationState,
        people: &People,
        caller: &Caller,
        logged: Logged,
        effects: &mut Effects,
    ) -> Result<Saved<LogEntry>> {
        let access = state.access(caller)?;
        access.require_staff_who_see(self.visibility)?;
        if let Some(earlier) = logged.earlier {
            let identical = earlier.body.as_ref() == Some(&self.body) && earlier.visibility() == self.visibility;
            let is_retry = access.sees(earlier.visibility()) && (identical || earlier.deleted_at.is_some());
            return if is_retry { Ok(Saved::existing(earlier)) } else { Err(Error::client_id_reused("clientNoteId")) };
        }
        access.require_working_staff(people.standing(caller))?;
        let actor = access.actor(people)?;
        state.announce_update(self.visibility, &actor, effects);
        let mut entry =
            logging::next_entry(state, LogEntryKind::Note, &actor, effects.now()).ok_or_else(Error::internal)?;
        (entry.body, entry.request_key) = (Some(self.body), Some(self.request_key));
        if self.visibility == Visibility::Team {
            entry.make_team_only(logged.team_only_entries);
        }
        logging::append(state, entry.clone(), effects);
        Ok(Saved::new(entry))
    }
}

/// An entry that the caller does not see is not found, just as one that does not exist. Deleting again succeeds.
pub fn delete(
    state: Option<&ConversationState>,
    people: &People,
    caller: &Caller,
    entry: Option<LogEntry>,
    effects: &mut Effects,
) -> Result<LogEntry> {
    let readable = state.and_then(|state| Some((state, state.access(caller).ok()?)));
    let seen = readable.zip(entry).filter(|((_, access), entry)| access.sees(entry.visibility()));
    let ((state, access), mut note) = seen.ok_or_else(|| Error::not_found("note"))?;
    if note.kind != LogEntryKind::Note {
        return Err(Error::invalid("entryId", "name a note"));
    }
    access.require_note_deleter(&note, people.standing(caller))?;
    if note.deleted_at.is_none() {
        state.announce_update(note.visibility(), &access.actor(people)?, effects);
        (note.body, note.deleted_at) = (None, Some(effects.now()));
        effects.log.push(note.clone());
    }
    Ok(note)
}
