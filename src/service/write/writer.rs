//! A write: the lock, the working set that is loaded under it, and the commit.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::clock;
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::event::{ChangeReason, Event};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::message::content::{Content, ContentSources};
use crate::domain::notify::outbox;
use crate::domain::people::identity::Caller;
use crate::domain::people::user::People;
use crate::domain::policy::Access;
use crate::domain::time::Timestamp;
use crate::domain::write::Effects;
use crate::live::Hub;
use crate::service::jobs::Wakers;
use crate::store::{Store, Tx};

/// A write that waits longer than this for its turn is shed.
pub const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Writer {
    store: Arc<Store>,
    hub: Arc<Hub>,
    /// This node's writes take turns in the order they came. It holds the last instant that one of them used.
    turn: Arc<Mutex<Timestamp>>,
    pub bells: Arc<Wakers>,
}

/// Dropping it stores nothing.
pub struct Write {
    pub tx: Tx,
    pub effects: Effects,
    pub people: People,
    /// Each room as it was loaded, to find what has changed.
    loaded: HashMap<ConversationId, ConversationState>,
    hub: Arc<Hub>,
    bells: Arc<Wakers>,
    turn: OwnedMutexGuard<Timestamp>,
}

/// Runs to its end even if the request that wanted it goes away.
pub async fn detached<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    tokio::spawn(work).await.unwrap_or_else(|error| {
        tracing::error!(%error, "a write was cut short");
        Err(Error::internal())
    })
}

impl Writer {
    pub fn new(store: Arc<Store>, hub: Arc<Hub>) -> Self {
        Self { store, hub, turn: Arc::default(), bells: Arc::default() }
    }

    pub async fn begin(&self) -> Result<Write> {
        let turn = tokio::time::timeout(PATIENCE, self.turn.clone().lock_owned());
        let turn = turn.await.map_err(|_| Error::unavailable())?;
        let Self { store, hub, bells, .. } = self.clone();
        detached(async move {
            let tx = store.begin().await?;
            let effects = Effects::new(clock::now().max(*turn));
            Ok(Write { tx, effects, people: People::default(), loaded: HashMap::new(), hub, bells, turn })
        })
        .await
    }

    /// Begins a write for a caller who is still active, with `others` looked up in the same statement.
    pub async fn begin_as(&self, caller: &Caller, others: &[UserId]) -> Result<Write> {
        let mut write = self.begin().await?;
        write.load_people(others.iter().chain(caller.user_id()).collect()).await?;
        write.people.admit(caller).map(|()| write)
    }

    /// Runs one decision on one conversation, and returns the caller's access as it leaves it.
    pub async fn in_room(
        &self,
        caller: &Caller,
        id: ConversationId,
        decide: impl FnOnce(&mut ConversationState, &People, &mut Effects) -> Result<()>,
    ) -> Result<Access> {
        let mut write = self.begin_as(caller, &[]).await?;
        let mut state = write.state(id).await?;
        decide(&mut state, &write.people, &mut write.effects)?;
        write.commit_room(state, caller).await
    }
}

impl Write {
    pub async fn load_people(&mut self, ids: Vec<&UserId>) -> Result<()> {
        let missing: HashSet<&UserId> = ids.into_iter().filter(|id| !self.people.users.contains_key(id)).collect();
        let missing: Vec<UserId> = missing.into_iter().cloned().collect();
        self.people.users.extend(self.tx.users(&missing).await?.into_iter().map(|user| (user.id.clone(), user)));
        self.people.blocks.extend(self.tx.blocks_on(&missing).await?);
        Ok(())
    }

    pub async fn states(&mut self, ids: &[ConversationId]) -> Result<HashMap<ConversationId, ConversationState>> {
        let states = self.tx.states(ids).await?;
        self.loaded.extend(states.iter().map(|(id, state)| (*id, state.clone())));
        Ok(states)
    }

    pub async fn state(&mut self, id: ConversationId) -> Result<ConversationState> {
        self.states(&[id]).await?.remove(&id).ok_or_else(|| Error::not_found("conversation"))
    }

