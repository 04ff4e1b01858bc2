//! A conversation's one pin.

use serde::{Deserialize, Serialize};

use super::Message;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::event::ChangeReason;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::people::user::People;
use crate::domain::time::Timestamp;
use crate::domain::write::Effects;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub sequence: i32,
    pub by: Subject,
    pub at: Timestamp,
}

/// `target` is `None` to unpin, and holds `None` if the message that was named does not exist.
pub fn set(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    target: Option<Option<&Message>>,
    acting_as: Option<&Subject>,
    effects: &mut Effects,
) -> Result<()> {
    let by = state.choose_name(people, &state.access(caller)?, acting_as)?;
    let sequence = |message: Option<&Message>| {
        let message = message.filter(|message| message.conversation_id == state.conversation.id);
        Ok::<_, Error>(message.ok_or_else(|| Error::not_found("message"))?.standing()?.sequence)
    };
    let sequence = target.map(sequence).transpose()?;
    if sequence != state.conversation.pin.as_ref().map(|pin| pin.sequence) {
        let at = effects.tick();
        state.conversation.pin = sequence.map(|sequence| Pin { sequence, by, at });
        effects.announce(state.event(ChangeReason::Updated, caller, at));
    }
    Ok(())
}
