//! The one way in for every transport, so that none can skip a limit.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use async_graphql::Request;
use async_graphql::parser::types::OperationType;
use bytes::Bytes;
use futures_util::future::OptionFuture;
use futures_util::{FutureExt, Stream, StreamExt, stream};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::event_flow::EventFlow;
use super::meter::{MAX_ANSWER_BYTES, Meter};
use super::outcome::Outcome;
use super::room::{self, Capacity, Room};
use super::schemas::{Schemas, Way};
use super::sign_in::SignIn;
use crate::domain::error::{Code, Error, Reason, Result};
use crate::domain::people::identity::Caller;
use crate::graphql::Schema;
use crate::graphql::context::Session;
use crate::graphql::document::persisted::PersistedQueries;
use crate::graphql::document::{CACHED_DOCUMENT_BYTES, Documents, Operation};
use crate::graphql::errors::refusal;
use crate::graphql::loaders::{self, Loaders, Readiness};
use crate::service::{Held, Resource, Service, Share};

pub struct Executor {
    capacity: Arc<Capacity>,
    schemas: Schemas,
    documents: Documents,
    persisted: PersistedQueries,
    loaders: Arc<Loaders>,
}

/// An operation that has been given room to run.
pub struct Admitted {
    operation: Operation,
    share: Arc<Share>,
    room: Room,
    /// A subscription's.
    open: Option<Held>,
}

impl Admitted {
    pub fn kind(&self) -> OperationType {
        self.operation.kind
    }
}

/// A transport's way to put an outcome into bytes. It returns what the transport needs to remember of it.
pub trait Encode<T>: FnMut(&Outcome, &mut Vec<u8>) -> serde_json::Result<T> {}
impl<T, F: FnMut(&Outcome, &mut Vec<u8>) -> serde_json::Result<T>> Encode<T> for F {}

/// Its bytes count against their caller's share until they are dropped.
pub type Encoded<T> = serde_json::Result<(T, Bytes)>;

impl Executor {
    pub fn new(service: Arc<Service>) -> Self {
        let schemas = Schemas::default();
        Self {
            capacity: Arc::new(Capacity::new()),
            documents: Documents::new(schemas.get(Way { is_metered: false, is_validated: false }).names()),
            persisted: PersistedQueries::new(),
            schemas,
            loaders: Arc::new(Loaders::new(service)),
        }
    }

    /// `None` stands for the backend.
    pub async fn sign_in(&self, token: Option<&Arc<SignIn>>) -> Result<Caller> {
        OptionFuture::from(token.map(|token| token.check(&self.loaders))).await.unwrap_or(Ok(Caller::Backend))
    }

    /// Anyone may ask, so concurrent checks share one statement too.
    pub async fn check_ready(&self) -> Result<()> {
        self.loaders.here().load_one(Readiness).await.map(drop)
    }

    /// Holds the request to the limits, and waits until there is room to run it. It came in a message of `bytes`, and
    /// `parsing` is the room that it was parsed in.
    pub async fn admit(
        &self,
        mut request: Request,
        bytes: usize,
        parsing: impl Send,
        share: Arc<Share>,
    ) -> Result<Admitted, Outcome> {
        // Not as a rejection, whose status of 400 makes some clients give up persisted queries.
        self.persisted.complete(&mut request).map_err(Outcome::failed)?;
        let long = (request.query.len() > CACHED_DOCUMENT_BYTES).then(|| share.take(Resource::LongDocuments, 1));
        let parsing = (parsing, OptionFuture::from(long).await);
        share.wait_turn().await;
        let operation = self.documents.prepare(request, bytes).map_err(|error| Outcome::rejected(vec![error]))?;
        let open = (operation.kind == OperationType::Subscription).then(|| room::hold_open(&operation, &share));
        let open = open.transpose().map_err(|error| Outcome::rejected(vec![refusal(error)]))?;
        let _waiting_in = room::wait_apart(&operation, &share).ok_or(parsing);
        let room = self.capacity.room_for(&operation, &share).await.map_err(Outcome::failed)?;
        Ok(Admitted { operation, share, room, open })
    }

    /// The schema to run it on, and the meter that goes with that.
    fn fit_out(&self, operation: &mut Operation, share: &Arc<Share>) -> (&Schema, Option<Arc<Meter>>) {
        let way = Way { is_metered: room::needs_measuring(operation), is_validated: operation.unvalidated.is_none() };
        let schema = self.schemas.get(way);
        if !way.is_metered {
            return (schema, None);
        }
        let meter = Arc::new(Meter::new(operation, share.clone(), self.capacity.clone()));
        operation.request.data.insert(meter.clone());
        (schema, Some(meter))
    }

