//! Instants, and time zones.

use std::fmt;
use std::time::Duration;

use chrono::{DateTime, Datelike, SecondsFormat};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};

/// Microseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// A due time that has passed on every node, whichever clock is behind.
    pub const AT_ONCE: Self = Self(0);
    pub const NEVER: Self = Self(i64::MAX);

    /// RFC 3339, with a `T` or a space. `None` too for an instant that could not be written that way in UTC.
    pub fn parse(text: &str) -> Option<Self> {
        // From the number, in which a leap second has become the next day's first.
        Some(Self(DateTime::parse_from_rfc3339(text).ok()?.timestamp_micros())).filter(|at| at.can_be_written())
    }

    pub fn can_be_written(self) -> bool {
        DateTime::from_timestamp_micros(self.0).is_some_and(|at| (0..=9_999).contains(&at.year()))
    }

    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * 1e6) as i64)
    }

    pub const fn of_whole_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1_000_000))
    }

    pub fn seconds(self) -> i64 {
        self.0.div_euclid(1_000_000)
    }

    pub fn plus(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(i64::try_from(duration.as_micros()).unwrap_or(i64::MAX)))
    }

    pub fn minus(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(Self::default().plus(duration).0))
    }

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0))
    }
}

/// RFC 3339.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let instant = DateTime::from_timestamp_micros(self.0).unwrap_or_default();
        f.write_str(&instant.to_rfc3339_opts(SecondsFormat::Micros, true))
    }
}

pub fn zone(name: &str) -> Result<TimeZone> {
    let known = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
    known.ok_or_else(|| Error::invalid("timeZone", "be an IANA name, such as Asia/Tokyo"))
}
