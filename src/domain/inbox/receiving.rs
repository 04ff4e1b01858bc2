//! What a new message brings about in an inquiry.

use super::log::LogEntryKind;
use super::{logging, snoozing};
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::{Digest, Digester};
use crate::domain::message::{Extras, Message, UnreadExemption};
use crate::domain::people::identity::Actor;
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;

/// What the webhooks are told beside the message.
#[derive(Default)]
pub(in crate::domain) struct Received {
    pub opened: bool,
    pub status_changed: bool,
}

/// The message's own event announces all of this.
pub(in crate::domain) fn receive(state: &mut ConversationState, message: &Message, effects: &mut Effects) -> Received {
    let supervisor = state.supervisor().map(|staffed| staffed.inbox.id.clone());
    let Some(inquiry) = &mut state.inquiry else { return Received::default() };
    let before = (inquiry.opened_at, inquiry.status, inquiry.escalated_to.is_some());
    inquiry.receive(message, supervisor);
    let (opened, status_changed) = (before.0 != inquiry.opened_at, before.1 != inquiry.status);
    let escalated = before.2 != inquiry.escalated_to.is_some();

    for (kind, happened) in [(LogEntryKind::StatusChanged, status_changed), (LogEntryKind::Escalated, escalated)] {
        if happened {
            logging::record(state, kind, &message.sender, effects);
        }
    }
    if escalated || message.is_from_requester() {
        snoozing::wake(state, &message.sender, effects);
    }
    // A broadcast would apply a new limit to all of an inbox's old inquiries at once.
    if message.uncounted.is_none() {
        state.set_deadlines(message.created_at);
    }
    if message.is_from_requester() && state.inbox().is_some_and(|inbox| inbox.settings.auto_assign) {
        effects.to_assign.push(state.conversation.id);
    }
    Received { opened, status_changed }
}

/// What follows `question` if that is the requester's first message here since the inbox closed.
pub(in crate::domain) fn closed_message(
    state: &mut ConversationState,
    question: &Message,
    effects: &mut Effects,
) -> Option<Message> {
    let (inbox, inquiry) = (&state.inboxes.first()?.inbox, state.inquiry.as_mut()?);
    let (settings, asked_at) = (&inbox.settings, question.created_at);
    let body =
        settings.closed_message.as_ref().filter(|_| question.is_from_requester() && !settings.is_open(asked_at))?;
    if inquiry.workflow.told_closed_at.is_some_and(|told| !settings.was_open_between(told, asked_at)) {
        return None;
    }
    inquiry.workflow.told_closed_at = Some(asked_at);
    Some(Message {
        conversation_id: question.conversation_id,
        sequence: state.conversation.last_sequence + 1,
        revision: state.conversation.revision + 1,
        request_key: Digester::new("closed message").with("after", question.id().to_string()).finish(),
        fingerprint: Digest([0; 16]),
        client_message_id: String::new(),
        body: body.clone(),
        acting_as: inbox.identity(),
        sender: Actor::Server,
        extras: Extras { silent: true, ..Extras::default() },
        quoted_sequence: None,
        quote: None,
        uncounted: Some(UnreadExemption::ForStaff),
        metadata: None,
        created_at: effects.tick().max(Timestamp(asked_at.0 + 1)),
    })
}
