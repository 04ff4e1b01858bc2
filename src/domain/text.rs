//! Checks on the text that callers bring. Nothing is ever cut to fit.

use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::error::{Error, Result};
use super::limits;

/// A field of an update: `None` leaves it, `Some(None)` clears it.
pub type Patch<T> = Option<Option<T>>;

pub fn apply<T>(field: &mut Option<T>, patch: Patch<T>) {
    if let Some(value) = patch {
        *field = value;
    }
}

pub fn within(field: &'static str, text: &str, limit: usize) -> Result<()> {
    if text.len() > limit && text.chars().count() > limit {
        return Err(Error::too_long(field, limit, "characters"));
    }
    if text.contains('\0') { Err(nul(field)) } else { Ok(()) }
}

fn nul(field: &'static str) -> Error {
    Error::invalid(field, "not contain a NUL character")
}

/// A name, title or subject.
pub fn label(field: &'static str, text: &str) -> Result<()> {
    within(field, text, limits::LABEL)
}

/// An id or key of the caller's choosing.
pub fn key(field: &'static str, text: &str) -> Result<()> {
    if text.is_empty() { Err(Error::invalid(field, "not be empty")) } else { label(field, text) }
}

pub fn paragraph(field: &'static str, text: &str) -> Result<()> {
    within(field, text, limits::PARAGRAPH)
}

pub fn not_blank(field: &'static str, text: &str) -> Result<()> {
    if text.trim().is_empty() { Err(Error::invalid(field, "not be empty")) } else { Ok(()) }
}

/// A message's text, less the white space around it.
pub fn body(field: &'static str, text: &str) -> Result<String> {
    let text = text.trim();
    within(field, text, limits::BODY).map(|()| text.to_owned())
}

pub fn web_url(field: &'static str, text: &str) -> Result<()> {
    url(field, text, &["https", "http"]).map(drop)
}

pub fn url(field: &'static str, text: &str, schemes: &[&str]) -> Result<Url> {
    within(field, text, limits::URL)?;
    Url::parse(text)
        .ok()
        .filter(|url| schemes.contains(&url.scheme()) && (url.has_host() || !url.path().is_empty()))
        .ok_or_else(|| Error::invalid(field, format_args!("be a URL with one of the schemes {}", schemes.join(", "))))
}

/// Runs `check` on a value that may be absent.
pub fn optional(field: &'static str, text: Option<&String>, check: fn(&'static str, &str) -> Result<()>) -> Result<()> {
    text.map_or(Ok(()), |text| check(field, text))
}

/// A JSON object of the host app's own, kept as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metadata(pub Arc<str>);

impl Metadata {
    /// Leaves room for the documents that carry it under JSON parsers' usual limit of 128 levels.
    const DEPTH: usize = 100;

    pub fn parse(value: &Value) -> Result<Self> {
        if !value.is_object() {
            return Err(Error::invalid("metadata", "be a JSON object"));
        }
        let text = value.to_string();
        if text.len() > limits::METADATA_BYTES {
            return Err(Error::too_long("metadata", limits::METADATA_BYTES, "bytes"));
        }
        Self::check(value, Self::DEPTH).map(|()| Self(text.into()))
    }

    fn check(value: &Value, depth: usize) -> Result<()> {
        let Some(depth) = depth.checked_sub(1) else {
            return Err(Error::invalid("metadata", format_args!("be nested at most {} levels deep", Self::DEPTH)));
        };
        match value {
            Value::String(text) if text.contains('\0') => Err(nul("metadata")),
            Value::Object(entries) if entries.keys().any(|key| key.contains('\0')) => Err(nul("metadata")),
            Value::Object(entries) => entries.values().try_for_each(|value| Self::check(value, depth)),
            Value::Array(items) => items.iter().try_for_each(|value| Self::check(value, depth)),
            _ => Ok(()),
        }
    }

    pub fn to_json(&self) -> Value {
        serde_json::from_str(&self.0).unwrap_or_default()
    }

    /// The same text for the same object, in whatever order its keys were written.
    pub fn canonical(&self) -> String {
        let mut value = self.to_json();
        value.sort_all_objects();
        value.to_string()
    }
}
