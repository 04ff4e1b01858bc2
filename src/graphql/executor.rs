//! The one way in for every transport, so that none can skip a limit.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_graphql::parser::types::OperationType;
use async_graphql::{Request, Response, ServerError, Value};
use futures_util::{FutureExt, Stream, StreamExt, stream};
use serde::Serialize;
use tokio::sync::{Semaphore, mpsc};
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::context::Session;
use super::document::persisted::PersistedQueries;
use super::document::{Documents, Operation};
use super::errors::{coded, refusal};
use super::loaders::{self, Loaders};
use super::{Schema, schema};
use crate::domain::error::{Code, Error, Result};
use crate::domain::people::identity::Caller;
use crate::domain::people::user::Profile;
use crate::metrics::METRICS;
use crate::service::Service;

/// A document can be wrong in thousands of places, and the first few say enough.
const MAX_DOCUMENT_ERRORS: usize = 20;

/// The cost of all the queries that may run at once, and likewise of the mutations, which bounds the memory that they take.
const COST_AT_ONCE: usize = 1_000_000;
/// One that has waited this long for its share is shed.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Executor {
    /// Apart, so that writes that wait for the lock cannot starve reads.
    query_capacity: Arc<Semaphore>,
    mutation_capacity: Arc<Semaphore>,
    schema: Schema,
    documents: Documents,
    persisted: PersistedQueries,
    loaders: Arc<Loaders>,
}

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

    fn of_run(run: std::thread::Result<Response>, kind: OperationType, started: Instant) -> Self {
        let outcome = run.map_or_else(|_| Self::failed(Error::internal()), Self::of);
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

impl Executor {
    pub fn new(service: Arc<Service>) -> Self {
        let schema = schema();
        Self {
            query_capacity: Arc::new(Semaphore::new(COST_AT_ONCE)),
            mutation_capacity: Arc::new(Semaphore::new(COST_AT_ONCE)),
            documents: Documents::new(schema.names()),
            persisted: PersistedQueries::new(),
            schema,
            loaders: Arc::new(Loaders::new(service)),
        }
    }

    /// Checks that a token's user is active now. The look-ups of concurrent requests share one statement.
    pub async fn sign_in(&self, profile: &Profile) -> Result<Caller> {
        let stored = self.loaders.here().load_one(profile.id.clone()).await?;
        self.loaders.service.sign_in(profile, stored.as_deref()).await?;
        Ok(Caller::User(profile.id.clone()))
    }

    /// Holds the request to the limits, and waits until there is room to run it.
    pub async fn prepare(&self, mut request: Request) -> Result<Operation, Outcome> {
        // Not as a rejection, whose status of 400 makes some clients give up persisted queries.
        self.persisted.complete(&mut request).map_err(Outcome::failed)?;
        let mut operation = self.documents.prepare(request).map_err(|error| Outcome::rejected(vec![error]))?;
        let capacity = match operation.kind {
            OperationType::Query => self.query_capacity.clone(),
            OperationType::Mutation => self.mutation_capacity.clone(),
            OperationType::Subscription => return Ok(operation),
        };
        let share = tokio::time::timeout(PATIENCE, capacity.acquire_many_owned(operation.cost)).await;
        operation.share = Some(share.ok().and_then(Result::ok).ok_or_else(|| Outcome::failed(Error::unavailable()))?);
        Ok(operation)
    }

    /// A `caller` that is an error is raised by the guard of each field that needs one.
    pub async fn execute(&self, operation: Operation, caller: Result<Caller>) -> Outcome {
        let (request, started) = (operation.request.data(Session::new(self.loaders.clone(), caller)), Instant::now());
        let run = AssertUnwindSafe(loaders::batching(self.schema.execute(request)));
        Outcome::of_run(run.catch_unwind().await, operation.kind, started)
    }

    /// Runs in a task of its own, so that a client who stops reading holds no lock or connection.
    pub fn stream<F>(&self, operation: Operation, caller: F) -> impl Stream<Item = Outcome> + Send + use<F>
    where
        F: Future<Output = Result<Caller>> + Send + 'static,
    {
        let (schema, loaders) = (self.schema.clone(), self.loaders.clone());
        let (sender, mut receiver) = mpsc::channel(1);
        let task = AbortOnDropHandle::new(tokio::spawn(
            loaders::batching(async move {
                let (mut share, started) = (operation.share, Instant::now());
                let session = Session::new(loaders, Box::pin(caller).await);
                let redelivery = session.redelivery.clone();
                let request = operation.request.data(session);
                let mut responses = AssertUnwindSafe(schema.execute_stream(request)).catch_unwind();
                while let Some(response) = responses.next().await {
                    let outcome = Outcome::of_run(response, operation.kind, started);
                    // Before waiting for the client, which may not be reading.
                    share.take();
                    if outcome.is_unavailable() && redelivery.is_possible() {
                        redelivery.request();
                    } else if sender.send(outcome).await.is_err() {
                        break;
                    }
                }
            })
            .in_current_span(),
        ));
        stream::poll_fn(move |context| {
            let _running = &task;
            receiver.poll_recv(context)
        })
    }
}
