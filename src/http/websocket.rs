//! The `graphql-transport-ws` protocol.
//!
//! It takes async-graphql's handshake and message types, but not its loop, which has no timeouts, expiry or cap on
//! subscriptions, accepts a duplicate id, and closes with other codes than the protocol's.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use async_graphql::http::ClientMessage;
use async_graphql::parser::types::OperationType;
use async_graphql::{Request, Value};
use async_graphql_axum::GraphQLProtocol;
use axum::extract::FromRequestParts;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::future::{BoxFuture, FutureExt};
use futures_util::stream::{self, AbortHandle, Abortable, BoxStream, SelectAll, StreamExt};
use serde::Serialize;
use tokio::time::{Instant, Sleep, sleep, timeout};
use tracing::Instrument;

use super::credentials::{Credential, Presented};
use super::{App, MAX_REQUEST_BYTES};
use crate::domain::error::{Code, Error, Result};
use crate::graphql::{Outcome, refusal};

const PROTOCOL: &str = "graphql-transport-ws";
const MAX_SUBSCRIPTIONS: usize = 100;
/// With this many queries and mutations running, further frames wait.
const MAX_CALLS: usize = 100;
const INIT_TIMEOUT: Duration = Duration::from_secs(5);
const PING_EVERY: Duration = Duration::from_secs(12);
/// A client that says nothing, not even a pong, or takes nothing for this long is gone.
const SILENCE: Duration = Duration::from_secs(40);
/// The stock buffers would make an idle socket cost 145 KiB.
const READ_BUFFER_BYTES: usize = 1024;

