//! How an inbox runs its day: its hours, its time limits, and what it does by itself.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::hours::Hours;
use crate::domain::error::{Error, Reason, Result};
use crate::domain::limits;
use crate::domain::text::{self, Patch};
use crate::domain::time::Timestamp;

pub const CLOSED_MESSAGE: &str = "closedMessage";

/// It is stored as one value, which is null for an inbox that uses none of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct InboxSettings {
    /// `None` when it is always open.
    pub hours: Option<Hours>,
    /// When other hours, by which it was open just then, were last replaced.
    pub open_until: Option<Timestamp>,
    pub closed_message: Option<String>,
    /// In opening hours. The other two go by the clock.
    pub reply_within: Option<Seconds>,
    pub solve_after: Option<Seconds>,
    /// A team's, for the inquiries of its shops.
    pub escalate_after: Option<Seconds>,
    pub auto_assign: bool,
    pub asks_for_rating: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seconds(pub u32);

impl Seconds {
    fn parse(field: &'static str, seconds: i32) -> Result<Self> {
        let most = limits::YEAR.as_secs();
        let within = u32::try_from(seconds).ok().filter(|seconds| (1..=most).contains(&(*seconds).into()));
        within.map(Self).ok_or_else(|| Error::invalid(field, format_args!("be from 1 to {most}")))
    }

    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0.into())
    }
}

impl From<Seconds> for i32 {
    fn from(seconds: Seconds) -> Self {
        seconds.0 as Self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeLimit {
    Reply,
    Solve,
    Escalate,
}

#[derive(Clone, Debug, Default)]
pub struct SettingsUpdate {
    pub hours: Patch<Hours>,
    pub closed_message: Patch<String>,
    pub reply_within: Patch<i32>,
    pub solve_after: Patch<i32>,
    pub escalate_after: Patch<i32>,
    pub auto_assign: Option<bool>,
    pub asks_for_rating: Option<bool>,
}

impl SettingsUpdate {
    /// As it would be stored.
    pub fn new_closed_message(&self) -> Result<Option<String>> {
        let Some(Some(given)) = &self.closed_message else { return Ok(None) };
        let message = text::body(CLOSED_MESSAGE, given)?;
        text::not_blank(CLOSED_MESSAGE, &message).map_err(|error| error.because(Reason::EmptyMessage))?;
        Ok(Some(message))
    }

    pub fn applied_to(&self, stored: &InboxSettings, now: Timestamp) -> Result<InboxSettings> {
        let hours = self.hours.as_ref().unwrap_or(&stored.hours).clone();
        let limit = |field, given: Patch<i32>, stored| {
            given.map_or(Ok(stored), |given| given.map(|seconds| Seconds::parse(field, seconds)).transpose())
        };
        Ok(InboxSettings {
            open_until: (hours != stored.hours && stored.is_open(now)).then_some(now).or(stored.open_until),
            hours,
            closed_message: match self.closed_message {
                Some(_) => self.new_closed_message()?,
                None => stored.closed_message.clone(),
            },
            reply_within: limit("replyWithinSeconds", self.reply_within, stored.reply_within)?,
            solve_after: limit("solveAfterSeconds", self.solve_after, stored.solve_after)?,
            escalate_after: limit("escalateAfterSeconds", self.escalate_after, stored.escalate_after)?,
            auto_assign: self.auto_assign.unwrap_or(stored.auto_assign),
            asks_for_rating: self.asks_for_rating.unwrap_or(stored.asks_for_rating),
        })
    }
}

impl InboxSettings {
    pub fn is_open(&self, at: Timestamp) -> bool {
        self.was_open_between(at, at)
    }

    pub fn was_open_between(&self, from: Timestamp, to: Timestamp) -> bool {
        self.open_until.is_some_and(|until| (from..to).contains(&until))
            || self.hours.as_ref().is_none_or(|hours| hours.next_open(from).is_some_and(|open| open <= to))
    }

    /// `None` if it is open then, or does not open within a year.
    pub fn opens_at(&self, at: Timestamp) -> Option<Timestamp> {
        self.hours.as_ref()?.next_open(at).filter(|opens| *opens > at)
    }

    /// For a question asked `at`. `None` without a reply target, or past a year.
    pub fn reply_due_at(&self, at: Timestamp) -> Option<Timestamp> {
        let target = self.reply_within?.duration();
        match &self.hours {
            Some(hours) => hours.after_being_open_for(target, at),
            None => Some(at.plus(target)).filter(|due| due.can_be_written()),
        }
    }

    /// The limits that it has and `changed` has not.
    pub fn limits_cleared_by(&self, changed: &Self) -> Vec<TimeLimit> {
        let all = [
            (TimeLimit::Reply, self.reply_within, changed.reply_within),
            (TimeLimit::Solve, self.solve_after, changed.solve_after),
            (TimeLimit::Escalate, self.escalate_after, changed.escalate_after),
        ];
        all.into_iter()
            .filter(|(_, before, after)| before.is_some() && after.is_none())
            .map(|(limit, ..)| limit)
            .collect()
    }
}
