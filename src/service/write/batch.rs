//! The frequent writes, run many to a transaction.
//!
//! Statements are the cost of a write, so a batch loads the union of its commands' scopes, runs their pure decisions in
//! order over that, and saves with one statement per table. There is no timer: a batch is whatever came during the one
//! before.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::writer::{MAX_QUEUE_WAIT, Write, Writer};
use crate::domain::error::{Code, Error, Result};
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;
use crate::metrics::METRICS;

const QUEUE: usize = 1_024;
const BATCH: usize = 256;

pub struct Batcher(mpsc::Sender<Command>);

struct Command {
    scope: Scope,
    decision: Box<dyn Decision>,
    queued_at: Instant,
}

/// A decision and its waiting caller, whatever the type of its answer. Dropping it answers UNAVAILABLE.
trait Decision: Send {
    /// Keeps the answer back, since it is not true until the commit.
    fn decide(&mut self, scope: &Scope, set: &mut WorkingSet);
    fn answer(self: Box<Self>, commit: Result<()>);
}

struct Waiting<T, F> {
    decide: F,
    outcome: Option<Result<T>>,
    caller: oneshot::Sender<Result<T>>,
}

impl<T: Send, F: Fn(&mut WorkingSet) -> Result<T> + Send> Decision for Waiting<T, F> {
    fn decide(&mut self, scope: &Scope, set: &mut WorkingSet) {
        self.outcome = Some(scope.require_active_callers(&set.people).and_then(|()| (self.decide)(set)));
    }

    fn answer(self: Box<Self>, commit: Result<()>) {
        // The caller may have gone; their retry will find the result.
        self.caller.send(commit.and(self.outcome.unwrap_or_else(|| Err(Error::internal())))).ok();
    }
}

impl Batcher {
    /// Also returns the work of running the batches, for a task of its own.
    pub fn new(writer: Writer) -> (Self, impl Future<Output = ()>) {
        let (sender, queue) = mpsc::channel(QUEUE);
        (Self(sender), run_batches(writer, queue))
    }

    /// As [`Writer::run`], in a transaction shared with others. So a `decide` that refuses must have changed nothing,
    /// and it may be run a second time, on a fresh working set.
    pub async fn run<T: Send + 'static>(
        &self,
        scope: Scope,
        decide: impl Fn(&mut WorkingSet) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (caller, answered) = oneshot::channel();
        let decision = Box::new(Waiting { decide, outcome: None, caller });
        self.0.try_send(Command { scope, decision, queued_at: Instant::now() }).map_err(|_| Error::unavailable())?;
        answered.await.map_err(|_| Error::unavailable())?
    }
}

async fn run_batches(writer: Writer, mut queue: mpsc::Receiver<Command>) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, BATCH).await > 0 {
        let write = writer.lock().await;
        // Whatever came while the lock was being taken goes along.
        batch.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(BATCH - batch.len()));
        batch.retain(|command| command.queued_at.elapsed() < MAX_QUEUE_WAIT);
        METRICS.batch_size.observe(batch.len() as f64);
        match attempt(write, &mut batch).await {
            // One command's failure must not be the others'.
            Err(error) if error.code == Code::Internal && batch.len() > 1 => {
                for mut command in batch.drain(..) {
                    let commit = attempt(writer.lock().await, std::slice::from_mut(&mut command)).await;
                    command.decision.answer(commit);
                }
            }
            commit => batch.drain(..).for_each(|command| command.decision.answer(commit.clone())),
        }
    }
}

/// A panic in one decision must not end every send on this node.
async fn attempt(write: Result<Write>, batch: &mut [Command]) -> Result<()> {
    AssertUnwindSafe(decide_and_commit(write?, batch)).catch_unwind().await.unwrap_or_else(|_| Err(Error::internal()))
}

async fn decide_and_commit(mut write: Write, batch: &mut [Command]) -> Result<()> {
    let mut scope = Scope::default();
    batch.iter().for_each(|command| scope.extend(&command.scope));
    write.load(&scope).await?;
    batch.iter_mut().for_each(|command| command.decision.decide(&command.scope, &mut write.set));
    write.commit().await
}
