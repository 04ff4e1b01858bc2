//! The frequent writes, run many to a transaction.
//!
//! Statements are the cost of a write, so a batch loads the union of its commands' scopes, runs their pure decisions in
//! order over that, and saves with one statement per table. There is no timer: a batch is chosen from whatever came during
//! the one before.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::writer::{MAX_QUEUE_WAIT, Write, Writer};
use crate::domain::error::{Code, Error, Result};
use crate::domain::safety::screening::Halt;
use crate::domain::write::scope::Scope;
use crate::domain::write::turns::{self, Admits, Candidate};
use crate::domain::write::working_set::WorkingSet;
use crate::metrics::METRICS;

/// Callers' shares keep the queue far shorter than this, unless a crowd signs in for the first time.
const QUEUE: usize = 16_384;

pub struct Batcher(mpsc::Sender<Command>);

struct Command {
    scope: Scope,
    decision: Box<dyn Decision>,
    queued_at: Instant,
    /// 0 until it has been loaded once.
    readers: usize,
    delivers: bool,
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
    ///
    /// The command has its place in the queue when this returns, and keeps it even if nobody waits for the answer.
    pub fn run<T: Send + 'static, F: Fn(&mut WorkingSet) -> Result<T> + Send + 'static>(
        &self,
        scope: Scope,
        decide: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        let (caller, answered) = oneshot::channel();
        let decision = Box::new(Waiting { decide, outcome: None, caller });
        self.0.try_send(Command { scope, decision, queued_at: Instant::now(), readers: 0, delivers: false }).ok();
        answered.map(|answer| answer.map_err(|_| Error::unavailable())?)
    }

    /// [`Self::run`] for a decision that may halt for the send check.
    pub fn run_screened<T: Send + 'static, F: Fn(&mut WorkingSet) -> Result<T, Halt> + Send + 'static>(
        &self,
        scope: Scope,
        decide: F,
    ) -> impl Future<Output = Result<T, Halt>> + use<T, F> {
        self.run(scope, move |set| Ok(decide(set))).map(|answer| answer?)
    }
}

impl Command {
    /// A costly one is known to be getting nearer, so it is given longer.
    fn has_waited_too_long(&self) -> bool {
        self.queued_at.elapsed() > if self.readers > turns::FEW_READERS { 3 * MAX_QUEUE_WAIT } else { MAX_QUEUE_WAIT }
    }
}

/// Takes out those whose turn it is.
fn take_next(waiting: &mut Vec<Command>, admits: Admits) -> Vec<Command> {
    let candidates = waiting.iter().map(|Command { scope, readers, delivers, .. }| Candidate {
        user: scope.on_behalf_of(),
        conversation: scope.conversations.first().copied(),
        readers: *readers,
        delivers: *delivers,
    });
    let mut chosen = turns::choose(&Vec::from_iter(candidates), admits).into_iter();
    waiting.extract_if(.., |_| chosen.next() == Some(true)).collect()
}

struct Batch {
    commands: Vec<Command>,
    admits: Admits,
    /// What a command costs shows only once it is loaded. These then did not fit.
    put_off: Vec<Command>,
}

async fn run_batches(writer: Writer, mut queue: mpsc::Receiver<Command>) {
    // The oldest first.
    let (mut waiting, mut cheap_until) = (Vec::new(), Instant::now());
    while !waiting.is_empty() || queue.recv_many(&mut waiting, QUEUE).await > 0 {
        let write = writer.open(None).await;
        // Whatever came while the transaction was being begun goes along.
        waiting.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(QUEUE - waiting.len()));
        waiting.retain(|command| !command.has_waited_too_long());
        let started = Instant::now();
        let batch =
            Batch::taken_from(&mut waiting, if started < cheap_until { Admits::CheapOnly } else { Admits::All });
        let (admits, put_off) = (batch.admits, batch.run(write, &writer).await);
        if !put_off.is_empty() {
            waiting.extend(put_off);
            waiting.sort_by_key(|command| command.queued_at);
        }
        // While costly commands are queueing, cheap ones get up to half of the time, in transactions of their own.
        if admits == Admits::All && waiting.iter().any(|command| command.readers > turns::FEW_READERS) {
            cheap_until = Instant::now() + started.elapsed();
        }
    }
}

impl Batch {
    /// It admits all after all, if none are cheap.
    fn taken_from(waiting: &mut Vec<Command>, admits: Admits) -> Self {
        match take_next(waiting, admits) {
            none if none.is_empty() && admits == Admits::CheapOnly => Self::taken_from(waiting, Admits::All),
            commands => Self { commands, admits, put_off: Vec::new() },
        }
    }

    /// Answers its commands, but for those that it returns.
    async fn run(mut self, write: Result<Write>, writer: &Writer) -> Vec<Command> {
        match self.attempt(write).await {
            // One command's failure must not be the others'.
            Err(error) if error.code == Code::Internal && self.commands.len() > 1 => {
                for command in std::mem::take(&mut self.commands) {
                    self.commands.push(command);
                    let commit = self.attempt(writer.open(None).await).await;
                    self.answer(commit);
                }
            }
            commit => self.answer(commit),
        }
        self.put_off
    }

    fn answer(&mut self, commit: Result<()>) {
        self.commands.drain(..).for_each(|command| command.decision.answer(commit.clone()));
    }

    /// A panic in one decision must not end every send on this node.
    async fn attempt(&mut self, write: Result<Write>) -> Result<()> {
        AssertUnwindSafe(self.decide_and_commit(write?)).catch_unwind().await.unwrap_or_else(|_| Err(Error::internal()))
    }

    async fn decide_and_commit(&mut self, mut write: Write) -> Result<()> {
        let mut scope = Scope::default();
        self.commands.iter().for_each(|command| scope.extend(&command.scope));
        write.load(&scope).await?;
        for command in &mut self.commands {
            command.readers = write.set.readers_in(&command.scope);
            command.delivers = command.scope.sends() && write.tx.has_delivery_targets();
        }
        // They were chosen before their costs were known.
        let fitting = take_next(&mut self.commands, self.admits);
        self.put_off.extend(std::mem::replace(&mut self.commands, fitting));
        METRICS.batch_size.observe(self.commands.len() as f64);
        self.commands.iter_mut().for_each(|command| command.decision.decide(&command.scope, &mut write.set));
        write.commit().await
    }
}
