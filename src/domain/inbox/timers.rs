//! What an inquiry's timers do. Each inquiry has one job, for whichever of them is next.

use super::deadlines::Timer;
use super::inquiry::{Inquiry, InquiryStatus};
use super::{handling, snoozing, status};
use crate::domain::conversation::state::ConversationState;
use crate::domain::event::{ChangeReason, ConversationEvent};
use crate::domain::job::Job;
use crate::domain::notify::notification::NotificationKind;
use crate::domain::people::identity::Actor;
use crate::domain::visibility::Visibility;
use crate::domain::write::effects::Effects;

/// Part of every commit, for each inquiry that it changes, so that no decision can forget a timer.
pub fn follow(before: Option<&Inquiry>, after: &Inquiry, effects: &mut Effects) {
    if after.next_due() != before.and_then(Inquiry::next_due) {
        schedule(after, effects);
    }
    if before.is_some_and(|before| before.overdue) && !after.overdue {
        effects.settled_notifications.insert((after.conversation_id, NotificationKind::Overdue));
    }
}

fn schedule(inquiry: &Inquiry, effects: &mut Effects) {
    if let Some(due) = inquiry.next_due() {
        effects.schedule(Job::Timers(inquiry.conversation_id), due);
    }
}

/// Has each timer act that is due. Acting ends it, so a second run does nothing.
pub fn run(state: &mut ConversationState, effects: &mut Effects) {
    for timer in Timer::ALL {
        if state.inquiry.as_ref().and_then(|inquiry| inquiry.due(timer)).is_some_and(|due| due <= effects.now()) {
            act(timer, state, effects);
        }
    }
    state.inquiry.iter().for_each(|inquiry| schedule(inquiry, effects));
}

fn act(timer: Timer, state: &mut ConversationState, effects: &mut Effects) {
    let Some(inquiry) = &mut state.inquiry else { return };
    let (assignee, inbox) = (inquiry.assignee_id.clone(), inquiry.inbox_id.clone());
    match timer {
        Timer::Wake => {
            let told = assignee.or(inquiry.workflow.snoozed_by.clone());
            state.announce_and_notify(staff_update(state, effects), NotificationKind::SnoozeEnded, &told, effects);
            snoozing::wake(state, &Actor::Server, effects);
        }
        Timer::Overdue => {
            inquiry.overdue = true;
            let told = assignee.iter().chain(state.staff_of(&inbox).filter(|_| assignee.is_none()));
            state.announce_and_notify(staff_update(state, effects), NotificationKind::Overdue, told, effects);
        }
        Timer::Escalate => {
            // Otherwise it would come back as soon as the team handed it to the shop again.
            inquiry.settle();
            // It refuses only when there is no team.
            handling::escalate(state, &Actor::Server, effects).ok();
        }
        Timer::Solve => status::move_to(state, InquiryStatus::Solved, &Actor::Server, effects),
    }
}

fn staff_update(state: &ConversationState, effects: &mut Effects) -> ConversationEvent {
    state.event(ChangeReason::Updated, &Actor::Server, effects.tick()).visible_to(Visibility::Staff)
}
