//! The memory that is set aside for an operation, from before it runs until its answer has been read.

use std::sync::Arc;
use std::time::Duration;

use async_graphql::parser::types::OperationType;
use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::domain::error::{Error, Reason, Result};
use crate::graphql::document::Operation;
use crate::service::{Held, LentRoom, Resource, RunningRoom, Share};

/// A point of a share stands for a point of cost, or for this much memory.
const BYTES_PER_POINT: usize = 256;
/// Of one user's. A query's root fields run statements of their own, and there are few connections.
const ROOT_FIELDS_AT_ONCE: usize = 16;
/// Of one query's. One that has more is measured, which holds it to this.
pub const ROOT_FIELDS_TOGETHER: usize = 8;
const EVENTS_AT_ONCE: usize = 32;
/// What an operation weighs beside its request.
const OWN_WEIGHT: usize = 60;
const ORDINARY_WEIGHT: usize = 5_000;

/// The cost of all the queries that may run at once, and likewise of the mutations.
const COST_AT_ONCE: usize = 1_000_000;
const LARGE_ANSWERS_AT_ONCE: usize = 2;
/// One that has its caller's share, and has waited this long for the node's, is shed.
const PATIENCE: Duration = Duration::from_secs(5);

/// What the node has for all its callers together.
pub struct Capacity {
    /// Apart, so that writes that wait for their turn cannot starve reads.
    queries: Arc<Semaphore>,
    mutations: Arc<Semaphore>,
    large_answers: Arc<Semaphore>,
}

pub struct Room(RunningRoom);

/// The room for an answer that has outgrown the usual.
pub struct LargeRoom {
    share: Held,
    _capacity: Option<OwnedSemaphorePermit>,
}

/// An answer that may be larger is measured as it grows, and past this it is a large answer. A mutation's is less, since
/// many must be able to wait for one batch.
pub fn usual_answer_bytes(kind: OperationType) -> usize {
    if kind == OperationType::Mutation { 900_000 } else { 8_000_000 }
}

/// Whether only running it can tell that it stays within its room.
pub fn needs_measuring(operation: &Operation) -> bool {
    operation.bulk > usual_answer_bytes(operation.kind)
        || (operation.kind == OperationType::Query && operation.root_fields > ROOT_FIELDS_TOGETHER)
}

/// How much of its caller's share it takes: for a subscription, with each event.
pub fn points(operation: &Operation) -> usize {
    let (cost, answer) =
        (operation.cost as usize, operation.bulk.min(usual_answer_bytes(operation.kind)) / BYTES_PER_POINT);
    let roots = operation.root_fields.min(ROOT_FIELDS_TOGETHER) * (Resource::Queries.per_user() / ROOT_FIELDS_AT_ONCE);
    match operation.kind {
        OperationType::Query => cost.max(answer + operation.weight).max(roots),
        OperationType::Mutation => cost.max(answer + operation.weight),
        OperationType::Subscription => answer.max(Resource::Events.per_user() / EVENTS_AT_ONCE),
    }
}

/// While one of its fields waits, it holds its request and the answers of the fields before that one.
fn weight_midway(operation: &Operation) -> usize {
    OWN_WEIGHT + if operation.root_fields > 1 { points(operation) } else { operation.weight }
}

/// For as long as a subscription is open.
pub fn hold_open(operation: &Operation, share: &Arc<Share>) -> Result<Held> {
    share.try_take(Resource::Subscriptions, OWN_WEIGHT + operation.weight).ok_or_else(|| {
        let message = "This user's subscriptions take too much memory. End some, or select less in each.";
        Error::bad_input(message).over_limit(Reason::TooMany, Resource::Subscriptions.per_user())
    })
}

/// Lets a request of ordinary size wait for its room apart, so that a caller's queued writes do not keep their reads from
/// being parsed.
pub fn wait_apart(operation: &Operation, share: &Arc<Share>) -> Option<Held> {
    (operation.weight <= ORDINARY_WEIGHT).then(|| share.try_take(Resource::Waiting, OWN_WEIGHT + operation.weight))?
}

impl Capacity {
    pub fn new() -> Self {
        let of = |permits| Arc::new(Semaphore::new(permits));
        Self { queries: of(COST_AT_ONCE), mutations: of(COST_AT_ONCE), large_answers: of(LARGE_ANSWERS_AT_ONCE) }
    }

    /// The caller's share comes first, so that whoever is over theirs waits without a place in the node's queue.
    pub async fn room_for(&self, operation: &Operation, share: &Arc<Share>) -> Result<Room> {
        let (resource, capacity) = match operation.kind {
            OperationType::Query => (Resource::Queries, &self.queries),
            OperationType::Mutation => (Resource::Mutations, &self.mutations),
            OperationType::Subscription => return Ok(Room::for_event(share, points(operation)).await),
        };
        let share = share.take(resource, points(operation)).await;
        let permit = tokio::time::timeout(PATIENCE, capacity.clone().acquire_many_owned(operation.cost)).await;
        let permit = permit.ok().and_then(Result::ok).ok_or_else(Error::unavailable)?;
        Ok(Room(RunningRoom::new(share, Some(permit), weight_midway(operation))))
    }

    pub async fn large_room(&self, share: &Arc<Share>) -> LargeRoom {
        RunningRoom::note_large_answer();
        let share = share.take(Resource::LargeAnswers, 1).await;
        LargeRoom { share, _capacity: self.large_answers.clone().acquire_owned().await.ok() }
    }
}

/// An answer with what is left of its room.
struct Unread {
    bytes: Vec<u8>,
    _held: (Held, Option<Held>),
}

impl AsRef<[u8]> for Unread {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Room {
    pub async fn for_event(share: &Arc<Share>, points: usize) -> Self {
        Self(RunningRoom::new(share.take(Resource::Events, points).await, None, points))
    }

    pub fn lent(&self) -> LentRoom {
        self.0.lent()
    }

    /// Gives back all but what these bytes take. That follows once they have been sent, or their client has gone.
    pub fn keep_for(self, bytes: Vec<u8>, large: Option<LargeRoom>) -> Bytes {
        let mut share = self.0.into_share();
        share.shrink_to(bytes.len().div_ceil(BYTES_PER_POINT));
        Bytes::from_owner(Unread { bytes, _held: (share, large.map(|large| large.share)) })
    }
}
