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
use async_graphql_axum::GraphQLProtocol;
use axum::body::{Body, Bytes};
use axum::extract::FromRequestParts;
use axum::http::header::SEC_WEBSOCKET_PROTOCOL;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Request};
use axum::response::{IntoResponse, Response};
use futures_util::future::{BoxFuture, FutureExt, OptionFuture};
use futures_util::stream::{self, AbortHandle, Abortable, BoxStream, SelectAll, StreamExt};
use serde::Serialize;
use tokio::time::{Instant, Sleep, sleep};
use tokio_tungstenite::tungstenite::handshake::server::create_response;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::App;
use super::body::Reserved;
use super::credentials::{Credential, Presented};
use super::frames::Frames;
use super::socket::{Close, GONE, SILENCE, Socket, TRY_LATER};
use crate::domain::error::{Code, Error, Result};
use crate::graphql::{Admitted, Encoded, Outcome, refusal};
use crate::service::{Held, Party, Resource, Share};

const PROTOCOL: &str = "graphql-transport-ws";
const MAX_SUBSCRIPTIONS: usize = 100;
/// With this many queries and mutations running, further frames wait.
const MAX_CALLS: usize = 100;
const ID_BYTES_PER_WEIGHT: usize = 100;
const INIT_TIMEOUT: Duration = Duration::from_secs(5);
const PING_EVERY: Duration = Duration::from_secs(12);

const STOPPING: Close = (1001, "The server is stopping");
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
    let (protocol, presented) = (GraphQLProtocol::from_request_parts(&mut request, &()).await, app.presented(&request));
    let offers = request.headers.get_all(SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|line| line.to_str().ok());
    let is_offered = offers.flat_map(|line| line.split(',')).any(|offer| offer.trim() == PROTOCOL);
    let mut request = Request::from_parts(request, ());
    let (Ok(_), Ok(mut response)) = (protocol, create_response(&request)) else {
        return Error::bad_input("Open a WebSocket with the subprotocol `graphql-transport-ws`.").into_response();
    };
    response.headers_mut().extend(is_offered.then(|| (SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(PROTOCOL))));
    let (upgrade, connections) = (hyper::upgrade::on(&mut request), app.connections.clone());
    let converse = async move {
        let Ok(io) = upgrade.await else { return };
        let share = app.service.share_of(&Party::Strangers);
        let socket = Socket::new(Frames::new(io, app.clone(), share.clone())).await;
        let mut connection = Connection::new(app, socket, share, presented);
        let Err(close) = if is_offered { connection.run().await } else { Err(WRONG_PROTOCOL) };
        // Its operations end now, and not after the goodbye.
        let socket = { connection }.socket;
        Box::pin(socket.close(close)).await;
    };
    connections.spawn(converse.in_current_span());
    response.map(|()| Body::empty())
}

/// An operation's id with one of its results, or with `None` at its end. An error is the last of them.
type Results = Abortable<BoxStream<'static, (Arc<str>, Option<Encoded<Sent>>)>>;

#[derive(PartialEq, Eq)]
enum Sent {
    Next,
    Error,
}

/// A message that has been parsed. An operation in it has been given room to run, or refused.
enum Received {
    Start(Arc<str>, Held, Box<Result<Admitted, Outcome>>),
    /// With the `Authorization` in it.
    Init(Option<String>),
    Stop(String),
    Ping,
    Pong,
}

/// `share` is `None` before `connection_init`, which must not wait behind other strangers.
async fn read(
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
fn encoder(id: Arc<str>) -> impl FnMut(&Outcome, &mut Vec<u8>) -> serde_json::Result<Sent> {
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
        serde_json::to_writer(bytes, &message).map(|()| sent)
    }
}

struct Running {
    handle: AbortHandle,
    subscription: bool,
}

struct Connection {
    app: Arc<App>,
    socket: Socket,
    share: Arc<Share>,
    /// By the upgrade request.
    presented: Presented,
    /// `None` until `connection_init`. An error for a caller with no credential, who may still introspect.
    credential: Option<Result<Credential>>,
    revoked: BoxFuture<'static, ()>,
    /// The message that is waiting for room. No other is read meanwhile, but results go out, since that makes room.
    /// It has a task of its own, so that a write that stalls cannot leave it standing in the way of its user's other tabs.
    reading: Option<AbortOnDropHandle<Result<Received, Close>>>,
    operations: HashMap<Arc<str>, Running>,
    results: SelectAll<Results>,
    timer: Pin<Box<Sleep>>,
    last_heard: Instant,
}

impl Connection {
    fn new(app: Arc<App>, socket: Socket, share: Arc<Share>, presented: Presented) -> Self {
        Self {
            app,
            socket,
            share,
            presented,
            credential: None,
            revoked: std::future::pending().boxed(),
            reading: None,
            operations: HashMap::new(),
            results: SelectAll::new(),
            timer: Box::pin(sleep(INIT_TIMEOUT)),
            last_heard: Instant::now(),
        }
    }

