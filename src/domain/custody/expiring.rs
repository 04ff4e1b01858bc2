//! Retention: what becomes of a conversation when its start is deleted.

use std::collections::HashSet;
use std::sync::Arc;

use crate::domain::conversation::state::ConversationState;
use crate::domain::event::ChangeReason;
use crate::domain::message::{Message, UnreadExemption};
use crate::domain::notify::notification::Notification;
use crate::domain::people::identity::Actor;
use crate::domain::safety::report::Evidence;
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// What one step takes from one conversation.
#[derive(Default)]
pub struct Expired {
    /// Its first ones, in order.
    pub messages: Vec<Arc<Message>>,
    /// Of its log's entries.
    pub positions: Vec<i32>,
    pub evidence: Vec<Evidence>,
    pub notifications: Vec<Notification>,
}

/// What a conversation has left after that.
#[derive(Default)]
pub struct Remainder {
    /// The time of its oldest message or log entry.
    pub oldest: Option<Timestamp>,
    /// The numbers of the first shared entry and the first team-only note.
    pub first_entry: Option<i32>,
    pub first_team_note: Option<i32>,
}

impl Expired {
    /// Whether a notification goes: with its message, or by its own age if it has none.
    pub fn covers(&self, notification: &Notification, cutoff: Timestamp) -> bool {
        match notification.sequence {
            Some(sequence) => self.messages.last().is_some_and(|last| sequence <= last.sequence),
            None => notification.created_at < cutoff,
        }
    }

    /// It takes no revision, since no client could be sent the change.
    pub fn apply(&self, state: &mut ConversationState, left: &Remainder, cutoff: Timestamp, effects: &mut Effects) {
        for message in &self.messages {
            forget_message(state, message);
            effects.count_file_uses(&message.extras.files, -1);
        }
        self.evidence.iter().for_each(|piece| effects.count_evidence_uses(&piece.files, -1));
        state.conversation.kept_since = left.oldest.unwrap_or(effects.now());
        let is_empty = state.conversation.messages_after(0) == 0;
        if !self.messages.is_empty() && is_empty {
            forget_subject_and_comment(state);
        }
        if let Some(inquiry) = &mut state.inquiry {
            // A rating may have been given after the last message went.
            if is_empty && inquiry.rated_at < Some(cutoff) {
                inquiry.forget_comment();
            }
            inquiry.expired_entries = left.first_entry.map_or(inquiry.log_length, |first| first - 1);
            let last_team_note =
                self.positions.iter().map(|position| -position).fold(inquiry.expired_team_notes, i32::max);
            inquiry.expired_team_notes = left.first_team_note.map_or(last_team_note, |first| first - 1);
            // Out of every report, yet not `None`, with which the next question would open the inquiry again.
            for at in
                [&mut inquiry.opened_at, &mut inquiry.first_reply_at].into_iter().flatten().filter(|at| **at < cutoff)
            {
                *at = Timestamp::default();
            }
        }
        if let Some(visibility) = self.visibility() {
            let mut event = state.event(ChangeReason::Updated, &Actor::Server, effects.tick()).visible_to(visibility);
            let losers: HashSet<_> = self.notifications.iter().map(|notification| &notification.user_id).collect();
            event.include_unlisted(|user| losers.contains(user));
            effects.announce(event);
        }
    }

    /// Who can tell that anything has gone.
    fn visibility(&self) -> Option<Visibility> {
        let for_staff = self.positions.iter().any(|position| *position > 0)
            || !self.evidence.is_empty()
            || !self.notifications.is_empty();
        let circles = [
            (!self.messages.is_empty(), Visibility::Everyone),
            (for_staff, Visibility::Staff),
            (!self.positions.is_empty(), Visibility::Team),
        ];
        circles.into_iter().find_map(|(concerned, circle)| concerned.then_some(circle))
    }
}

fn forget_message(state: &mut ConversationState, message: &Message) {
    state.participants.uncount(message);
    let conversation = &mut state.conversation;
    conversation.first_sequence = message.sequence + 1;
    conversation.deleted_count -= i32::from(message.uncounted == Some(UnreadExemption::Deleted));
    conversation.broadcast_count -= i32::from(message.uncounted == Some(UnreadExemption::ForStaff));
    conversation.pin.take_if(|pin| pin.sequence == message.sequence);
}

pub(super) fn forget_subject_and_comment(state: &mut ConversationState) {
    state.conversation.subject = None;
    if let Some(inquiry) = &mut state.inquiry {
        inquiry.subject = None;
        inquiry.forget_comment();
    }
}
