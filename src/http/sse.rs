//! graphql-sse, in its distinct-connections mode.
//!
//! axum's `Sse` cannot write the empty data line that `complete` needs: `EventSource` drops an event that has none.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderName};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};

use super::App;
use crate::graphql::{Operation, Outcome};
use async_graphql::parser::types::OperationType;

const HEARTBEAT: Duration = Duration::from_secs(10);

pub async fn stream(app: Arc<App>, request: &Parts, operation: Operation) -> Response {
    let credential = app.verify(&app.presented(request)).await;
    let (revoked, stopping) = (app.revoked(&credential), app.stopping.clone());
    let kind = operation.kind;
    let outcomes = app.executor.stream(operation, ready(app.admit(&credential).await));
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
    respond(events(stream::iter([outcome]), OperationType::Query))
}

/// A subscription that could not start for now gets no `complete` either.
fn events(
    outcomes: impl Stream<Item = Outcome>,
    kind: OperationType,
) -> impl Stream<Item = serde_json::Result<String>> {
    outcomes.map(Some).chain(stream::iter([None])).scan(false, move |interrupted, outcome| {
        ready(match outcome {
            Some(outcome) => {
                *interrupted = kind == OperationType::Subscription && outcome.is_unavailable();
                Some(serde_json::to_string(&outcome).map(|data| format!("event: next\ndata: {data}\n\n")))
            }
            None => (!*interrupted).then(|| Ok("event: complete\ndata:\n\n".into())),
        })
    })
}

fn respond(events: impl Stream<Item = serde_json::Result<String>> + Send + 'static) -> Response {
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
