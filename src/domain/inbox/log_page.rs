//! A page of an inquiry's log, with the team-only notes in their places among the shared entries.

use std::ops::RangeInclusive;

use super::log::{LogEntry, LogPlace};
use crate::domain::error::Result;
use crate::domain::page::{Page, Span, Window};

#[derive(Clone, Copy, Debug, Default)]
pub struct LogRequest {
    pub after: Option<LogPlace>,
    pub before: Option<LogPlace>,
    pub first: Option<i32>,
    pub last: Option<i32>,
}

/// The shape of a log, as one viewer sees it.
#[derive(Clone, Debug)]
pub struct LogOutline {
    shared: i32,
    /// For each team-only note in order, the shared entry that it follows.
    team_only: Vec<i32>,
    /// How many of both sorts have expired.
    expired: i32,
}

/// What to load for a page, by position.
pub struct LogWindow {
    pub shared: RangeInclusive<i32>,
    pub team_only: RangeInclusive<i32>,
    window: Window,
    span: Span,
}

impl LogOutline {
    /// `team_only` is empty for whoever may not see those, and may have been read after the count of `shared` entries.
    pub fn new(shared: i32, mut team_only: Vec<i32>) -> Self {
        team_only.retain(|after| *after <= shared);
        Self { shared, team_only, expired: 0 }
    }

    /// Without so many at the start of each sort.
    pub fn less_expired(self, shared: i32, team_only: i32) -> Self {
        let team_only = self.notes_up_to(team_only);
        // An imported entry can be older than a note that stands before it.
        let shared = self.team_only.get(team_only as usize).map_or(shared, |after| shared.min(*after));
        Self { expired: shared + team_only, ..self }
    }

    /// Counted from 1 over both sorts.
    fn rank(&self, place: LogPlace) -> i32 {
        match place {
            LogPlace::Shared(position) => {
                position.saturating_add(self.team_only.partition_point(|after| *after < position) as i32)
            }
            LogPlace::TeamOnly { after, number } => after.saturating_add(self.notes_up_to(number)),
        }
    }

    /// A cursor may name a note that this viewer does not see.
    fn notes_up_to(&self, number: i32) -> i32 {
        number.clamp(0, self.team_only.len() as i32)
    }

    /// The rank that an entry must stay below to come before this place.
    fn bound_before(&self, place: LogPlace) -> i32 {
        match place {
            LogPlace::Shared(_) => self.rank(place),
            LogPlace::TeamOnly { after, number } => {
                after.saturating_add(self.notes_up_to(number.saturating_sub(1)) + 1)
            }
        }
    }

    pub fn window(&self, LogRequest { after, before, first, last }: LogRequest) -> Result<LogWindow> {
        let (after, before) = (after.map(|place| self.rank(place)), before.map(|place| self.bound_before(place)));
        self.window_of(Span { after, before, first, last }.or_default())
    }

    /// The window to try instead of one in which all has expired. An imported entry can be older than those before it, and so
    /// leave a hole.
    pub fn past(&self, LogWindow { window, span, .. }: &LogWindow) -> Option<LogWindow> {
        let span = match (span.first, span.last) {
            _ if window.numbers.is_empty() => return None,
            (Some(_), None) if window.has_next => Span { after: Some(*window.numbers.end()), ..*span },
            (None, Some(_)) if window.has_previous => Span { before: Some(*window.numbers.start()), ..*span },
            _ => return None,
        };
        self.window_of(span).ok()
    }

    fn window_of(&self, span: Span) -> Result<LogWindow> {
        let window = span.window(self.expired, self.shared + self.team_only.len() as i32)?;
        let notes_within =
            |rank| self.team_only.iter().zip(1..).filter(|(after, number)| *after + number <= rank).count() as i32;
        let (from, to) = (*window.numbers.start(), *window.numbers.end());
        let (skipped, reached) = (notes_within(from - 1), notes_within(to));
        Ok(LogWindow { shared: from - skipped..=to - reached, team_only: -reached..=-skipped - 1, window, span })
    }
}

impl LogWindow {
    pub fn page(&self, mut entries: Vec<LogEntry>) -> Page<LogEntry> {
        entries.sort_by_key(|entry| match entry.place() {
            LogPlace::Shared(position) => (position, 0),
            LogPlace::TeamOnly { after, number } => (after, number),
        });
        self.window.page(entries)
    }
}
