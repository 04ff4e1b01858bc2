//! The job that deletes the files that nothing carries.

use std::time::Duration;

use futures_util::{StreamExt, stream};

use crate::clock::now;
use crate::domain::error::{Error, Result};
use crate::domain::ids::FileKey;
use crate::domain::job::NextStep;
use crate::domain::message::attachment::Upload;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;
use crate::service::Service;

/// For uploads that were never sent. A commit that discards a file has the sweep run at once.
const SWEEP_EVERY: Duration = Duration::from_secs(60);
/// Nothing tells of the end of a backup or an export, and an erasure may be waiting for these files.
const BACKUP_RECHECK: Duration = Duration::from_secs(2);
const SWEPT_PER_STEP: u64 = 100;
const SWEPT_AT_ONCE: usize = 10;

impl Service {
    pub(in crate::service) async fn sweep(&self) -> Result<NextStep> {
        let due = self.store.uploads_due(now(), SWEPT_PER_STEP).await?;
        if due.is_empty() {
            return Ok(NextStep::After(SWEEP_EVERY));
        }
        let due = self.claim_uploads(due.into_iter().map(|upload| upload.key).collect()).await?;
        if self.store.are_files_held().await? {
            return Ok(NextStep::After(BACKUP_RECHECK));
        }
        let delete = async |key: FileKey| (self.files.objects.delete(&key).await, key);
        let mut deletions = stream::iter(due).map(delete).buffered(SWEPT_AT_ONCE);
        let (mut gone, mut stuck) = (Vec::new(), Vec::new());
        while let Some((deleted, key)) = deletions.next().await {
            if deleted.is_ok() { gone.push(key) } else { stuck.push(key) }
        }
        let mut write = self.writer.begin(Scope::default().uploads(&gone).uploads(&stuck)).await?;
        write.tx.delete_uploads(&gone).await?;
        for key in &stuck {
            // Another node may have deleted it meanwhile.
            if let Some(upload) = write.set.referenced.uploads.get_mut(key) {
                upload.retry_deletion_later(now());
            }
        }
        write.commit().await?;
        if gone.is_empty() && !stuck.is_empty() { Err(Error::unavailable()) } else { Ok(NextStep::Now) }
    }

    /// Marks those that are still due, before any bytes are deleted, so that no send can take one of them in between.
    async fn claim_uploads(&self, mut keys: Vec<FileKey>) -> Result<Vec<FileKey>> {
        let scope = Scope::default().uploads(&keys);
        self.writer
            .run(scope, |WorkingSet { referenced, effects, .. }| {
                keys.retain(|key| {
                    let due = referenced.uploads.get_mut(key).filter(|upload| upload.is_due(effects.now()));
                    due.map(Upload::make_unsendable).is_some()
                });
                Ok(keys)
            })
            .await
    }
}
