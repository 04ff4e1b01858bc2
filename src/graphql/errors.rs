//! Refusals as GraphQL errors.
//!
//! Resolvers return the domain's error, never async-graphql's, whose `?` would send any error's text to the client.

use async_graphql::{ErrorExtensionValues, ServerError};

use crate::domain::error::{Code, Error, Reason};
use crate::metrics::METRICS;

impl From<Error> for async_graphql::Error {
    fn from(error: Error) -> Self {
        let mut extensions = coded(error.code);
        if let Some(reason) = error.reason {
            extensions.set("reason", <&str>::from(reason));
        }
        if error.reason == Some(Reason::ContentRefused) {
            extensions.set("notice", &*error.message);
        }
        if let Some(field) = error.field {
            extensions.set("field", field);
        }
        if let Some(id) = error.id {
            extensions.set("id", &*id);
        }
        if let Some(limit) = error.limit {
            extensions.set("limit", limit);
        }
        if let Some(wait) = error.retry_after {
            extensions.set("retryAfterMs", wait.as_micros().div_ceil(1_000) as u64);
        }
        Self { message: error.message.into_owned(), source: None, extensions: Some(extensions) }
    }
}

/// Every error that a client gets passes through here.
pub fn coded(code: Code) -> ErrorExtensionValues {
    METRICS.count_error(code.into());
    let mut extensions = ErrorExtensionValues::default();
    extensions.set("code", <&str>::from(code));
    extensions
}

/// A refusal of a whole request, which has no place in a document.
pub fn refusal(error: Error) -> ServerError {
    let async_graphql::Error { message, extensions, .. } = error.into();
    ServerError { extensions, ..ServerError::new(message, None) }
}
