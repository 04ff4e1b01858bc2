//! Who handles an inquiry: assignment and escalation.

use super::inquiry::Inquiry;
use super::log::LogEntryKind;
use super::{logging, snoozing};
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::event::ChangeReason;
use crate::domain::ids::UserId;
use crate::domain::notify::notification::NotificationKind;
use crate::domain::outcome::Switch;
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// `None` unassigns.
pub fn assign(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    assignee: Option<&UserId>,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    let inquiry = access.require_working_staff(people.standing(caller))?;
    if assignee.is_some_and(|user| !may_be_assigned(state, people, user)) {
        return Err(Error::invalid("assigneeId", "name an active member of the inbox or its supervising team"));
    }

    let actor = access.actor(people)?;
    // Someone who is only on the supervising team would otherwise find it in none of their queues.
    if assignee.is_some_and(|user| state.staff_of(&inquiry.inbox_id).all(|member| member != user)) {
        escalate(state, &actor, effects)?;
    }
    if inquiry.assignee_id.as_ref() != assignee {
        set_assignee(state, &actor, assignee, effects);
    }
    Ok(())
}

pub fn set_escalated(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    escalated: Switch,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    access.require_working_staff(people.standing(caller))?;
    let actor = access.actor(people)?;
    match escalated {
        Switch::On => escalate(state, &actor, effects),
        Switch::Off => access.require_supervisor().map(|()| deescalate(state, &actor, effects)),
    }
}

/// After a change of staff: ends an assignment to someone who may no longer have it, and an escalation to a team that
/// no longer supervises the shop.
pub fn reconcile(state: &mut ConversationState, people: &People, effects: &mut Effects) {
    let Some(Inquiry { assignee_id, escalated_to, .. }) = state.inquiry.clone() else { return };
    if assignee_id.is_some_and(|user| !may_be_assigned(state, people, &user)) {
        set_assignee(state, &Actor::Server, None, effects);
    }
    if escalated_to.as_ref() != state.supervisor().map(|team| &team.inbox.id) {
        deescalate(state, &Actor::Server, effects);
    }
}

pub(in crate::domain) fn may_be_assigned(state: &ConversationState, people: &People, user: &UserId) -> bool {
    people.is_active(user) && state.positions_of(user).next().is_some()
}

pub(super) fn set_assignee(
    state: &mut ConversationState,
    actor: &Actor,
    assignee: Option<&UserId>,
    effects: &mut Effects,
) {
    let Some(inquiry) = &mut state.inquiry else { return };
    let former = std::mem::replace(&mut inquiry.assignee_id, assignee.cloned());
    if former.is_some() {
        effects.ended_notifications.insert((inquiry.conversation_id, NotificationKind::Assigned));
    }
    let mut event = state.event(ChangeReason::Updated, actor, effects.tick()).visible_to(Visibility::Staff);
    event.include_unlisted(|user| former.as_ref() == Some(user));
    state.announce_and_notify(event, NotificationKind::Assigned, assignee, effects);
    logging::record(state, LogEntryKind::Assigned, actor, effects);
}

pub(super) fn escalate(state: &mut ConversationState, actor: &Actor, effects: &mut Effects) -> Result<()> {
    let team = state.supervisor().map(|team| team.inbox.id.clone());
    let team =
        team.ok_or_else(|| Error::invalid("conversationId", "name an inquiry to a shop that has a supervising team"))?;
    if state.inquiry.as_mut().is_some_and(|inquiry| inquiry.escalated_to.replace(team.clone()).is_none()) {
        let event = state.event(ChangeReason::Updated, actor, effects.tick());
        state.announce_and_notify(event, NotificationKind::Escalated, state.staff_of(&team), effects);
        logging::record(state, LogEntryKind::Escalated, actor, effects);
        snoozing::wake(state, actor, effects);
    }
    Ok(())
}

fn deescalate(state: &mut ConversationState, actor: &Actor, effects: &mut Effects) {
    // Made while the team's queue still has it, so that the team hears of it leaving.
    let event = state.event(ChangeReason::Updated, actor, effects.tick());
    if state.inquiry.as_mut().and_then(|inquiry| inquiry.escalated_to.take()).is_some() {
        effects.announce(event);
        effects.ended_notifications.insert((state.conversation.id, NotificationKind::Escalated));
        logging::record(state, LogEntryKind::Deescalated, actor, effects);
    }
}
