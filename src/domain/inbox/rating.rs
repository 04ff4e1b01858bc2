//! A requester's rating of their solved inquiry.

use super::inquiry::Rating;
use super::log::LogEntryKind;
use super::logging;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::message::Message;
use crate::domain::people::People;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// `last_reply` is the message at the inquiry's `reply_sequence`, unless that has expired.
pub fn rate(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    rating: Rating,
    last_reply: Option<&Message>,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    let stored_comment = access.require_inquiry()?.workflow.rating.as_ref().and_then(|stored| stored.comment.as_ref());
    access.require_rater(&state.inbox().ok_or_else(Error::internal)?.settings, people.standing(caller))?;
    // A shop's block keeps a customer's new words from it, but cannot keep a bad score out of its report.
    if rating.comment.as_ref().is_some_and(|comment| Some(comment) != stored_comment) {
        state.choose_name(people, &access, caller.user_id().cloned().map(Subject::User).as_ref())?;
    }
    let actor = access.actor_as(people, None)?;
    let rating = Some(Rating { agent_id: last_reply.and_then(|reply| reply.sender.user_id().cloned()), ..rating });
    let inquiry = state.inquiry.as_mut().ok_or_else(Error::internal)?;
    let is_retry = inquiry.workflow.rating == rating && inquiry.rated_at > Some(inquiry.status_changed_at);
    if !is_retry {
        (inquiry.workflow.rating, inquiry.rated_at) = (rating, Some(effects.tick()));
        state.announce_update(Visibility::Everyone, &actor, effects);
        logging::record(state, LogEntryKind::Rated, &actor, effects);
    }
    Ok(())
}
