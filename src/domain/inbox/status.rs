//! Setting an inquiry's status by hand, and undoing what a deleted answer did to it.

use super::inquiry::{Inquiry, InquiryStatus, WithoutMessage};
use super::log::LogEntryKind;
use super::settings::TimeLimit;
use super::{logging, snoozing};
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Code, Error, Reason, Result};
use crate::domain::event::ChangeReason;
use crate::domain::limits;
use crate::domain::message::Message;
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::visibility::Visibility;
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
    move_to(state, status, &access.actor(people)?, effects);
    // Even if it was solved already: a shop's own SOLVED does not keep an unanswered question from the team.
    let closes_the_matter = status == InquiryStatus::Solved && (access.is_requester() || access.sees(Visibility::Team));
    state.inquiry.iter_mut().filter(|_| closes_the_matter).for_each(Inquiry::settle);
    Ok(())
}

pub(super) fn move_to(state: &mut ConversationState, status: InquiryStatus, actor: &Actor, effects: &mut Effects) {
    let now = effects.tick();
    change_status(state, actor, effects, |inquiry| inquiry.move_to(status, now));
}

/// A message that is deleted is neither a question nor a reply. An inquiry that has so lost its answer goes back to its place
/// among the waiting.
pub(in crate::domain) fn take_back(
    state: &mut ConversationState,
    deleted: &Message,
    left: WithoutMessage,
    actor: &Actor,
    effects: &mut Effects,
) {
    let Some(inquiry) = &mut state.inquiry else { return };
    let lost_reply = inquiry.reply_sequence != left.reply_sequence;
    let moves_timer =
        inquiry.unanswered_since != left.unanswered_since && (lost_reply || inquiry.escalate_at.is_some());
    (inquiry.reply_sequence, inquiry.unanswered_since) = (left.reply_sequence, left.unanswered_since);
    if moves_timer {
        state.set_deadline(TimeLimit::Escalate, effects.now());
    }
    if left.was_last {
        effects.tick();
        change_status(state, actor, effects, |inquiry| inquiry.undo_reply(deleted));
    }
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
    let status = inquiry.status;
    if status == before {
        return;
    }
    state.set_deadlines(effects.now());
    let mut event = state.event(ChangeReason::Updated, actor, effects.now());
    event.outbox_facts.status_changed = true;
    effects.announce(event);
    logging::record(state, LogEntryKind::StatusChanged, actor, effects);
    if status == InquiryStatus::Solved {
        snoozing::wake(state, actor, effects);
    }
}
