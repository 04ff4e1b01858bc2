//! The frequent commands, run many to a transaction.
//!
//! Statements are the cost of a write, so a batch loads its facts in bulk, runs the pure decisions in order over
//! them, and saves one statement per table. There is no timer: a batch is whatever came during the one before.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::writer::{PATIENCE, Write, Writer};
use crate::domain::conversation::reading;
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::{Code, Error, Result};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::message;
use crate::domain::message::content::Draft;
use crate::domain::message::send::{self, Sent};
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::Access;
use crate::metrics::METRICS;
use crate::service::Service;

pub const QUEUE: usize = 1_024;
const BATCH: usize = 256;

pub struct Command {
    caller: Caller,
    conversation_id: ConversationId,
    action: Action,
    queued_at: Instant,
    answer: oneshot::Sender<Result<Outcome>>,
}

enum Action {
    /// With its request key.
    Send(Draft, Digest),
    MarkRead(i32),
}

enum Outcome {
    Sent(Sent),
    Read(Access),
}

impl Service {
    pub async fn send(&self, caller: &Caller, conversation_id: ConversationId, draft: Draft) -> Result<Sent> {
        let key = message::request_key(conversation_id, caller, &draft.client_message_id);
        match self.enqueue(caller, conversation_id, Action::Send(draft, key)).await? {
            Outcome::Sent(sent) => Ok(sent),
            Outcome::Read(_) => Err(Error::internal()),
        }
    }

    pub async fn mark_read(&self, caller: &Caller, conversation_id: ConversationId, sequence: i32) -> Result<Access> {
        match self.enqueue(caller, conversation_id, Action::MarkRead(sequence)).await? {
            Outcome::Read(access) | Outcome::Sent(Sent { access, .. }) => Ok(access),
        }
    }

    async fn enqueue(&self, caller: &Caller, conversation_id: ConversationId, action: Action) -> Result<Outcome> {
        let (answer, answered) = oneshot::channel();
        let command = Command { caller: caller.clone(), conversation_id, action, queued_at: Instant::now(), answer };
        self.batched.try_send(command).map_err(|_| Error::unavailable())?;
        answered.await.map_err(|_| Error::unavailable())?
    }
}

pub async fn run(writer: Writer, mut queue: mpsc::Receiver<Command>) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, BATCH).await > 0 {
        let write = writer.begin().await;
        // Whatever came while the lock was being taken goes along.
        batch.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(BATCH - batch.len()));
        // Dropping a command answers it with UNAVAILABLE.
        batch.retain(|command| command.queued_at.elapsed() < PATIENCE);
        METRICS.batch_size.observe(batch.len() as f64);
        match attempt(write, &batch).await {
            // One command's failure must not be the others'.
            Err(error) if error.code == Code::Internal && batch.len() > 1 => {
                for command in batch.drain(..) {
                    let alone = [command];
                    let outcomes = attempt(writer.begin().await, &alone).await;
                    answer(alone, outcomes);
                }
            }
            outcomes => answer(batch.drain(..), outcomes),
        }
    }
}

fn answer(commands: impl IntoIterator<Item = Command>, outcomes: Result<Vec<Result<Outcome>>>) {
    let mut outcomes = outcomes.map(Vec::into_iter);
    for command in commands {
        let outcome = match &mut outcomes {
            Ok(outcomes) => outcomes.next().unwrap_or_else(|| Err(Error::internal())),
            Err(error) => Err(error.clone()),
        };
        // The caller may have gone; their retry will find the result.
        command.answer.send(outcome).ok();
    }
}

/// A bug in one decision must not end every send on this node.
async fn attempt(write: Result<Write>, batch: &[Command]) -> Result<Vec<Result<Outcome>>> {
    AssertUnwindSafe(decide_and_commit(write?, batch)).catch_unwind().await.unwrap_or_else(|_| Err(Error::internal()))
}

async fn decide_and_commit(mut write: Write, batch: &[Command]) -> Result<Vec<Result<Outcome>>> {
    let ids: HashSet<ConversationId> = batch.iter().map(|command| command.conversation_id).collect();
    let ids = Vec::from_iter(ids);
    let mut states = write.states(&ids).await?;
    load_uncounted(&write, &mut states, batch).await?;

    let mut people: Vec<&UserId> = states.values().flat_map(ConversationState::parties).collect();
    let (mut request_keys, mut contents) = (Vec::new(), Vec::new());
    for command in batch {
        people.extend(command.caller.user_id());
        if let Action::Send(draft, key) = &command.action {
            people.extend(draft.content.mentions.iter().filter_map(Subject::user_id));
            request_keys.push(*key);
            contents.push(&draft.content);
        }
    }
    write.load_people(people).await?;
    let sources = write.sources(&contents, &ids).await?;
    let earlier = write.tx.messages_requested(&request_keys).await?;
    let mut earlier: HashMap<_, _> = earlier.into_iter().map(|message| (message.request_key, message)).collect();

    let mut decide = |Command { caller, conversation_id, action, .. }: &Command| {
        write.people.admit(caller)?;
        let state = states.get_mut(conversation_id).ok_or_else(|| Error::not_found("conversation"))?;
        match action {
            Action::MarkRead(sequence) => {
                reading::mark_read(state, caller, *sequence, &mut write.effects).map(Outcome::Read)
            }
            Action::Send(draft, key) => {
                let sent = send::send(
                    state,
                    &write.people,
                    caller,
                    draft,
                    &sources,
                    earlier.get(key).cloned(),
                    &mut write.effects,
                )?;
                // So that a retry later in this batch finds it.
                earlier.extend(write.effects.messages.get(&sent.message.id()).map(|message| (*key, message.clone())));
                Ok(Outcome::Sent(sent))
            }
        }
    };
    let outcomes = batch.iter().map(&mut decide).collect();
    write.commit(&states.values().collect::<Vec<_>>()).await?;
    Ok(outcomes)
}

/// Only a position short of the end, in a conversation that has such messages, needs them.
async fn load_uncounted(
    write: &Write,
    states: &mut HashMap<ConversationId, ConversationState>,
    batch: &[Command],
) -> Result<()> {
    let mut lowest: HashMap<ConversationId, i32> = HashMap::new();
    for command in batch {
        if let (Action::MarkRead(sequence), Some(ConversationState { conversation, .. })) =
            (&command.action, states.get(&command.conversation_id))
            && conversation.has_uncounted()
            && *sequence < conversation.last_sequence
        {
            lowest.entry(conversation.id).and_modify(|low| *low = (*low).min(*sequence)).or_insert(*sequence);
        }
    }
    let positions = Vec::from_iter(lowest);
    for ((id, _), uncounted) in positions.iter().zip(write.tx.uncounted_after(&positions).await?) {
        states.entry(*id).and_modify(|state| state.uncounted = uncounted);
    }
    Ok(())
}
