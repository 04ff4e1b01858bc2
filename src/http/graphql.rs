//! `/graphql`: GraphQL over HTTP, and the way to the other transports.
//!
//! async-graphql-axum's extractor would run mutations over GET and as `text/plain`, and take a body of any size.

use std::sync::Arc;

use async_graphql::parser::types::OperationType;
use async_graphql_axum::GraphQLResponse;
use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header::{ACCEPT, ALLOW, CACHE_CONTROL, CONTENT_TYPE, UPGRADE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use mime::Mime;
use serde::Deserialize;

use super::body::{Refusal, Reserved, overloaded};
use super::credentials::unexpired;
use super::{App, graphiql, sse, websocket};
use crate::domain::error::{Error, Result};
use crate::graphql::{Outcome, PERSISTED_QUERY, refusal, write_json};
use crate::service::Share;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Json,
    GraphQlJson,
    Events,
    Html,
}

/// The formats that the client takes, its favourite first.
fn accepted(headers: &HeaderMap) -> Vec<Format> {
    let ranges = headers.get_all(ACCEPT).iter().filter_map(|line| line.to_str().ok()).flat_map(|line| line.split(','));
    let weigh = |range: &str| {
        let range: Mime = range.trim().parse().ok()?;
        let format = match range.essence_str() {
            "application/json" | "application/*" | "*/*" => Format::Json,
            "application/graphql-response+json" => Format::GraphQlJson,
            "text/event-stream" => Format::Events,
            "text/html" => Format::Html,
            _ => return None,
        };
        let weight: f32 = range.get_param("q").map_or(Some(1.0), |weight| weight.as_str().parse().ok())?;
        (weight > 0.0).then_some((format, weight))
    };
    let mut formats: Vec<(Format, f32)> = ranges.filter_map(weigh).collect();
    formats.sort_by(|a, b| b.1.total_cmp(&a.1));
    formats.into_iter().map(|(format, _)| format).collect()
}

pub async fn handle(State(app): State<Arc<App>>, parts: Parts, body: Body) -> Response {
    if parts.headers.get(UPGRADE).is_some_and(|protocol| protocol.as_bytes().eq_ignore_ascii_case(b"websocket")) {
        return Box::pin(websocket::upgrade(app, parts)).await;
    }
    let (formats, posted) = (accepted(&parts.headers), parts.method == Method::POST);
    let format = formats.first().copied().unwrap_or(Format::Json);
    if format == Format::Html && !posted {
        return graphiql::page();
    }
    let credential = app.verify(&app.presented(&parts)).await;
    let share = app.share_of(&credential);
    let request =
        if posted { from_body(&app, &parts, body, &share).await } else { from_url(&app, &parts, &share).await };
    let prepared = match request {
        Ok(Parsed { request, bytes, room }) => app.executor.admit(request, bytes, room, share).await,
        Err((status, error)) => {
            return (status, answer(format, Outcome::rejected(vec![refusal(error)]))).into_response();
        }
    };
    let operation = match prepared {
        Ok(operation) => operation,
        Err(rejected) if format == Format::Events => return sse::once(rejected),
        Err(rejected) => return answer(format, rejected),
    };
    match operation.kind() {
        OperationType::Mutation if !posted => {
            (StatusCode::METHOD_NOT_ALLOWED, [(ALLOW, "POST")], Error::bad_input("Send a mutation with POST."))
                .into_response()
        }
        kind if format == Format::Events
            || (kind == OperationType::Subscription && formats.contains(&Format::Events)) =>
        {
            Box::pin(sse::stream(app.clone(), credential, operation)).await
        }
        OperationType::Subscription => {
            let error = Error::bad_input("A subscription needs a WebSocket, or `Accept: text/event-stream`.");
            answer(format, Outcome::rejected(vec![refusal(error)]))
        }
        _ => {
            let encode = |outcome: &Outcome, bytes: &mut Vec<u8>| {
                write_json(bytes, outcome).map(|()| status_of(format, outcome))
            };
            match app.executor.execute(operation, unexpired(&credential), encode).await {
                Ok(answer) => labelled(format, answer.into_response()),
                Err(_) => Error::internal().into_response(),
            }
        }
    }
}

fn status_of(format: Format, outcome: &Outcome) -> StatusCode {
    match (outcome, format) {
        (Outcome::Rejected { .. }, Format::GraphQlJson) => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    }
}

/// For a request that was not let run.
fn answer(format: Format, outcome: Outcome) -> Response {
    let response = match outcome {
        Outcome::Executed(response) => GraphQLResponse::from(*response).into_response(),
        rejected => (status_of(format, &rejected), Json(rejected)).into_response(),
    };
    labelled(format, response)
}

fn labelled(format: Format, mut response: Response) -> Response {
    let content_type = match format {
        Format::GraphQlJson => "application/graphql-response+json; charset=utf-8",
        _ => "application/json; charset=utf-8",
    };
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

struct Parsed {
    request: async_graphql::Request,
    bytes: usize,
    room: Reserved,
}

fn malformed(detail: impl std::fmt::Display) -> Refusal {
    (StatusCode::BAD_REQUEST, Error::bad_input(format!("This is not a GraphQL request: {detail}.")))
}

fn with_query(request: async_graphql::Request, bytes: usize, room: Reserved) -> Result<Parsed, Refusal> {
    let named = !request.query.is_empty() || request.extensions.contains_key(PERSISTED_QUERY);
    if named { Ok(Parsed { request, bytes, room }) } else { Err(malformed("it has no `query`")) }
}

async fn from_body(app: &App, parts: &Parts, body: Body, share: &Arc<Share>) -> Result<Parsed, Refusal> {
    // A form on another site can post any other type without a preflight.
    let declared = parts.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.parse::<Mime>().ok());
    if declared.is_none_or(|declared| declared.essence_str() != "application/json") {
        return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, Error::bad_input("Send `Content-Type: application/json`.")));
    }
    let (bytes, room) = app.bodies.read(body, share).await?;
    with_query(serde_json::from_slice(&bytes).map_err(malformed)?, bytes.len(), room)
}

async fn from_url(app: &App, parts: &Parts, share: &Arc<Share>) -> Result<Parsed, Refusal> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Parameters {
        #[serde(default)]
        query: String,
        operation_name: Option<String>,
        variables: Option<String>,
        extensions: Option<String>,
    }
    let bytes = parts.uri.query().map_or(0, str::len);
    let room = app.bodies.to_parse(share, bytes).await.map_err(overloaded)?;
    let Query(Parameters { query, operation_name, variables, extensions }) =
        Query::try_from_uri(&parts.uri).map_err(malformed)?;
    let mut request = async_graphql::Request::new(query);
    request.operation_name = operation_name;
    if let Some(variables) = variables.filter(|variables| !variables.is_empty()) {
        request.variables = serde_json::from_str(&variables).map_err(malformed)?;
    }
    // One that is not JSON names no persisted query, and nothing else is read from it.
    request.extensions = extensions.and_then(|extensions| serde_json::from_str(&extensions).ok()).unwrap_or_default();
    with_query(request, bytes, room)
}
