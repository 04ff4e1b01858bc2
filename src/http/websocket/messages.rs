//! The messages of `graphql-transport-ws`: reading a client's within their share, and writing the server's.

use std::sync::Arc;

use async_graphql::http::ClientMessage;
use axum::body::Bytes;
use futures_util::future::OptionFuture;
use serde::Serialize;

use super::socket::{Close, GONE, TRY_LATER};
use crate::graphql::{Admitted, Outcome, write_json};
use crate::http::App;
use crate::http::body::Reserved;
use crate::service::{Held, Party, Resource, Share};

const ID_BYTES_PER_WEIGHT: usize = 100;

const INVALID: Close = (4400, "Invalid message");
pub const UNAUTHORIZED: Close = (4401, "Unauthorized");

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage<'a> {
    ConnectionAck,
    Ping,
    Pong,
    Next { id: &'a str, payload: &'a async_graphql::Response },
    Error { id: &'a str, payload: &'a [async_graphql::ServerError] },
    Complete { id: &'a str },
}

#[derive(PartialEq, Eq)]
pub enum Sent {
    Next,
    Error,
}

/// A message that has been parsed. An operation in it has been given room to run, or refused.
pub enum Received {
    Start(Arc<str>, Held, Box<Result<Admitted, Outcome>>),
    /// With the `Authorization` in it.
    Init(Option<String>),
    Stop(String),
    Ping,
    Pong,
}

/// `share` is `None` before `connection_init`, which must not wait behind other strangers.
pub async fn read(
    app: Arc<App>,
    share: Option<Arc<Share>>,
    bytes: Bytes,
    arrived_in: Option<Reserved>,
) -> Result<Received, Close> {
    let (length, strangers) = (bytes.len(), arrived_in.as_ref().map(|_| app.service.share_of(&Party::Strangers)));
    let room =
        OptionFuture::from(share.as_ref().or(strangers.as_ref()).map(|share| app.bodies.to_parse(share, length)));
    let room = room.await.transpose().map_err(|_| TRY_LATER)?;
    let message = ClientMessage::from_bytes(bytes).map_err(|_| INVALID)?;
    drop(arrived_in);
    Ok(match message {
        ClientMessage::Start { id, payload } => {
            let share = share.ok_or(UNAUTHORIZED)?;
            // An id can be as long as a message, and every answer repeats it, refusals too.
            let held = share.try_take(Resource::Subscriptions, id.len() / ID_BYTES_PER_WEIGHT).ok_or(TRY_LATER)?;
            Received::Start(id.into(), held, app.executor.admit(payload, length, room, share).await.into())
        }
        ClientMessage::ConnectionInit { payload } => {
            let mut entries = payload.iter().filter_map(serde_json::Value::as_object).flatten();
            let given = entries.find(|(name, _)| name.eq_ignore_ascii_case("authorization"));
            Received::Init(
                given.and_then(|(_, value)| value.as_str()).filter(|value| !value.is_empty()).map(Into::into),
            )
        }
        ClientMessage::Stop { id } => Received::Stop(id),
        ClientMessage::Ping { .. } => Received::Ping,
        ClientMessage::Pong { .. } => Received::Pong,
        ClientMessage::ConnectionTerminate => return Err(GONE),
    })
}

/// Writes each result of one operation as a message.
pub fn encoder(id: Arc<str>) -> impl FnMut(&Outcome, &mut Vec<u8>) -> serde_json::Result<Sent> {
    let mut is_first = true;
    move |outcome, bytes| {
        let (id, is_first) = (&*id, std::mem::take(&mut is_first));
        let (message, sent) = match outcome {
            Outcome::Rejected { errors } => (ServerMessage::Error { id, payload: errors }, Sent::Error),
            // A subscription that its guard refused never started.
            Outcome::Executed(response) if is_first && !outcome.has_data() => {
                (ServerMessage::Error { id, payload: &response.errors }, Sent::Error)
            }
            Outcome::Executed(response) => (ServerMessage::Next { id, payload: response }, Sent::Next),
        };
        write_json(bytes, &message).map(|()| sent)
    }
}
