//! Putting an inquiry off, and waking it.

use super::inquiry::InquiryStatus;
use super::log::LogEntryKind;
use super::logging;
use super::settings::TimeLimit;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::notify::notification::NotificationKind;
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// `None` wakes it.
pub fn snooze(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    until: Option<Timestamp>,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    let inquiry = access.require_snoozer(people.standing(caller))?;
    if until.is_some_and(|until| until <= effects.now()) {
        return Err(Error::invalid("until", "be in the future"));
    }
    if until.is_some() && inquiry.status == InquiryStatus::Solved {
        return Err(Error::invalid("conversationId", "name an inquiry that is not solved"));
    }
    if until == inquiry.snoozed_until {
        return Ok(());
    }
    let actor = access.actor(people)?;
    state.announce_update(Visibility::Staff, &actor, effects);
    match state.inquiry.as_mut().filter(|_| until.is_some()) {
        Some(inquiry) => {
            (inquiry.snoozed_until, inquiry.workflow.snoozed_by) = (until, caller.user_id().cloned());
            effects.settled_notifications.insert((inquiry.conversation_id, NotificationKind::SnoozeEnded));
            logging::record(state, LogEntryKind::Snoozed, &actor, effects);
        }
        None => wake(state, &actor, effects),
    }
    Ok(())
}

/// Ends its snooze, if it has one. Whatever brings that about announces it.
pub(in crate::domain) fn wake(state: &mut ConversationState, actor: &Actor, effects: &mut Effects) {
    let Some(inquiry) = state.inquiry.as_mut().filter(|inquiry| inquiry.snoozed_until.is_some()) else { return };
    (inquiry.snoozed_until, inquiry.workflow.snoozed_by, inquiry.quiet_since) = (None, None, effects.now());
    if inquiry.solve_at.is_some() {
        state.set_deadline(TimeLimit::Solve, effects.now());
    }
    logging::record(state, LogEntryKind::SnoozeEnded, actor, effects);
}