    /// Signs the caller in as [`Self::sign_in`] does. A refusal is raised by the guard of each field that needs a caller.
    pub async fn execute<T>(
        &self,
        admitted: Admitted,
        token: Result<Option<&Arc<SignIn>>>,
        encode: impl Encode<T>,
    ) -> Encoded<T> {
        let (caller, unchecked) = match token {
            Ok(Some(token)) if admitted.operation.is_lone_send && token.passed_last_time() => {
                (Ok(Caller::User(token.profile.id.clone())), Some(token.clone()))
            }
            Ok(token) => (self.sign_in(token).await, None),
            Err(refusal) => (Err(refusal), None),
        };
        let (Admitted { mut operation, share, room, .. }, started) = (admitted, Instant::now());
        let (schema, meter) = self.fit_out(&mut operation, &share);
        let mut session = Session::new(self.loaders.clone(), caller, meter.clone(), None);
        session.unchecked = unchecked;
        let request = operation.request.data(session);
        let run = watched(schema.execute(request), meter.as_deref(), operation.kind);
        let run = room.lent().to(share.rationing_reads(loaders::batching(run))).await;
        let outcome = Outcome::of_run(run, operation.kind, started);
        if let Some(form) = operation.unvalidated.filter(|_| outcome.has_data()) {
            self.documents.validated.note_passed(form);
        }
        encoded(outcome, Some(room), meter.as_deref(), encode)
    }

    /// Runs in a task of its own, so that a client who stops reading holds no lock or connection.
    pub fn stream<T, F, E>(
        &self,
        admitted: Admitted,
        caller: F,
        mut encode: E,
    ) -> impl Stream<Item = Encoded<T>> + Send + use<T, F, E>
    where
        T: Send + 'static,
        F: Future<Output = Result<Caller>> + Send + 'static,
        E: Encode<T> + Send + 'static,
    {
        let Admitted { mut operation, share, room, open } = admitted;
        let (schema, meter) = self.fit_out(&mut operation, &share);
        let lent = room.lent();
        let flow = Arc::new(EventFlow::new(share.clone(), room::points(&operation), room));
        let (schema, loaders, caller) = (schema.clone(), self.loaders.clone(), Box::pin(caller));
        let (kind, request) = (operation.kind, Box::new(operation.request));
        let mut unvalidated = operation.unvalidated.map(|form| (form, self.documents.validated.clone()));
        let (sender, mut receiver) = mpsc::channel(1);
        let run = async move {
            let (_open, started) = (open, Instant::now());
            let session = Session::new(loaders, caller.await, meter.clone(), Some(flow.clone()));
            let mut responses = schema.execute_stream(request.data(session));
            while let Some(run) = watched(responses.next(), meter.as_deref(), kind).await.transpose() {
                let (is_last, room) = (run.is_err(), flow.take_room());
                if is_last {
                    responses = stream::empty().boxed();
                }
                let outcome = Outcome::of_run(run, kind, started);
                if let Some((form, validated)) = unvalidated.take_if(|_| outcome.has_data()) {
                    validated.note_passed(form);
                }
                if outcome.is_unavailable() && flow.repeat() {
                    meter.as_deref().map(Meter::finish);
                } else if sender.send(encoded(outcome, room, meter.as_deref(), &mut encode)).await.is_err() {
                    break;
                }
            }
        };
        let task = AbortOnDropHandle::new(tokio::spawn(
            lent.to(share.rationing_reads(loaders::batching(run))).in_current_span(),
        ));
        stream::poll_fn(move |context| {
            let _running = &task;
            receiver.poll_recv(context)
        })
    }
}

/// Fails if `work` panics, or makes too large an answer. It must not be gone on with then.
async fn watched<T>(work: impl Future<Output = T>, meter: Option<&Meter>, kind: OperationType) -> Result<T> {
    let work = AssertUnwindSafe(work).catch_unwind();
    let done = match meter {
        Some(meter) => Box::pin(meter.run(work)).await.ok_or_else(|| too_large(kind))?,
        None => work.await,
    };
    done.map_err(|_| Error::internal())
}

fn too_large(kind: OperationType) -> Error {
    let error = match kind {
        // No other code leaves open whether anything was stored.
        OperationType::Mutation => {
            Error::new(Code::Internal, "The answer is too large, and some writes were stored. Retry with fewer fields.")
        }
        _ => Error::bad_input("The answer is too large. Ask for smaller pages or fewer fields."),
    };
    error.over_limit(Reason::TooMany, MAX_ANSWER_BYTES)
}

fn encoded<T>(outcome: Outcome, room: Option<Room>, meter: Option<&Meter>, mut encode: impl Encode<T>) -> Encoded<T> {
    let (size, large) = meter.map(Meter::finish).unwrap_or_default();
    let is_large = large.is_some() && outcome.has_data();
    let mut bytes = Vec::with_capacity(if is_large { size } else { 256 });
    let write = || (encode(&outcome, &mut bytes), drop(outcome)).0;
    let noted = if is_large { tokio::task::block_in_place(write) } else { write() }?;
    match room {
        Some(room) => Ok((noted, room.keep_for(bytes, large.filter(|_| is_large)))),
        None => Ok((noted, bytes.into())),
    }
}
