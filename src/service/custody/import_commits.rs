//! An import's commits, in order. PostgreSQL works on one while the next batch is being decided.

use std::time::{Duration, Instant};

use tokio::task::JoinHandle;

use crate::domain::custody::summary::Summary;
use crate::domain::error::Result;

/// PostgreSQL ends a write that has been idle for a little longer.
const LONGEST_OVERLAP: Duration = Duration::from_secs(3);

pub struct Commits<'a> {
    may_overlap: bool,
    under_way: Option<JoinHandle<Result<Summary>>>,
    pub stored: &'a mut Summary,
}

/// What came of one attempt at a batch.
pub enum Attempt {
    Committing,
    /// It needs files, another write has come in between, or it has waited too long. It has stored nothing.
    Again,
}

impl<'a> Commits<'a> {
    pub fn new(may_overlap: bool, stored: &'a mut Summary) -> Self {
        Self { may_overlap, under_way: None, stored }
    }

    /// `deciding` changes no row, or it and the commit under way would wait for each other. The commit that it gives starts
    /// only once that one has succeeded: after a gap, the missing messages would be too old to add.
    pub async fn attempt<C>(&mut self, deciding: impl Future<Output = Result<Option<C>>>) -> anyhow::Result<Attempt>
    where
        C: Future<Output = Result<Summary>> + Send + 'static,
    {
        let overlapping_since = self.under_way.is_some().then(Instant::now);
        let decided = deciding.await;
        self.finish().await?;
        if overlapping_since.is_some_and(|since| since.elapsed() > LONGEST_OVERLAP) {
            return Ok(Attempt::Again);
        }
        let Some(commit) = decided? else { return Ok(Attempt::Again) };
        self.under_way = Some(tokio::spawn(commit));
        if !self.may_overlap {
            self.finish().await?;
        }
        Ok(Attempt::Committing)
    }

    pub async fn finish(&mut self) -> anyhow::Result<()> {
        if let Some(commit) = self.under_way.take() {
            self.stored.merge(commit.await??);
        }
        Ok(())
    }
}
