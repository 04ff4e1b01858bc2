//! Editing and deleting. Each change to a message takes the conversation's next revision.

use std::sync::Arc;

use super::{Message, UnreadExemption, content};
use crate::domain::conversation::state::ConversationState;
use crate::domain::inbox::inquiry::WithoutMessage;

use crate::domain::error::Result;
use crate::domain::event::ChangeReason;
use crate::domain::inbox::log::LogEntryKind;
use crate::domain::inbox::{logging, status};
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller, Subject};
use crate::domain::safety::screening::{Halt, Proposal, Screening};
use crate::domain::text;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// Stores and announces a message's new state.
pub(in crate::domain) fn publish_change(
    state: &mut ConversationState,
    actor: &Actor,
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
    pub body: String,
    /// `None` leaves them as they are.
    pub mentions: Option<Vec<Subject>>,
}

impl Edit {
    pub fn new(body: &str, mentions: Option<Vec<Subject>>) -> Result<Self> {
        Ok(Self { body: text::body("body", body)?, mentions: mentions.map(content::distinct_mentions).transpose()? })
    }
}

pub fn edit(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    message: &Message,
    edit: Edit,
    screening: &Screening,
    effects: &mut Effects,
) -> Result<(), Halt> {
    let access = state.access(caller)?;
    access.require_editor(message)?;
    state.send_right(people, &access).require()?;
    let actor = access.actor(people)?;
    let mut edited = Message { body: edit.body, ..message.clone() };
    if let Some(mentions) = edit.mentions {
        // One that stays is kept as it was, so that sending the same list again is no edit.
        let kept = |subject: &Subject| message.extras.mentions.iter().find(|old| old.subject == *subject).cloned();
        edited.extras.mentions =
            mentions.iter().filter_map(|subject| kept(subject).or_else(|| state.mention(subject, people))).collect();
    }
    if edited != *message {
        content::require_not_empty(&edited.body, &edited.extras)?;
        screening.pass(people, caller, Proposal { is_edit: true, ..Proposal::of(&mut edited, state) })?;
    }
    // The send check may have given back the body that is stored.
    if edited != *message {
        edited.extras.edited_at = Some(effects.tick());
        if edited.extras.mentions != message.extras.mentions {
            effects.retracted.insert(message.id());
        }
        publish_change(state, &actor, edited, effects);
    }
    Ok(())
}

/// Deleting again succeeds, so that a retry is safe. `left` is given where it may bear on an inquiry.
pub fn delete(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    message: &Message,
    left: Option<WithoutMessage>,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    access.require_deleter(message, people.standing(caller), effects.now())?;
    take_down(state, message, Deleter::Within(access.actor(people)?), left, effects);
    Ok(())
}

pub(in crate::domain) enum Deleter {
    Within(Actor),
    /// From a report. The conversation is not told who.
    Moderator,
}

/// Deletes a message, unless it is gone already.
pub(in crate::domain) fn take_down(
    state: &mut ConversationState,
    message: &Message,
    deleter: Deleter,
    left: Option<WithoutMessage>,
    effects: &mut Effects,
) {
    if message.is_deleted() {
        return;
    }
    let (actor, by_moderator) = match deleter {
        Deleter::Within(actor) => (actor, false),
        Deleter::Moderator => (Actor::Server, true),
    };
    let mut tombstone = make_tombstone(state, message, &actor, effects);
    tombstone.extras.removed_by_moderator = by_moderator;
    publish_change(state, &actor, tombstone, effects);
    if let Some(left) = left {
        status::take_back(state, message, left, &actor, effects);
    }
    // Tells staff of the log's new entry. Outside an inquiry it has no audience.
    effects.announce(state.event(ChangeReason::Updated, &actor, effects.now()).visible_to(Visibility::Staff));
}

/// Takes away all that a message said, wherever it is kept or counted, and returns what stays in its place.
pub(in crate::domain) fn make_tombstone(
    state: &mut ConversationState,
    message: &Message,
    actor: &Actor,
    effects: &mut Effects,
) -> Message {
    state.participants.uncount(message);
    state.conversation.deleted_count += 1;
    state.conversation.broadcast_count -= i32::from(message.uncounted == Some(UnreadExemption::ForStaff));
    if state.conversation.pin.take_if(|pin| pin.sequence == message.sequence).is_some() {
        state.announce_update(Visibility::Everyone, &Actor::Server, effects);
    }
    effects.count_file_uses(&message.extras.files, -1);
    effects.withdrawn_quotes.push(message.id());
    effects.retracted.insert(message.id());
    logging::record(state, LogEntryKind::MessageDeleted, actor, effects);
    message.tombstone(effects.tick())
}
