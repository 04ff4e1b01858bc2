//! Setting an inquiry's status by hand, and undoing what a deleted answer did to it.

use super::inquiry::{Inquiry, InquiryStatus};
use super::log::LogEntryKind;
use super::logging;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Code, Error, Reason, Result};
use crate::domain::event::ChangeReason;
use crate::domain::limits;
use crate::domain::message::Message;
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::write::effects::Effects;

pub fn set_status(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    status: InquiryStatus,
    seen_sequence: Option<i32>,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    let requester_sequence = access.require_inquiry()?.requester_sequence;
    access.require_status_setter(status, people.standing(caller))?;
    if let Some(seen) = seen_sequence
        && limits::natural("seenSequence", seen)? < requester_sequence
    {
        let error = Error::new(Code::Conflict, "The requester has written since. Read their message first.");
        return Err(error.because(Reason::NewMessages));
    }
    let (actor, now) = (access.actor(people)?, effects.tick());
    change_status(state, &actor, effects, |inquiry| inquiry.move_to(status, now));
    Ok(())
}

/// An inquiry whose answer has just been deleted goes back to its place among the waiting.
pub(in crate::domain) fn restore_waiting(
    state: &mut ConversationState,
    deleted: &Message,
    actor: &Actor,
    effects: &mut Effects,
) {
    effects.tick();
    change_status(state, actor, effects, |inquiry| inquiry.undo_reply(deleted));
}

/// Announces and logs the new status, if `change` makes one.
fn change_status(
    state: &mut ConversationState,
    actor: &Actor,
    effects: &mut Effects,
    change: impl FnOnce(&mut Inquiry),
) {
    let Some(inquiry) = &mut state.inquiry else { return };
    let before = inquiry.status;
    change(inquiry);
    if inquiry.status != before {
        let mut event = state.event(ChangeReason::Updated, actor, effects.now());
        event.outbox_facts.status_changed = true;
        effects.announce(event);
        logging::record(state, LogEntryKind::StatusChanged, actor, effects);
    }
}