    async fn run(&mut self) -> Result<std::convert::Infallible, Close> {
        loop {
            let has_room =
                self.operations.len() < MAX_CALLS || self.operations.len() - self.subscription_count() < MAX_CALLS;
            tokio::select! {
                () = &mut self.revoked => return Err(FORBIDDEN),
                () = self.app.stopping.cancelled() => break,
                () = &mut self.timer => self.ping().await?,
                message = self.socket.receive(), if has_room && self.reading.is_none() => {
                    Box::pin(self.begin_reading(message?)).await?;
                }
                Some(received) = OptionFuture::from(self.reading.as_mut()) => Box::pin(self.act_on(received.map_err(|_| TRY_LATER)??)).await?,
                Some((id, outcome)) = self.results.next() => self.forward(&id, outcome).await?,
            }
        }
        self.reading = None;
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
        self.send_text(serde_json::to_vec(&message).map_err(|_| TRY_LATER)?.into()).await
    }

    async fn send_text(&mut self, text: Bytes) -> Result<(), Close> {
        tokio::select! {
            biased;
            () = &mut self.revoked => Err(FORBIDDEN),
            sent = self.socket.send_text(text) => sent,
        }
    }

    /// In both forms: a browser answers a frame even while its scripts sleep, and a script can see only a message.
    async fn ping(&mut self) -> Result<(), Close> {
        if self.credential.is_none() {
            return Err(NO_INIT);
        }
        if self.last_heard.elapsed() > SILENCE && self.reading.is_none() {
            return Err((1001, "No answer to pings"));
        }
        self.timer.as_mut().reset(Instant::now() + PING_EVERY);
        self.socket.ping().await?;
        self.send(ServerMessage::Ping).await
    }

    async fn begin_reading(&mut self, message: Option<Bytes>) -> Result<(), Close> {
        self.last_heard = Instant::now();
        if let Some(bytes) = message {
            let (room, share) = (self.socket.settle().await?, self.credential.as_ref().map(|_| self.share.clone()));
            self.reading = Some(AbortOnDropHandle::new(tokio::spawn(
                read(self.app.clone(), share, bytes, room).in_current_span(),
            )));
        }
        Ok(())
    }

    async fn act_on(&mut self, received: Received) -> Result<(), Close> {
        (self.reading, self.last_heard) = (None, Instant::now());
        match received {
            Received::Init(authorization) => self.init(authorization).await,
            Received::Start(id, held, operation) => self.start(id, held, *operation).await,
            Received::Stop(id) => {
                self.stop(&id);
                Ok(())
            }
            Received::Ping => self.send(ServerMessage::Pong).await,
            Received::Pong => Ok(()),
        }
    }

    async fn init(&mut self, authorization: Option<String>) -> Result<(), Close> {
        if self.credential.is_some() {
            return Err(SECOND_INIT);
        }
        let upgrade = std::mem::replace(&mut self.presented, Presented::Nothing);
        let presented = authorization.map_or(upgrade, Presented::Authorization);
        let credential = self.app.verify(&presented).await;
        (self.revoked, self.share) = (self.app.revoked(&credential).boxed(), self.app.share_of(&credential));
        self.socket.charge_to(self.share.clone())?;
        match self.app.admit(&credential).await {
            Err(error) if error.code != Code::Unauthenticated => return Err(TRY_LATER),
            Err(_) if !matches!(presented, Presented::Nothing) => return Err(FORBIDDEN),
            _ => self.credential = Some(credential),
        }
        self.timer.as_mut().reset(Instant::now() + PING_EVERY);
        self.send(ServerMessage::ConnectionAck).await
    }

    async fn start(&mut self, id: Arc<str>, held: Held, operation: Result<Admitted, Outcome>) -> Result<(), Close> {
        let (app, credential) = (self.app.clone(), self.credential.clone().ok_or(UNAUTHORIZED)?);
        if self.operations.contains_key(&id) {
            return Err(DUPLICATE_ID);
        }
        let is_subscription = |operation: &Admitted| operation.kind() == OperationType::Subscription;
        let admitted = match operation {
            Ok(operation) if is_subscription(&operation) && self.subscription_count() >= MAX_SUBSCRIPTIONS => {
                Err(vec![refusal(Error::too_many("subscriptions", MAX_SUBSCRIPTIONS))])
            }
            Ok(operation) => Ok(operation),
            Err(Outcome::Executed(shed)) => Err(shed.errors),
            Err(Outcome::Rejected { errors }) => Err(errors),
        };
        let operation = match admitted {
            Ok(operation) => operation,
            Err(errors) => return self.send(ServerMessage::Error { id: &id, payload: &errors }).await,
        };
        let subscription = is_subscription(&operation);
        let outcomes =
            self.app.executor.stream(operation, async move { app.admit(&credential).await }, encoder(id.clone()));
        let own_id = id.clone();
        let results = outcomes.map(Some).chain(stream::iter([None])).map(move |outcome| {
            let _until_its_end = &held;
            (own_id.clone(), outcome)
        });
        let (results, handle) = stream::abortable(results.boxed());
        self.results.push(results);
        self.operations.insert(id, Running { handle, subscription });
        Ok(())
    }

    fn stop(&mut self, id: &str) {
        if let Some(running) = self.operations.remove(id) {
            running.handle.abort();
        }
    }

    async fn forward(&mut self, id: &str, outcome: Option<Encoded<Sent>>) -> Result<(), Close> {
        let Some((sent, text)) = outcome.transpose().map_err(|_| TRY_LATER)? else {
            self.stop(id);
            return self.send(ServerMessage::Complete { id }).await;
        };
        if sent == Sent::Error {
            self.stop(id);
        }
        self.send_text(text).await
    }
}
