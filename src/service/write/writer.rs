//! Beginning a write.
//!
//! Its stages are boxed, since every mutation's future, a send's too, is as large as that of the largest mutation.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::runtime::Handle;
use tokio::sync::{Mutex, Notify, OwnedMutexGuard};
use tracing::Instrument;

use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::outcome::Switch;
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::policy::Access;
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;
use crate::live::Hub;
use crate::service::per_key::PerKey;
use crate::store::{Store, Tx};

/// A write that waits longer than this for its turn is answered with UNAVAILABLE.
pub const MAX_QUEUE_WAIT: Duration = Duration::from_secs(10);

/// Lets a commit start the work that it has queued at once, rather than at the worker's next poll.
#[derive(Default)]
pub struct Wakers {
    pub jobs: Notify,
    pub outbox: Arc<Notify>,
}

/// This node's writes hold it one at a time, in the order they came.
#[derive(Default)]
pub(super) struct Turn {
    /// The last that a write has used, so that time never runs backwards from one to the next.
    pub last_instant: Timestamp,
}

#[derive(Clone)]
pub struct Writer {
    store: Arc<Store>,
    hub: Arc<Hub>,
    turn: Arc<Mutex<Turn>>,
    /// Taken before the node's turn, so that one caller has one write in that queue, however many they have made.
    own_turns: Arc<PerKey<Option<UserId>, Mutex<()>>>,
    pub wakers: Arc<Wakers>,
    /// Whether a mail server is set.
    pub mail: Switch,
    /// Transactions begin on it, so that it is the one that listens to their connection.
    runtime: Handle,
}

/// One transaction. Dropping it stores nothing.
pub struct Write {
    /// The commit saves its effects, and whatever has changed in its conversations, users, inboxes and uploads.
    pub set: WorkingSet,
    /// For the tables that are no part of a working set, such as webhooks and devices.
    pub tx: Tx,
    pub(super) hub: Arc<Hub>,
    pub(super) wakers: Arc<Wakers>,
    pub(super) turn: OwnedMutexGuard<Turn>,
    pub(super) own_turn: Option<OwnedMutexGuard<()>>,
    pub(super) mail: Switch,
}

/// Runs to its end even if the request that wanted it goes away.
pub async fn detached<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    detached_on(&Handle::current(), work).await
}

async fn detached_on<T: Send + 'static>(
    runtime: &Handle,
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    runtime.spawn(work.in_current_span()).await.unwrap_or_else(|error| {
        tracing::error!(%error, "a write was cut short");
        Err(Error::internal())
    })
}

impl Writer {
    pub fn new(store: Arc<Store>, hub: Arc<Hub>, mail: Switch, runtime: Handle) -> Self {
        Self { store, hub, mail, runtime, turn: Arc::default(), own_turns: Arc::default(), wakers: Arc::default() }
    }

    /// Runs one pure decision over what its scope names, and answers once the outcome is on disk.
    pub async fn run<T>(&self, scope: Scope, decide: impl FnOnce(&mut WorkingSet) -> Result<T>) -> Result<T> {
        let mut write = self.begin(scope).await?;
        let answer = decide(&mut write.set)?;
        write.commit().await.map(|()| answer)
    }

    /// [`Self::run`] for a decision that needs one conversation alone. It answers with the caller's access to that.
    pub async fn run_in_conversation(
        &self,
        caller: &Caller,
        id: ConversationId,
        decide: impl FnOnce(&mut ConversationState, &People, &mut Effects) -> Result<()>,
    ) -> Result<Access> {
        self.run(Scope::of(caller).conversation(id), |set| {
            let state = set.conversations.get_mut(id)?;
            decide(state, &set.people, &mut set.effects)?;
            state.access(caller)
        })
        .await
    }

    /// For a write that needs statements of its own between the loading and the commit.
    pub async fn begin(&self, scope: Scope) -> Result<Write> {
        let own_turns = self.own_turns.get_or(&scope.on_behalf_of().cloned(), Mutex::default);
        let mut write = Box::pin(self.open(Some(own_turns))).await?;
        Box::pin(write.load(&scope)).await?;
        scope.require_active_callers(&write.set.people).map(|()| write)
    }

    /// Waits for this node's turn, and begins a transaction. Nothing is locked or loaded yet.
    pub(super) async fn open(&self, own_turns: Option<Arc<Mutex<()>>>) -> Result<Write> {
        let turns = async {
            (OptionFuture::from(own_turns.map(Mutex::lock_owned)).await, self.turn.clone().lock_owned().await)
        };
        let (own_turn, turn) = tokio::time::timeout(MAX_QUEUE_WAIT, turns).await.map_err(|_| Error::unavailable())?;
        let Self { store, hub, wakers, mail, .. } = self.clone();
        detached_on(&self.runtime, async move {
            let set = WorkingSet { effects: Effects::new(turn.last_instant), ..WorkingSet::default() };
            Ok(Write { set, tx: store.begin().await?, hub, wakers, turn, own_turn, mail })
        })
        .await
    }
}
