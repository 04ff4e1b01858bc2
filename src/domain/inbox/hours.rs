//! An inbox's opening hours, by the clocks of its own time zone.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::time::Duration;

use icu_normalizer::ComposingNormalizerBorrowed;
use jiff::civil::Date;
use jiff::tz::{AmbiguousOffset, TimeZone};
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::domain::error::{Error, Result};
use crate::domain::limits;
use crate::domain::time::{self, Timestamp};

const MINUTES_A_DAY: u16 = 24 * 60;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hours {
    pub time_zone: String,
    /// As they were given. They may overlap.
    pub spans: Vec<OpenSpan>,
    /// YYYY-MM-DD. No span starts on these.
    pub closed_dates: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenSpan {
    pub day: Weekday,
    pub opens: ClockTime,
    pub closes: ClockTime,
}

/// In the order of `to_monday_zero_offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Weekday {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

/// Minutes after midnight. From 24:00 on, it is on the next day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClockTime(pub u16);

impl ClockTime {
    /// After NFKC, since a Japanese keyboard writes ９：００.
    fn parse(field: &'static str, text: &str, hours_below: u16) -> Result<Self> {
        let number =
            |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse::<u16>().ok())?;
        let read = || {
            let text = ComposingNormalizerBorrowed::new_nfkc().normalize(text.trim());
            let (hour, minute) = text.split_once(':').filter(|(hour, minute)| hour.len() <= 2 && minute.len() == 2)?;
            let (hour, minute) = (number(hour)?, number(minute)?);
            (hour < hours_below && minute < 60).then(|| Self(hour * 60 + minute))
        };
        read().ok_or_else(|| Error::invalid(field, format_args!("be a time such as 9:00, before {hours_below}:00")))
    }

    /// A time that the clocks skip means the end of the gap, and one that they repeat the first.
    fn on(self, date: Date, zone: &TimeZone) -> Option<Timestamp> {
        let (date, minutes) =
            (if self.0 < MINUTES_A_DAY { date } else { date.tomorrow().ok()? }, self.0 % MINUTES_A_DAY);
        let reading = zone.to_ambiguous_timestamp(date.at((minutes / 60) as i8, (minutes % 60) as i8, 0, 0));
        let (is_skipped, earlier) = (matches!(reading.offset(), AmbiguousOffset::Gap { .. }), reading.earlier().ok()?);
        let instant = if is_skipped { zone.following(earlier).next()?.timestamp() } else { earlier };
        Some(Timestamp(instant.as_microsecond()))
    }
}

impl fmt::Display for ClockTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.0 / 60, self.0 % 60)
    }
}

impl OpenSpan {
    pub fn new(day: Weekday, opens: &str, closes: &str) -> Result<Self> {
        Ok(Self { day, opens: ClockTime::parse("opens", opens, 24)?, closes: ClockTime::parse("closes", closes, 48)? })
    }

    fn on(&self, date: Date, zone: &TimeZone) -> Option<Range<Timestamp>> {
        let closes = if self.closes <= self.opens { ClockTime(self.closes.0 + MINUTES_A_DAY) } else { self.closes };
        Some(self.opens.on(date, zone)?..closes.on(date, zone)?)
    }
}

impl Hours {
    pub fn new(time_zone: &str, spans: Vec<OpenSpan>, closed_dates: Vec<String>) -> Result<Self> {
        let time_zone = time::zone(time_zone)?.iana_name().unwrap_or(time_zone).into();
        if spans.is_empty() {
            return Err(Error::invalid("spans", "not be empty; for an inbox that is always open, clear `hours`"));
        }
        limits::at_most("spans", spans.len(), limits::OPEN_SPANS)?;
        limits::at_most("closedDates", closed_dates.len(), limits::CLOSED_DATES)?;
        if !closed_dates
            .iter()
            .all(|text| text.parse::<Date>().is_ok_and(|date| date.to_string() == *text && date.year() >= 0))
        {
            return Err(Error::invalid("closedDates", "each be a date, written as 2030-01-31"));
        }
        Ok(Self { time_zone, spans, closed_dates })
    }

    /// The next time from `at` on at which it is open, within a year.
    pub fn next_open(&self, at: Timestamp) -> Option<Timestamp> {
        self.open_times(at).next().map(|open| open.start)
    }

    /// When it will have been open for so long since `at`, if that is within a year. It may be a closing time.
    pub fn after_being_open_for(&self, mut duration: Duration, at: Timestamp) -> Option<Timestamp> {
        let reached = self.open_times(at).find_map(|open| {
            let end = open.start.plus(duration);
            duration = duration.saturating_sub(open.end.since(open.start));
            (end <= open.end).then_some(end)
        });
        reached.filter(|end| *end <= at.plus(limits::YEAR))
    }

    /// Those that begin in the year from `from` on, in order and without overlap.
    fn open_times(&self, from: Timestamp) -> impl Iterator<Item = Range<Timestamp>> {
        let zone = time::zone(&self.time_zone).unwrap_or(TimeZone::UTC);
        let date_of = |at: Timestamp| Some(zone.to_datetime(jiff::Timestamp::from_microsecond(at.0).ok()?).date());
        // A span of two days ago may last until now, if the clocks have skipped its end.
        let first = date_of(from).and_then(|today| today.yesterday().ok()?.yesterday().ok());
        let (horizon, mut counted_to) = (from.plus(limits::YEAR), from);
        let last = date_of(horizon).unwrap_or(Date::MAX);
        let closed = BTreeSet::from_iter(self.closed_dates.iter().filter_map(|date| date.parse::<Date>().ok()));
        std::iter::successors(first, |date| date.tomorrow().ok())
            .take_while(move |date| *date <= last)
            .filter(move |date| !closed.contains(date))
            .flat_map(move |date| self.starting_on(date, &zone))
            .filter_map(move |open| {
                let start = open.start.max(counted_to);
                counted_to = counted_to.max(open.end);
                (start < open.end && start <= horizon).then_some(start..open.end)
            })
    }

    fn starting_on(&self, date: Date, zone: &TimeZone) -> Vec<Range<Timestamp>> {
        let spans = self.spans.iter().filter(|span| span.day as i8 == date.weekday().to_monday_zero_offset());

        let mut open = Vec::from_iter(spans.filter_map(|span| span.on(date, zone)));
        open.sort_by_key(|open| open.start);
        open
    }
}
