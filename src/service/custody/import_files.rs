//! Storing the files of an import as uploads are stored: a row first, then the bytes, so that the sweep finds what a kill leaves.

use anyhow::{Context, anyhow};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::io::AsyncReadExt;

use super::import_folder::ImportFolder;
use crate::clock::now;
use crate::domain::custody::import::messages::{Attachments, Wanted};
use crate::domain::error::Result;

use crate::domain::message::attachment::{FileRules, Upload};
use crate::domain::people::identity::Caller;

use crate::service::Files;
use crate::service::message::spool::{Spool, Spooled};

const STORED_AT_ONCE: usize = 4;

pub struct Intake {
    pub folder: ImportFolder,
    pub files: Files,
    pub rules: FileRules,
}

impl Intake {
    /// `add_rows` commits the uploads' rows.
    pub(super) async fn store_missing(
        &self,
        files: &mut Attachments,
        add_rows: impl AsyncFnOnce(Vec<Upload>) -> Result<()>,
    ) -> anyhow::Result<()> {
        let mut examined = Vec::new();
        // One at a time, since an image is held in memory for this.
        for wanted in std::mem::take(&mut files.missing) {
            let spooled = self.spool(&wanted).await.with_context(|| format!("cannot take in {:?}", wanted.path))?;
            let (file, source, thumbnail) = self.files.examine(wanted.name.clone(), spooled).await?;
            if file.pixels.is_some() {
                release_freed_memory();
            }
            files.stored.insert(wanted, file.clone());
            examined.push((file, source, thumbnail));
        }
        // The backend's for now, so that they do not count among anyone's unsent uploads.
        let uploads =
            Vec::from_iter(examined.iter().map(|(file, ..)| Upload::begin(&Caller::Backend, file.clone(), now())));
        add_rows(uploads).await?;
        let puts = stream::iter(examined)
            .map(async |(file, source, thumbnail)| self.files.put(&file.key, source, thumbnail).await);
        Ok(puts.buffer_unordered(STORED_AT_ONCE).try_collect().await?)
    }

    /// A copy, since location data is erased in place.
    async fn spool(&self, wanted: &Wanted) -> anyhow::Result<Spooled> {
        let mut source = tokio::fs::File::from(self.folder.file(&wanted.path).map_err(|cause| anyhow!(cause))?);
        let (mut spool, mut chunk) =
            (Spool::new(&self.files.spool_folder, self.rules.clone()).await?, Vec::with_capacity(1 << 18));
        while source.read_buf(&mut chunk).await? > 0 {
            spool.write(&chunk).await?;
            chunk.clear();
        }
        Ok(spool.finish().await?)
    }
}

/// The allocator would keep a photo's pixels for another second, by when the next photo has taken as much again.
#[expect(unsafe_code, reason = "the allocator has no safe call for it")]
fn release_freed_memory() {
    // SAFETY: it takes no pointer, and any thread may call it at any time.
    unsafe { libmimalloc_sys::mi_collect(true) };
}
