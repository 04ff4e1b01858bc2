//! Freezing a conversation that the backend has made.

use super::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::event::ChangeReason;
use crate::domain::outcome::Switch;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::write::effects::Effects;

pub fn set_frozen(state: &mut ConversationState, caller: &Caller, frozen: Switch, effects: &mut Effects) -> Result<()> {
    caller.require_backend()?;
    if state.access(caller)?.inquiry().is_some() {
        return Err(Error::invalid("conversationId", "name an arranged chat or a group, and not an inquiry"));
    }
    if Switch::from(state.conversation.frozen) != frozen {
        state.conversation.frozen = frozen == Switch::On;
        let mut event = state.event(ChangeReason::Updated, &Actor::Backend, effects.tick());
        // A chat that has no message yet is in no list, but may well be open on someone's screen.
        event.include_unlisted(|_| true);
        effects.announce(event);
    }
    Ok(())
}
