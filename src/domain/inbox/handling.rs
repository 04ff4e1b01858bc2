//! Who handles an inquiry: assignment and escalation.

use super::inquiry::Inquiry;
use super::log::{self, LogEntryKind};
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::event::{ChangeReason, ConversationEvent};
use crate::domain::ids::UserId;
use crate::domain::notify::notification::NotificationKind;
use crate::domain::people::identity::{Caller, Sender};
use crate::domain::people::user::People;
use crate::domain::write::Effects;

/// `None` unassigns.
pub fn assign(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    assignee: Option<&UserId>,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    let inquiry = access.require_staff()?;
    if assignee.is_some_and(|user| !may_be_assigned(state, people, user)) {
        return Err(Error::invalid("assigneeId", "name an active member of the inbox or its supervising team"));
    }

    // Otherwise it would be in none of the assignee's queues.
    if assignee.is_some_and(|user| state.staff_of(&inquiry.inbox_id).all(|member| member != user)) {
        escalate(state, caller, access.actor(people), effects)?;
    }
    if inquiry.assignee_id.as_ref() != assignee {
        set_assignee(state, caller, access.actor(people), assignee, effects);
    }
    Ok(())
}

pub fn set_escalated(
    state: &mut ConversationState,
    people: &People,
    caller: &Caller,
    escalated: bool,
    effects: &mut Effects,
) -> Result<()> {
    let access = state.access(caller)?;
    access.require_staff()?;
    if escalated {
        return escalate(state, caller, access.actor(people), effects);
    }
    access.require_supervisor().map(|()| deescalate(state, caller, access.actor(people), effects))
}

/// Ends an assignment or an escalation that the current staff no longer bear out.
pub fn reconcile(state: &mut ConversationState, people: &People, effects: &mut Effects) {
    let Some(Inquiry { assignee_id, escalated_to, .. }) = state.inquiry.clone() else { return };
    if assignee_id.is_some_and(|user| !may_be_assigned(state, people, &user)) {
        set_assignee(state, &Caller::Backend, None, None, effects);
    }
    if escalated_to.as_ref() != state.supervisor().map(|team| &team.inbox.id) {
        deescalate(state, &Caller::Backend, None, effects);
    }
}

fn may_be_assigned(state: &ConversationState, people: &People, user: &UserId) -> bool {
    people.is_active(user) && state.positions_of(user).next().is_some()
}

fn announce(
    state: &ConversationState,
    mut event: ConversationEvent,
    kind: NotificationKind,
    to: Vec<&UserId>,
    effects: &mut Effects,
) {
    let others = to.into_iter().filter(|user| event.outbox_facts.actor.as_ref() != Some(user));
    let notified = others.map(|user| (user.clone(), kind)).collect();
    state.notify(&mut event, &notified);
    effects.announce(event);
}

fn set_assignee(
    state: &mut ConversationState,
    caller: &Caller,
    actor: Option<Sender>,
    assignee: Option<&UserId>,
    effects: &mut Effects,
) {
    let Some(inquiry) = &mut state.inquiry else { return };
    let former = std::mem::replace(&mut inquiry.assignee_id, assignee.cloned());
    if former.is_some() {
        effects.ended.insert((inquiry.conversation_id, NotificationKind::Assigned));
    }
    let mut event = state.staff_update(caller, effects.tick());
    event.include_unlisted(|user| former.as_ref() == Some(user));
    announce(state, event, NotificationKind::Assigned, Vec::from_iter(assignee), effects);
    log::record(state, LogEntryKind::Assigned, actor, effects);
}

fn escalate(
    state: &mut ConversationState,
    caller: &Caller,
    actor: Option<Sender>,
    effects: &mut Effects,
) -> Result<()> {
    let team = state.supervisor().map(|team| team.inbox.id.clone());
    let team =
        team.ok_or_else(|| Error::invalid("conversationId", "name an inquiry to a shop that has a supervising team"))?;
    if state.inquiry.as_mut().is_some_and(|inquiry| inquiry.escalated_to.replace(team.clone()).is_none()) {
        let event = state.event(ChangeReason::Updated, caller, effects.tick());
        announce(state, event, NotificationKind::Escalated, state.staff_of(&team).collect(), effects);
        log::record(state, LogEntryKind::Escalated, actor, effects);
    }
    Ok(())
}

fn deescalate(state: &mut ConversationState, caller: &Caller, actor: Option<Sender>, effects: &mut Effects) {
    // Made while the team still lists it, so that they hear of it leaving.
    let event = state.event(ChangeReason::Updated, caller, effects.tick());
    if state.inquiry.as_mut().and_then(|inquiry| inquiry.escalated_to.take()).is_some() {
        effects.announce(event);
        effects.ended.insert((state.conversation.id, NotificationKind::Escalated));
        log::record(state, LogEntryKind::Deescalated, actor, effects);
    }
}
