//! What came of an operation, or of one event of a subscription.

use std::time::Instant;

use async_graphql::parser::types::OperationType;
use async_graphql::{Response, ServerError, Value};
use serde::Serialize;

use crate::domain::error::{Code, Error, Result};
use crate::graphql::errors::{coded, refusal};
use crate::metrics::METRICS;

/// A document can be wrong in thousands of places, and the first few say enough.
const MAX_DOCUMENT_ERRORS: usize = 20;
/// The parser's message quotes a whole line of the document.
const MAX_MESSAGE_BYTES: usize = 2_000;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Executed(Box<Response>),
    /// Nothing ran, so there is no `data` entry.
    Rejected {
        errors: Vec<ServerError>,
    },
}

impl Outcome {
    /// What async-graphql itself finds wrong is always the request's fault, and comes without a code.
    pub fn rejected(mut errors: Vec<ServerError>) -> Self {
        errors.truncate(MAX_DOCUMENT_ERRORS);
        errors
            .iter_mut()
            .for_each(|error| error.message.truncate(error.message.floor_char_boundary(MAX_MESSAGE_BYTES)));
        add_codes(&mut errors);
        Self::Rejected { errors }
    }

    fn of(mut response: Response) -> Self {
        let of_document = |error: &ServerError| error.path.is_empty() && error.extensions.is_none();
        if response.data == Value::Null && response.errors.iter().all(of_document) {
            return Self::rejected(response.errors);
        }
        add_codes(&mut response.errors);
        Self::Executed(response.into())
    }

    pub fn has_data(&self) -> bool {
        matches!(self, Self::Executed(response) if response.data != Value::Null)
    }

    /// Whether some part of it failed for a reason that will pass.
    pub fn is_unavailable(&self) -> bool {
        self.has(Code::Unavailable)
    }

    fn has(&self, wanted: Code) -> bool {
        let Self::Executed(response) = self else { return false };
        let mut codes = response.errors.iter().filter_map(|error| error.extensions.as_ref()?.get("code"));
        codes.any(|code| *code == Value::from(<&str>::from(wanted)))
    }

    pub fn failed(error: Error) -> Self {
        Self::Executed(Response::from_errors(vec![refusal(error)]).into())
    }

    pub(super) fn of_run(run: Result<Response>, kind: OperationType, started: Instant) -> Self {
        let outcome = run.map_or_else(Self::failed, Self::of);
        let kind = match kind {
            OperationType::Query => "query",
            OperationType::Mutation => "mutation",
            OperationType::Subscription => return outcome,
        };
        METRICS.operation_seconds.get_or_create(&[("kind", kind)]).observe(started.elapsed().as_secs_f64());
        // The cause has been logged by whichever task met it. This line has the request's id.
        if let Some(code) = [Code::Unavailable, Code::Internal].into_iter().find(|code| outcome.has(*code)) {
            tracing::warn!(kind, code = <&str>::from(code), "an operation failed");
        }
        outcome
    }
}

fn add_codes(errors: &mut [ServerError]) {
    for error in errors {
        error.extensions.get_or_insert_with(|| coded(Code::BadUserInput));
    }
}
