//! graphql-sse, in its distinct-connections mode.
//!
//! axum's `Sse` cannot write the empty data line that `complete` needs: `EventSource` drops an event that has none.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderName};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};

use super::App;
use super::credentials::Credential;
use crate::domain::error::Result;
use crate::graphql::{Admitted, Encoded, Outcome, write_json};
use async_graphql::parser::types::OperationType;

const HEARTBEAT: Duration = Duration::from_secs(10);

pub async fn stream(app: Arc<App>, credential: Result<Credential>, operation: Admitted) -> Response {
    let (revoked, stopping) = (app.revoked(&credential), app.stopping.clone());
    let kind = operation.kind();
    app.door.pass().await;
    let outcomes = app.executor.stream(operation, ready(app.admit(&credential).await), encode);
    let cut = async move {
        tokio::select! {
            () = revoked => {}
            () = stopping.cancelled(), if kind == OperationType::Subscription => {}
        }
    };
    // Ending without `complete` is what makes stock clients connect again, with a fresh token.
    respond(events(outcomes, kind).take_until(cut))
}

pub fn once(outcome: Outcome) -> Response {
    let mut bytes = Vec::new();
    let event = encode(&outcome, &mut bytes).map(|unavailable| (unavailable, bytes.into()));
    respond(events(stream::iter([event]), OperationType::Query))
}

/// Returns whether it failed for a reason that will pass.
fn encode(outcome: &Outcome, bytes: &mut Vec<u8>) -> serde_json::Result<bool> {
    bytes.extend(b"event: next\ndata: ");
    write_json(bytes, outcome)?;
    bytes.extend(b"\n\n");
    Ok(outcome.is_unavailable())
}

/// A subscription that could not start for now gets no `complete` either.
fn events(
    outcomes: impl Stream<Item = Encoded<bool>>,
    kind: OperationType,
) -> impl Stream<Item = serde_json::Result<Bytes>> {
    outcomes.map(Some).chain(stream::iter([None])).scan(false, move |interrupted, outcome| {
        ready(match outcome {
            Some(outcome) => {
                *interrupted = kind == OperationType::Subscription && matches!(outcome, Ok((true, _)));
                Some(outcome.map(|(_, bytes)| bytes))
            }
            None => (!*interrupted).then(|| Ok("event: complete\ndata:\n\n".into())),
        })
    })
}

fn respond(events: impl Stream<Item = serde_json::Result<Bytes>> + Send + 'static) -> Response {
    let with_heartbeats = stream::unfold(Box::pin(events), async |mut events| {
        let event = tokio::time::timeout(HEARTBEAT, events.next()).await.unwrap_or_else(|_| Some(Ok(":\n\n".into())));
        Some((event?, events))
    });
    let headers = [
        (CONTENT_TYPE, "text/event-stream"),
        (CACHE_CONTROL, "no-cache"),
        (HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    (headers, Body::from_stream(with_heartbeats)).into_response()
}
