//! Ids, times and enum values, in each of the ways that people's scripts write them.

use std::str::FromStr;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use strum::VariantNames;

use crate::domain::ids::{InboxId, UserId};
use crate::domain::text;
use crate::domain::time::Timestamp;

/// The start of the year 2101.
pub const TOO_LATE: Timestamp = Timestamp::of_whole_seconds(4_133_980_800);
/// Up to here, a float holds every whole number.
const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

/// An id, a key or a ref: text, or a whole number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Id(pub Arc<str>);

impl Id {
    pub fn of(id: impl ToString) -> Self {
        Self(id.to_string().into())
    }

    pub fn user(&self) -> UserId {
        UserId(self.0.clone())
    }

    pub fn inbox(&self) -> InboxId {
        InboxId(self.0.clone())
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = match Value::deserialize(deserializer)? {
            Value::String(id) => id,
            Value::Number(id) if !id.is_f64() => id.to_string(),
            // A data frame writes 7.0 for 7, once its column has a gap.
            Value::Number(id) => match id.as_f64().filter(|id| id.fract() == 0.0 && id.abs() < EXACT_FLOATS) {
                Some(id) => (id as i64).to_string(),
                None => return Err(Error::custom("this is no whole number of up to 64 bits; put it in quotes")),
            },
            _ => return Err(Error::custom("this must be text or a whole number")),
        };
        text::key("it", &id)
            .map_err(|error| Error::custom(error.message.replace("`it`", "this").trim_end_matches('.')))?;
        Ok(Self(id.into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time(pub Timestamp);

impl Time {
    fn of_seconds(seconds: f64) -> Result<Self, String> {
        match Timestamp((seconds * 1e6).round() as i64) {
            time if time >= TOO_LATE => {
                Err(format!("{seconds} seconds is past the year 2100; if these are milliseconds, divide by 1000"))
            }
            time => Ok(Self(time)),
        }
    }

    fn of_text(text: &str) -> Result<Self, String> {
        if let Some(seconds) =
            text.parse().ok().filter(|seconds: &f64| seconds.is_finite() && text.len() >= "YYYYMMDD0".len())
        {
            return Self::of_seconds(seconds);
        }
        // The first reads PostgreSQL's `+09`, and the second Ruby's ` +0900` and ` UTC`.
        let micros = text.parse::<jiff::Timestamp>().map(jiff::Timestamp::as_microsecond).ok();
        match micros.or_else(|| Some(text.parse::<chrono::DateTime<chrono::Utc>>().ok()?.timestamp_micros())) {
            Some(micros) => Ok(Self(Timestamp(micros))),
            None if text.parse::<jiff::civil::DateTime>().is_ok() => {
                Err(format!("the time {text:?} has no offset; add one, such as Z or +09:00"))
            }
            None => Err(format!("{text:?} is no time; write it as 2021-03-01T09:00:00Z, or as Unix seconds")),
        }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let time = match Value::deserialize(deserializer)? {
            Value::String(text) => Self::of_text(text.trim()),
            other => other
                .as_f64()
                .ok_or("this must be a time, as text or as Unix seconds".into())
                .and_then(Self::of_seconds),
        };
        match time.map_err(Error::custom)? {
            // Some languages write the year 1, or -1, for "never".
            Self(time) if time < Timestamp(0) => {
                Err(Error::custom("this time is before 1970; if it stands for none, write null"))
            }
            time => Ok(time),
        }
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// A value of one of the schema's enums, in either case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Named<T>(pub T);

impl<'de, T: FromStr + VariantNames> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let unknown = |_| Error::custom(format_args!("{name:?} is none of {}", T::VARIANTS.join(", ")));
        name.to_ascii_uppercase().parse().map(Self).map_err(unknown)
    }
}

impl<T: Copy + Into<&'static str>> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.into())
    }
}
