//! An inbox's report: what was opened and solved on each day, and how long the first reply took.

use std::collections::HashSet;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::domain::error::{Error, Result};
use crate::domain::ids::ConversationId;
use crate::domain::limits;
use crate::domain::time::Timestamp;

/// The last few days in one time zone, oldest first, each with the instant at which it starts.
#[derive(Clone, Debug)]
pub struct Period(Vec<(Date, Timestamp)>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Day {
    pub date: String,
    pub opened: i32,
    pub solved: i32,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub days: Vec<Day>,
    /// In seconds, shortest first.
    first_replies: Vec<f64>,
}

impl Period {
    pub fn ending(now: Timestamp, days: i32, time_zone: Option<&str>) -> Result<Self> {
        let days = usize::try_from(days).ok().filter(|days| *days > 0);
        let days = days.ok_or_else(|| Error::invalid("days", "be at least 1"))?;
        limits::at_most("days", days, limits::REPORT_DAYS)?;
        let zone =
            time_zone.map_or(Some(TimeZone::UTC), |name| TimeZone::get(name).ok().filter(|zone| !zone.is_unknown()));
        let zone = zone.ok_or_else(|| Error::invalid("timeZone", "be an IANA name, such as Asia/Tokyo"))?;
        let today = jiff::Timestamp::from_microsecond(now.0)
            .map_err(|_| Error::internal())?
            .to_zoned_datetime(zone.clone())
            .date();
        let dates = std::iter::successors(Some(today), |date| date.yesterday().ok()).take(days);
        // Where the clocks skip midnight, this is the first instant after the gap.
        let start = |date: Date| {
            Some((date, Timestamp(date.to_zoned_datetime(zone.clone()).ok()?.timestamp().as_microsecond())))
        };
        let mut starts: Vec<_> = dates.filter_map(start).collect();
        starts.reverse();
        Ok(Self(starts))
    }

    pub fn start(&self) -> Timestamp {
        self.0.first().map(|(_, start)| *start).unwrap_or_default()
    }

    fn day_of(&self, at: Timestamp) -> Option<usize> {
        self.0.partition_point(|(_, start)| *start <= at).checked_sub(1)
    }

    /// `opened` holds the time of each inquiry's first question and first reply. One that was solved twice on
    /// a day counts once.
    pub fn report(&self, opened: &[(Timestamp, Option<Timestamp>)], solved: &[(Timestamp, ConversationId)]) -> Report {
        let mut days: Vec<Day> =
            self.0.iter().map(|(date, _)| Day { date: date.to_string(), opened: 0, solved: 0 }).collect();
        let mut first_replies = Vec::new();
        for &(asked, answered) in opened {
            let Some(day) = self.day_of(asked) else { continue };
            days[day].opened += 1;
            first_replies.extend(answered.map(|answered| answered.since(asked).as_secs_f64()));
        }
        let solved: HashSet<_> = solved.iter().filter_map(|&(at, id)| Some((self.day_of(at)?, id))).collect();
        solved.into_iter().for_each(|(day, _)| days[day].solved += 1);
        first_replies.sort_by(f64::total_cmp);
        Report { days, first_replies }
    }
}

impl Report {
    /// The quantile at `share`, interpolated between its two neighbours.
    pub fn first_reply_seconds(&self, share: f64) -> Option<f64> {
        let rank = self.first_replies.len().checked_sub(1)? as f64 * share;
        let (below, above) = (self.first_replies.get(rank as usize)?, self.first_replies.get(rank.ceil() as usize)?);
        Some(below + (above - below) * rank.fract())
    }
}
