//! Editing and deleting. Each change to a message takes the conversation's next revision.

use std::sync::Arc;

use super::{Extras, Message, UnreadExemption, content};
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::event::ChangeReason;
use crate::domain::inbox::inquiry;
use crate::domain::inbox::log::{self, LogEntryKind};
use crate::domain::people::identity::{Caller, Sender, Subject};
use crate::domain::people::user::People;
use crate::domain::text;
use crate::domain::write::Effects;

/// Stores and announces a message's new state.
pub(in crate::domain) fn record(
    state: &mut ConversationState,
    actor: &Caller,
    mut message: Message,
    effects: &mut Effects,
) {
    state.conversation.revision += 1;
    message.revision = state.conversation.revision;
    let mut event = state.event(ChangeReason::MessageChanged, actor, effects.tick());
    (event.sequence, event.message) = (Some(message.sequence), Some(Arc::new(message)));
    effects.announce(event);
}

/// One request to edit.
#[derive(Clone, Debug)]
pub struct Edit {
    body: String,
    /// `None` leaves them as they are.
    pub mentions: Option<Vec<Subject>>,
}

impl Edit {
    pub fn new(body: &str, mentions: Option<Vec<Subject>>) -> Result<Self> {
        Ok(Self { body: text::body(body)?, mentions: mentions.map(content::distinct_mentions).transpose()? })
    }
}

pub fn edit(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    message: &Message,
    edit: Edit,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    access.require_editor(message)?;
    state.sendable_names(people, &access)?;
    let mut edited = Message { body: edit.body, ..message.clone() };
    if let Some(mentions) = edit.mentions {
        // One that stays is kept as it was, so that sending the same list again is no edit.
        let kept = |subject: &Subject| message.extras.mentions.iter().find(|old| old.subject == *subject).cloned();
        edited.extras.mentions =
            mentions.iter().filter_map(|subject| kept(subject).or_else(|| state.mention(subject, people))).collect();
    }
    if edited != *message {
        content::require_not_empty(&edited.body, &edited.extras)?;
        edited.extras.edited_at = Some(effects.tick());
        if edited.extras.mentions != message.extras.mentions {
            effects.retracted.insert(message.id());
        }
        record(state, caller, edited, effects);
    }
    Ok(())
}

/// Deleting again succeeds, so that a retry is safe. A message `ends_inquiry` if only deleted ones follow it there.
pub fn delete(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    message: &Message,
    ends_inquiry: bool,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    access.require_deleter(message, message.extras.deleted_at.unwrap_or(effects.now()))?;
    if !message.is_deleted() {
        let tombstone = make_tombstone(state, message, access.actor(people), effects);
        record(state, caller, tombstone, effects);
        if ends_inquiry {
            inquiry::take_back(state, message, caller, access.actor(people), effects);
        }
        // For the log's entry. Outside an inquiry it has no audience.
        effects.announce(state.staff_update(caller, effects.now()));
    }
    Ok(())
}

/// Takes away all that a message said, wherever it is kept or counted, and returns what stays in its place.
pub(in crate::domain) fn make_tombstone(
    state: &mut ConversationState,
    message: &Message,
    actor: Option<Sender>,
    effects: &mut Effects,
) -> Message {
    for participant in state.participants.values_mut() {
        let unread = participant.last_read_sequence < message.sequence && participant.counts(message.uncounted);
        participant.unread_count -= i32::from(unread);
    }
    state.conversation.deleted_count += 1;
    state.conversation.broadcast_count -= i32::from(message.extras.broadcast_id.is_some());
    if state.conversation.pin.take_if(|pin| pin.sequence == message.sequence).is_some() {
        let now = effects.tick();
        effects.announce(state.event(ChangeReason::Updated, &Caller::Backend, now));
    }
    effects.carry(&message.extras.files, -1);
    effects.withdrawn_quotes.push(message.id());
    effects.retracted.insert(message.id());
    log::record(state, LogEntryKind::MessageDeleted, actor, effects);
    Message {
        // Even a digest would let someone check a guess at the words.
        fingerprint: Digest([0; 16]),
        body: String::new(),
        extras: Extras {
            deleted_at: Some(effects.tick()),
            broadcast_id: message.extras.broadcast_id,
            by_bot: message.extras.by_bot,
            ..Extras::default()
        },
        quoted_sequence: None,
        quote: None,
        uncounted: Some(UnreadExemption::Deleted),
        metadata: None,
        ..message.clone()
    }
}
