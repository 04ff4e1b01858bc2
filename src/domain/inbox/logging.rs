//! Adding to an inquiry's log.

use super::inquiry::InquiryStatus;
use super::log::{LogEntry, LogEntryKind, NewEntry};
use crate::domain::conversation::state::ConversationState;
use crate::domain::people::identity::Actor;
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;

/// Logs what has just been done to the conversation. Only an inquiry has a log.
pub(in crate::domain) fn record(
    state: &mut ConversationState,
    kind: LogEntryKind,
    actor: &Actor,
    effects: &mut Effects,
) {
    let Some(entry) = next_entry(state, kind, actor, effects.now()) else { return };
    append(state, entry, effects);
}

/// The entry that all staff would see next.
pub(in crate::domain) fn next_entry(
    state: &ConversationState,
    kind: LogEntryKind,
    actor: &Actor,
    now: Timestamp,
) -> Option<LogEntry> {
    let inquiry = state.inquiry.as_ref()?;
    let status = (kind == LogEntryKind::StatusChanged).then_some(inquiry.status);
    Some(LogEntry {
        conversation_id: inquiry.conversation_id,
        position: inquiry.log_length + 1,
        kind,
        actor_id: actor.user_id().cloned(),
        actor: actor.clone(),
        after_sequence: state.conversation.last_sequence,
        body: None,
        status,
        assignee_id: inquiry.assignee_id.clone().filter(|_| kind == LogEntryKind::Assigned),
        request_key: None,
        solved_in: (status == Some(InquiryStatus::Solved)).then(|| inquiry.inbox_id.clone()),
        created_at: now,
        team_only_after: None,
        deleted_at: None,
        label: None,
        until: inquiry.snoozed_until.filter(|_| kind == LogEntryKind::Snoozed),
        inbox_id: (kind == LogEntryKind::Transferred).then(|| inquiry.inbox_id.clone()),
    })
}

/// Stores it and tells the webhooks, which hear of a change of status in another way.
pub(in crate::domain) fn append(state: &mut ConversationState, entry: LogEntry, effects: &mut Effects) {
    if let Some(inquiry) = state.inquiry.as_ref().filter(|_| entry.kind != LogEntryKind::StatusChanged) {
        effects.new_entries.push(NewEntry {
            id: entry.id(),
            visibility: entry.visibility(),
            actor: entry.actor.clone(),
            at: entry.created_at,
            inquiry: inquiry.snapshot(),
        });
    }
    store(state, entry, effects);
}

/// A team-only entry leaves the inquiry as it is.
pub(in crate::domain) fn store(state: &mut ConversationState, entry: LogEntry, effects: &mut Effects) {
    if let Some(inquiry) = state.inquiry.as_mut().filter(|_| entry.team_only_after.is_none()) {
        inquiry.log_length = entry.position;
    }
    effects.log.push(entry);
}
