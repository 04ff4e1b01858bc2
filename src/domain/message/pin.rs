//! Pinning a message. A conversation has one pin.

use super::Message;
use crate::domain::conversation::Pin;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::event::ChangeReason;
use crate::domain::people::People;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::write::effects::Effects;

/// What a request to pin names.
#[derive(Clone, Copy, Debug)]
pub enum PinTarget<'a> {
    Message(&'a Message),
    /// An id under which no message was found.
    Unknown,
    /// Unpins.
    Nothing,
}

pub fn set(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    target: PinTarget,
    acting_as: Option<&Subject>,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    let (by, actor) = (state.choose_name(people, &access, acting_as)?, access.actor(people)?);
    let sequence = match target {
        PinTarget::Message(message) if message.conversation_id == state.conversation.id => {
            Some(message.require_undeleted()?.sequence)
        }
        PinTarget::Message(_) | PinTarget::Unknown => return Err(Error::not_found("message")),
        PinTarget::Nothing => None,
    };
    if sequence != state.conversation.pin.as_ref().map(|pin| pin.sequence) {
        let at = effects.tick();
        state.conversation.pin = sequence.map(|sequence| Pin { sequence, by, at });
        effects.announce(state.event(ChangeReason::Updated, &actor, at));
    }
    Ok(())
}
