//! When an inquiry's timers fall due.

use super::inquiry::{Inquiry, InquiryStatus};
use super::settings::{InboxSettings, Seconds, TimeLimit};
use crate::domain::time::Timestamp;

/// Those that are due together act in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    Wake,
    Overdue,
    Escalate,
    Solve,
}

impl Timer {
    pub const ALL: [Self; 4] = [Self::Wake, Self::Overdue, Self::Escalate, Self::Solve];
}

impl Inquiry {
    /// Sets one deadline by the limits as they are now. `team` are the settings of its shop's supervisor.
    pub(in crate::domain) fn set_deadline(
        &mut self,
        limit: TimeLimit,
        own: &InboxSettings,
        team: Option<&InboxSettings>,
        now: Timestamp,
    ) {
        let after = |since: Option<Timestamp>, limit: Option<Seconds>| Some(since?.plus(limit?.duration()));
        match limit {
            TimeLimit::Reply => {
                let is_waiting = self.status == InquiryStatus::Waiting;
                self.reply_due_at = is_waiting.then(|| own.reply_due_at(self.status_changed_at)).flatten();
                self.overdue &= self.reply_due_at.is_some_and(|due| due <= now);
            }
            TimeLimit::Solve => {
                let quiet_since = self.quiet_since.max(self.status_changed_at);
                self.solve_at =
                    after((self.status == InquiryStatus::Recognised).then_some(quiet_since), own.solve_after);
            }
            TimeLimit::Escalate => {
                self.escalate_at = after(self.unanswered_since, team.and_then(|team| team.escalate_after));
            }
        }
    }

    /// `None` while it would do nothing.
    pub fn due(&self, timer: Timer) -> Option<Timestamp> {
        let is_answered = self.reply_sequence > self.settled_sequence && self.unanswered_since.is_none();
        match timer {
            Timer::Wake => self.snoozed_until,
            Timer::Overdue => self.reply_due_at.filter(|_| !self.overdue),
            Timer::Escalate => self.escalate_at.filter(|_| self.unanswered_since.is_some()),
            Timer::Solve => {
                self.solve_at.filter(|_| is_answered && self.snoozed_until.is_none() && self.escalated_to.is_none())
            }
        }
    }

    pub fn next_due(&self) -> Option<Timestamp> {
        Timer::ALL.into_iter().filter_map(|timer| self.due(timer)).min()
    }

    /// What the requester has written so far no longer leads to an escalation, answered or not.
    pub(in crate::domain) fn settle(&mut self) {
        (self.settled_sequence, self.unanswered_since, self.escalate_at) = (self.requester_sequence, None, None);
    }
}