/// A close code, and its reason.
type Close = (u16, &'static str);

const GONE: Close = (1000, "");
const STOPPING: Close = (1001, "The server is stopping");
const UNREADABLE: Close = (1009, "The frame is broken or over 1 MiB");
const TRY_LATER: Close = (1013, "Try again later");
const INVALID: Close = (4400, "Invalid message");
const UNAUTHORIZED: Close = (4401, "Unauthorized");
const FORBIDDEN: Close = (4403, "Forbidden");
const WRONG_PROTOCOL: Close = (4406, "Subprotocol not acceptable");
const NO_INIT: Close = (4408, "Connection initialisation timeout");
const DUPLICATE_ID: Close = (4409, "Subscriber already exists");
const SECOND_INIT: Close = (4429, "Too many initialisation requests");

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ServerMessage<'a> {
    ConnectionAck,
    Ping,
    Pong,
    Next { id: &'a str, payload: &'a async_graphql::Response },
    Error { id: &'a str, payload: &'a [async_graphql::ServerError] },
    Complete { id: &'a str },
}

pub async fn upgrade(app: Arc<App>, mut request: Parts) -> Response {
    let protocol = GraphQLProtocol::from_request_parts(&mut request, &()).await;
    let (Ok(_), Ok(upgrade)) = (protocol, WebSocketUpgrade::from_request_parts(&mut request, &()).await) else {
        return Error::bad_input("Open a WebSocket with the subprotocol `graphql-transport-ws`.").into_response();
    };
    let (presented, span) = (app.presented(&request), tracing::Span::current());
    upgrade
        .protocols([PROTOCOL])
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_frame_size(MAX_REQUEST_BYTES)
        .max_message_size(MAX_REQUEST_BYTES)
        .on_upgrade(move |socket| app.connections.clone().track_future(serve(app, socket, presented).instrument(span)))
}

async fn serve(app: Arc<App>, socket: WebSocket, presented: Presented) {
    let mut connection = Connection {
        app,
        socket,
        presented,
        credential: None,
        revoked: std::future::pending().boxed(),
        operations: HashMap::new(),
        results: SelectAll::new(),
        timer: Box::pin(sleep(INIT_TIMEOUT)),
        last_heard: Instant::now(),
    };
    let Err((code, reason)) = connection.run().await;
    let Connection { mut socket, .. } = connection;
    let goodbye = async {
        socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await.ok();
        // Dropping a socket with unread bytes resets it, and the client would never see the code.
        while let Some(Ok(_)) = socket.recv().await {}
    };
    timeout(Duration::from_secs(1), goodbye).await.ok();
}

/// An operation's id with one of its results, or with `None` at its end.
type Results = Abortable<BoxStream<'static, (Arc<str>, Option<Outcome>)>>;

struct Running {
    handle: AbortHandle,
    subscription: bool,
    has_result: bool,
}

struct Connection {
    app: Arc<App>,
    socket: WebSocket,
    /// By the upgrade request.
    presented: Presented,
    /// `None` until `connection_init`. An error for a caller with no credential, who may still introspect.
    credential: Option<Result<Credential>>,
    revoked: BoxFuture<'static, ()>,
    operations: HashMap<Arc<str>, Running>,
    results: SelectAll<Results>,
    timer: Pin<Box<Sleep>>,
    last_heard: Instant,
}

impl Connection {
    async fn run(&mut self) -> Result<std::convert::Infallible, Close> {
        if self.socket.protocol().is_none() {
            return Err(WRONG_PROTOCOL);
        }
        loop {
            let has_room =
                self.operations.len() < MAX_CALLS || self.operations.len() - self.subscription_count() < MAX_CALLS;
            tokio::select! {
                () = &mut self.revoked => return Err(FORBIDDEN),
                () = self.app.stopping.cancelled() => break,
                () = &mut self.timer => self.ping().await?,
                frame = self.socket.recv(), if has_room => {
                    Box::pin(self.receive(frame.ok_or(GONE)?.map_err(|_| UNREADABLE)?)).await?;
                }
                Some((id, outcome)) = self.results.next() => self.forward(&id, outcome).await?,
            }
        }
        // The calls under way get their answers.
        self.operations.values().filter(|running| running.subscription).for_each(|running| running.handle.abort());
        while let Some((id, outcome)) = self.results.next().await {
            self.forward(&id, outcome).await?;
        }
        Err(STOPPING)
    }

    fn subscription_count(&self) -> usize {
        self.operations.values().filter(|running| running.subscription).count()
    }

    async fn send(&mut self, message: ServerMessage<'_>) -> Result<(), Close> {
        self.send_frame(Message::text(serde_json::to_string(&message).map_err(|_| TRY_LATER)?)).await
    }

    async fn send_frame(&mut self, frame: Message) -> Result<(), Close> {
        tokio::select! {
            biased;
            () = &mut self.revoked => Err(FORBIDDEN),
            sent = timeout(SILENCE, self.socket.send(frame)) => sent.map_err(|_| GONE)?.map_err(|_| GONE),
        }
    }

    /// In both forms: a browser answers a frame even while its scripts sleep, and a script can see only a message.
    async fn ping(&mut self) -> Result<(), Close> {
        if self.credential.is_none() {
            return Err(NO_INIT);
        }
        if self.last_heard.elapsed() > SILENCE {
            return Err((1001, "No answer to pings"));
        }
        self.timer.as_mut().reset(Instant::now() + PING_EVERY);
        self.send_frame(Message::Ping(Default::default())).await?;
        self.send(ServerMessage::Ping).await
    }

    async fn receive(&mut self, frame: Message) -> Result<(), Close> {
        self.last_heard = Instant::now();
        let bytes = match frame {
            Message::Close(_) => return Err(GONE),
            Message::Ping(_) | Message::Pong(_) => return Ok(()),
            data => data.into_data(),
        };
        match ClientMessage::from_bytes(bytes).map_err(|_| INVALID)? {
            ClientMessage::ConnectionInit { payload } => self.init(payload).await,
            ClientMessage::Start { id, payload } => self.start(id.into(), payload).await,
            ClientMessage::Stop { id } => {
                self.stop(&id);
                Ok(())
            }
            ClientMessage::Ping { .. } => self.send(ServerMessage::Pong).await,
            ClientMessage::Pong { .. } => Ok(()),
            ClientMessage::ConnectionTerminate => Err(GONE),
        }
    }

    async fn init(&mut self, payload: Option<serde_json::Value>) -> Result<(), Close> {
        if self.credential.is_some() {
            return Err(SECOND_INIT);
        }
        let mut entries = payload.iter().filter_map(serde_json::Value::as_object).flatten();
        let given =
            entries.find(|(name, _)| name.eq_ignore_ascii_case("authorization")).and_then(|(_, value)| value.as_str());
        let upgrade = std::mem::replace(&mut self.presented, Presented::Nothing);
        let presented =
            given.filter(|value| !value.is_empty()).map_or(upgrade, |value| Presented::Authorization(value.into()));
        let credential = self.app.verify(&presented).await;
        self.revoked = self.app.revoked(&credential).boxed();
        match self.app.admit(&credential).await {
            Err(error) if error.code != Code::Unauthenticated => return Err(TRY_LATER),
            Err(_) if !matches!(presented, Presented::Nothing) => return Err(FORBIDDEN),
            _ => self.credential = Some(credential),
        }
        self.timer.as_mut().reset(Instant::now() + PING_EVERY);
        self.send(ServerMessage::ConnectionAck).await
    }

    async fn start(&mut self, id: Arc<str>, request: Request) -> Result<(), Close> {
        let (app, credential) = (self.app.clone(), self.credential.clone().ok_or(UNAUTHORIZED)?);
        if self.operations.contains_key(&id) {
            return Err(DUPLICATE_ID);
        }
        let prepared = tokio::select! {
            () = &mut self.revoked => return Err(FORBIDDEN),
            prepared = app.executor.prepare(request) => prepared,
        };
        let operation = match prepared {
            Ok(operation) => operation,
            Err(Outcome::Executed(shed)) => {
                return self.forward(&id, Some(Outcome::Rejected { errors: shed.errors })).await;
            }
            Err(rejected) => return self.forward(&id, Some(rejected)).await,
        };
        let subscription = operation.kind == OperationType::Subscription;
        if subscription && self.subscription_count() >= MAX_SUBSCRIPTIONS {
            let errors = vec![refusal(Error::too_many("subscriptions", MAX_SUBSCRIPTIONS))];
            return self.forward(&id, Some(Outcome::rejected(errors))).await;
        }
        let outcomes = self.app.executor.stream(operation, async move { app.admit(&credential).await });
        let own_id = id.clone();
        let results = outcomes.map(Some).chain(stream::iter([None])).map(move |outcome| (own_id.clone(), outcome));
        let (results, handle) = stream::abortable(results.boxed());
        self.results.push(results);
        self.operations.insert(id, Running { handle, subscription, has_result: false });
        Ok(())
    }

    fn stop(&mut self, id: &str) {
        if let Some(running) = self.operations.remove(id) {
            running.handle.abort();
        }
    }

    async fn forward(&mut self, id: &str, outcome: Option<Outcome>) -> Result<(), Close> {
        let first =
            self.operations.get_mut(id).is_some_and(|running| !std::mem::replace(&mut running.has_result, true));
        let message = match &outcome {
            Some(Outcome::Rejected { errors }) => ServerMessage::Error { id, payload: errors },
            // A subscription that its guard refused never started.
            Some(Outcome::Executed(response)) if first && response.data == Value::Null => {
                ServerMessage::Error { id, payload: &response.errors }
            }
            Some(Outcome::Executed(response)) => ServerMessage::Next { id, payload: response },
            None => ServerMessage::Complete { id },
        };
        if !matches!(message, ServerMessage::Next { .. }) {
            self.stop(id);
        }
        self.send(message).await
    }
}
