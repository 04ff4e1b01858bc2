//! An import's commits, in order. PostgreSQL works on one while the next batch is being decided.

use tokio::task::JoinHandle;

use crate::domain::custody::summary::Summary;
use crate::domain::error::Result;

pub struct Commits<'a> {
    may_overlap: bool,
    under_way: Option<JoinHandle<Result<Summary>>>,
    stored: &'a mut Summary,
}

impl<'a> Commits<'a> {
    pub fn new(may_overlap: bool, stored: &'a mut Summary) -> Self {
        Self { may_overlap, under_way: None, stored }
    }

    /// Starts `commit` once the one before has succeeded: after a gap, the missing messages would be too old to add.
    /// Its write must not have changed a row yet, or the two would wait for each other.
    pub async fn add(&mut self, commit: impl Future<Output = Result<Summary>> + Send + 'static) -> anyhow::Result<()> {
        self.finish().await?;
        self.under_way = Some(tokio::spawn(commit));
        if self.may_overlap { Ok(()) } else { self.finish().await }
    }

    pub async fn finish(&mut self) -> anyhow::Result<()> {
        if let Some(commit) = self.under_way.take() {
            self.stored.merge(commit.await??);
        }
        Ok(())
    }
}
