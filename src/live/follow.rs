//! Follows the change log, for the commits that this node did not see being made.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::hub::Hub;
use crate::domain::conversation::typing::Typing;
use crate::domain::error::{Error, Result};
use crate::domain::event::Event;
use crate::domain::outcome::Progress;
use crate::store::{Audiences, Commit, LoggedCommits, Store};

/// How often the log is read when no signal from another node has asked for it sooner.
const POLL: Duration = Duration::from_millis(500);
/// A busy node sends one signal for all the commits of this long.
const SIGNAL_GAP: Duration = Duration::from_millis(5);
/// A node hears its own signals, so with one this often, a longer silence means a dead connection.
const HEARTBEAT: Duration = Duration::from_secs(3);
const COMMITS_PER_READ: u64 = 100;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Signal {
    Committed(i64),
    /// With the node that it comes from.
    Typing(u128, Typing),
}

async fn send(store: &Store, signal: &Signal) -> Result<()> {
    store.signal(serde_json::to_string(signal).map_err(|_| Error::internal())?).await
}

/// Typing is not in the log, so for once the signal is all that the other nodes get.
pub async fn spread_typing(store: &Store, hub: &Hub, typing: Typing) -> Result<()> {
    hub.show_typing(typing.clone());
    if store.is_shared() { send(store, &Signal::Typing(hub.node, typing)).await } else { Ok(()) }
}

/// Runs until it is dropped. The store has logged any failure, and the next round tries again.
pub async fn follow(store: Arc<Store>, hub: Arc<Hub>) {
    let read = async {
        loop {
            timeout(POLL, hub.behind.notified()).await.ok();
            while catch_up(&store, &hub).await == Ok(Progress::MoreToDo) {}
        }
    };
    let signal = async {
        while store.is_shared() {
            timeout(HEARTBEAT, hub.committed.notified()).await.ok();
            send(&store, &Signal::Committed(hub.last_published())).await.ok();
            sleep(SIGNAL_GAP).await;
        }
    };
    let listen = async {
        while store.is_shared() && listen(&store, &hub).await.is_err() {
            sleep(POLL).await;
        }
    };
    tokio::join!(read, signal, listen);
}

/// Returns `Ok` only where LISTEN cannot work. After an error, the caller connects again.
async fn listen(store: &Store, hub: &Hub) -> Result<()> {
    let silence = |_| Error::unavailable();
    let Some(mut listener) = timeout(3 * HEARTBEAT, store.listen()).await.map_err(silence)?? else {
        tracing::warn!(
            "LISTEN does not work on this database connection, as behind a pooler in transaction mode: \
            other nodes' events will come up to {POLL:?} late, and their typing not at all"
        );
        return Ok(());
    };
    loop {
        let signal = timeout(3 * HEARTBEAT, listener.next()).await.map_err(silence)??;
        match serde_json::from_str(&signal) {
            Ok(Signal::Committed(n)) if n > hub.cursor() => hub.check_log(),
            Ok(Signal::Typing(node, typing)) if node != hub.node => hub.show_typing(typing),
            _ => {}
        }
    }
}

async fn catch_up(store: &Store, hub: &Hub) -> Result<Progress> {
    let mut commits = match store.commits_after(hub.cursor(), COMMITS_PER_READ, Audiences::Load).await? {
        LoggedCommits::Commits(commits) if commits.is_empty() => return Ok(Progress::CaughtUp),
        LoggedCommits::Commits(commits) => commits,
        LoggedCommits::LostThrough(n) => {
            hub.skip_to(n, store.users(&hub.connected()).await?);
            return Ok(Progress::MoreToDo);
        }
    };
    attach_messages(store, hub, &mut commits).await?;
    let progress = if commits.len() as u64 == COMMITS_PER_READ { Progress::MoreToDo } else { Progress::CaughtUp };
    commits.into_iter().for_each(|commit| hub.hand_out(commit));
    Ok(progress)
}

/// Loads the messages of the events that someone on this node listens to. Whoever subscribes later starts past these
/// commits, and so needs none of the others.
async fn attach_messages(store: &Store, hub: &Hub, commits: &mut [Commit]) -> Result<()> {
    let mut events = Vec::new();
    for event in commits.iter_mut().flat_map(|commit| &mut commit.events) {
        if let Event::Conversation(event) = event
            && let Some(id) = event.message_id().filter(|_| hub.has_listener(event))
        {
            events.push((id, event));
        }
    }
    let ids: Vec<_> = events.iter().map(|(id, _)| *id).collect();
    let messages: HashMap<_, _> = store.messages(&ids).await?.into_iter().map(|found| (found.id(), found)).collect();
    for (id, event) in events {
        event.message = messages.get(&id).cloned();
    }
    Ok(())
}
