//! The two custom scalars, and the reading of optional input.

use async_graphql::{InputValueError, InputValueResult, MaybeUndefined, Scalar, ScalarType, Value};

use crate::domain::error::Result;
use crate::domain::text::{Metadata, Patch};
use crate::domain::time::Timestamp;

pub struct DateTime(pub Timestamp);

/// An RFC 3339 instant. The server writes it in UTC, to the millisecond or finer. As input it may have any offset, and a
/// space for the `T`; one without an offset is refused.
#[Scalar]
impl ScalarType for DateTime {
    fn parse(value: Value) -> InputValueResult<Self> {
        let instant = if let Value::String(text) = &value { Timestamp::parse(text) } else { None };
        instant
            .map(Self)
            .ok_or_else(|| InputValueError::custom("give a time with its offset, such as 2030-01-31T09:00:00Z"))
    }

    fn to_value(&self) -> Value {
        Value::String(self.0.to_string())
    }
}

pub struct Json(serde_json::Value);

/// A JSON object of the host app's own, stored and returned as given.
#[Scalar(name = "JSON")]
impl ScalarType for Json {
    fn parse(value: Value) -> InputValueResult<Self> {
        Ok(Self(value.into_json()?))
    }

    fn to_value(&self) -> Value {
        Value::from_json(self.0.clone()).unwrap_or_default()
    }
}

impl Json {
    pub fn of(metadata: Option<&Metadata>) -> Option<Self> {
        metadata.map(|metadata| Self(metadata.to_json()))
    }
}

pub fn metadata(json: Option<Json>) -> Result<Option<Metadata>> {
    json.map(|json| Metadata::parse(&json.0)).transpose()
}

pub fn metadata_patch(json: MaybeUndefined<Json>) -> Result<Patch<Metadata>> {
    Patch::from(json).map(metadata).transpose()
}
