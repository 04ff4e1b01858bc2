//! Keeps the search index up with the change log, so that a send does none of that work.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::outcome::Progress;
use crate::service::Service;
use crate::store::{Audiences, LoggedCommits};

/// No commit wakes the indexer, so that many messages share each step.
const REST: Duration = Duration::from_millis(500);
const COMMITS_PER_STEP: u64 = 200;
/// On SQLite, sends wait while a step is being saved.
const MESSAGES_PER_STEP: usize = 500;
/// Runs of messages, each within one conversation.
const IMPORTED_PER_STEP: u64 = 128;

const TIDY_AFTER: Duration = Duration::from_secs(2);

/// A time without commits.
struct Lull {
    /// The last one before it.
    after: i64,
    since: Instant,
    is_tidy: bool,
}

impl Service {
    /// Runs until it is dropped. It is no job, since leasing one twice a second would be a write on an idle server.
    pub(in crate::service) async fn keep_indexing(self: Arc<Self>) {
        let mut lull = Lull { after: self.hub.cursor(), since: Instant::now(), is_tidy: false };
        loop {
            // A failure has been logged where it happened.
            if AssertUnwindSafe(self.index()).catch_unwind().await.ok() != Some(Ok(Progress::MoreToDo))
                && self.tidy_in(&mut lull).await != Ok(Progress::MoreToDo)
            {
                tokio::time::sleep(REST).await;
            }
        }
    }

    /// SQLite's index keeps what is deleted until its segments are rewritten, and sends would wait for that.
    async fn tidy_in(&self, lull: &mut Lull) -> Result<Progress> {
        if lull.after != self.hub.cursor() {
            *lull = Lull { after: self.hub.cursor(), since: Instant::now(), is_tidy: false };
        }
        if self.store.is_shared() || lull.is_tidy || lull.since.elapsed() < TIDY_AFTER {
            return Ok(Progress::CaughtUp);
        }
        let tx = self.store.begin_housekeeping().await?;
        let progress = tx.tidy_search().await?;
        tx.commit().await?;
        lull.is_tidy = progress == Progress::CaughtUp;
        Ok(progress)
    }

    /// Any node may run it: of two that take the same step, one is turned away.
    async fn index(&self) -> Result<Progress> {
        let from = self.store.search_progress().await?;
        let (mut to, mut ids) = (from.clone(), Vec::new());
        let commits = match self.store.commits_after(from.n, COMMITS_PER_STEP, Audiences::Skip).await? {
            LoggedCommits::Commits(commits) => commits,
            LoggedCommits::LostThrough(n) => {
                tracing::info!("building the search index anew: the change log cannot tell what it has missed");
                (to.n, to.rebuilt_to) = (n, Some(MessageId { conversation_id: ConversationId(0), sequence: 0 }));
                Vec::new()
            }
        };
        for commit in &commits {
            to.n = commit.n;
            ids.extend(commit.events.iter().filter_map(|event| event.of_conversation()?.message_id()));
            if ids.len() >= MESSAGES_PER_STEP {
                break;
            }
        }
        let cut_short = ids.len() >= MESSAGES_PER_STEP || commits.len() as u64 == COMMITS_PER_STEP;
        // Imported messages fill a step up to half, since sends may be waiting for an import too.
        let mut imported = self.store.unindexed(IMPORTED_PER_STEP).await?;
        let has_backlog = !imported.is_empty();
        imported.retain(|messages| {
            let has_room = ids.len() < MESSAGES_PER_STEP / 2;
            ids.extend(messages.ids().filter(|_| has_room));
            has_room
        });
        let mut entries = self.store.entries(&ids).await?;
        if let Some(last) = to.rebuilt_to {
            let older = self.store.entries_after(last, MESSAGES_PER_STEP as u64).await?;
            to.rebuilt_to = older.last().map(|entry| entry.id);
            entries.extend(older);
        }
        if to == from && imported.is_empty() {
            return Ok(Progress::CaughtUp);
        }
        let tx = self.store.begin_housekeeping().await?;
        tx.advance_search(&from, &to, entries, &imported).await?;
        tx.commit().await?;
        Ok(if cut_short || has_backlog || to.rebuilt_to.is_some() { Progress::MoreToDo } else { Progress::CaughtUp })
    }

    /// Indexes everything that has been committed so far. It does not wait for a rebuilding, which may take very long.
    pub(in crate::service) async fn catch_index_up(&self) -> Result<Progress> {
        let head = self.store.head().await?;
        loop {
            match self.store.search_progress().await? {
                progress if progress.rebuilt_to.is_some() => return Ok(Progress::MoreToDo),
                progress if progress.n >= head => return Ok(Progress::CaughtUp),
                _ => self.index().await?,
            };
        }
    }
}