    /// The conversation that has this unique key, if there is one.
    pub async fn room_with(&mut self, unique_key: Digest) -> Result<Option<ConversationState>> {
        match self.tx.conversation_with(unique_key).await? {
            Some(id) => self.state(id).await.map(Some),
            None => Ok(None),
        }
    }

    /// Runs no statement for contents that refer to nothing.
    pub async fn sources(&self, contents: &[&Content], conversations: &[ConversationId]) -> Result<ContentSources> {
        let uploads = self.tx.uploads(contents.iter().flat_map(|content| &content.uploads).collect()).await?;
        let originals: Vec<_> = contents.iter().filter_map(|content| content.original()).collect();
        let originals = self.tx.messages(&originals).await?;
        let stickers = contents.iter().filter_map(|content| content.sticker.as_ref()).collect();
        Ok(ContentSources {
            uploads: uploads.into_iter().map(|upload| (upload.key.clone(), upload)).collect(),
            originals: originals.into_iter().map(|message| (message.id(), message)).collect(),
            stickers: self.tx.catalogue(Some(stickers), conversations).await?,
        })
    }

    pub fn new_conversation_id(&mut self) -> ConversationId {
        ConversationId(self.tx.new_id(self.effects.now()))
    }

    pub async fn commit_room(self, state: ConversationState, caller: &Caller) -> Result<Access> {
        self.commit(&[&state]).await?;
        state.access(caller)
    }

    /// Stores the effects and what has changed in `states`, and returns once that is on disk and announced.
    pub async fn commit(mut self, states: &[&ConversationState]) -> Result<()> {
        *self.turn = self.effects.now();
        let stored_up_to =
            |id| self.loaded.get(&id).map_or(0, |state: &ConversationState| state.conversation.last_sequence);
        let messages = self.effects.messages.values().map(Arc::as_ref);
        let (new, changed) = messages.partition(|message| message.sequence > stored_up_to(message.conversation_id));
        self.tx.save_messages(new, changed).await?;
        self.tx.clear_quotes_of(&self.effects.withdrawn_quotes).await?;
        // Before the rooms, whose read positions may already have passed them.
        self.save_notifications(states).await?;
        let Self { mut tx, effects, people, loaded, hub, bells, turn } = self;
        let states: Vec<_> = states.iter().map(|state| (loaded.get(&state.conversation.id), *state)).collect();
        tx.save_states(&states).await?;
        tx.save_log(&effects.log).await?;
        let mut uploads = tx.uploads(effects.file_uses.keys().collect()).await?;
        uploads.iter_mut().for_each(|upload| upload.carry(effects.file_uses.get(&upload.key).copied().unwrap_or(0)));
        tx.save_uploads(&uploads).await?;
        let queued = fill_outbox(&mut tx, &effects, &people).await?;
        if !tx.wrote() && effects.events.is_empty() {
            return Ok(());
        }
        detached(async move {
            let _turn = turn;
            // A commit that reports a failure may have happened all the same.
            hub.publish(tx.commit(effects.events).await.inspect_err(|_| hub.check_log())?);
            if queued {
                bells.outbox.notify_one();
            }
            if uploads.iter().any(|upload| !upload.ready) {
                bells.sweep.notify_one();
            }
            Ok(())
        })
        .await
    }
}

/// Returns whether there was anyone to tell.
async fn fill_outbox(tx: &mut Tx, effects: &Effects, people: &People) -> Result<bool> {
    let events =
        effects.events.iter().filter_map(Event::of_conversation).filter(|event| event.reason != ChangeReason::Read);
    if events.clone().next().is_none() {
        return Ok(false);
    }
    let mut notified: Vec<&UserId> = effects.notifications.keys().map(|(user, ..)| user).collect();
    notified.dedup();
    let (webhooks, devices) = (tx.webhooks_to_tell().await?, tx.devices_of(&notified).await?);
    if webhooks.is_empty() && devices.is_empty() {
        return Ok(false);
    }
    let deliveries: Vec<_> = events
        .flat_map(|event| outbox::plan(event, &webhooks, &devices, people, || tx.new_id(effects.now())))
        .collect();
    tx.queue_deliveries(&deliveries).await.map(|()| !deliveries.is_empty())
}
