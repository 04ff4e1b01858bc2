//! Keeps the search index up with the change log, so that a send does none of that work.

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, MessageId};
use crate::service::Service;
use crate::store::LoggedCommits;

const COMMITS_PER_STEP: u64 = 200;
/// On SQLite, sends wait while a step is being saved.
const MESSAGES_PER_STEP: usize = 500;

impl Service {
    /// Returns whether there is more to do. Any node may run it: of two that take the same step, one is turned away.
    pub(in crate::service) async fn index(&self) -> Result<bool> {
        let from = self.store.search_progress().await?;
        let (mut to, mut ids) = (from.clone(), Vec::new());
        let commits = match self.store.commits_after(from.n, COMMITS_PER_STEP).await? {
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
        let mut entries = self.store.entries(&ids).await?;
        if let Some(last) = to.rebuilt_to {
            let older = self.store.entries_after(last, MESSAGES_PER_STEP as u64).await?;
            to.rebuilt_to = older.last().map(|entry| entry.id);
            entries.extend(older);
        }
        if to == from {
            return Ok(false);
        }
        let mut tx = self.store.begin_housekeeping().await?;
        if tx.advance_search(&from, &to).await? {
            tx.save_entries(entries).await?;
            tx.commit().await?;
        }
        Ok(to.rebuilt_to.is_some() || ids.len() >= MESSAGES_PER_STEP || commits.len() as u64 == COMMITS_PER_STEP)
    }

    /// Returns once the index reflects everything that has been committed so far.
    pub(in crate::service) async fn index_all(&self) -> Result<()> {
        let head = self.store.head().await?;
        while let progress = self.store.search_progress().await?
            && (progress.n < head || progress.rebuilt_to.is_some())
        {
            self.index().await?;
        }
        Ok(())
    }
}
