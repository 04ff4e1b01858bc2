//! An upload on its way in: written to a temporary file, and refused as soon as there is reason to.

use std::io::SeekFrom;
use std::path::Path;

use aws_lc_rs::digest::{Context, SHA256};
use tokio::io::{AsyncSeekExt, AsyncWriteExt};

use crate::domain::error::{Error, Result};
use crate::domain::message::attachment::{FileRules, FileType};
use crate::media::{self, Kind};

/// The file has no name on disk, so it goes with this value and even with a crash.
pub struct Spool {
    rules: FileRules,
    file: tokio::fs::File,
    head: Vec<u8>,
    size: u64,
    hash: Context,
}

pub struct Spooled {
    pub file: tokio::fs::File,
    pub size: u64,
    pub hash: String,
    pub kind: Kind,
}

pub fn disk_failure(error: std::io::Error) -> Error {
    tracing::warn!(%error, "a file could not be written to the disk");
    Error::unavailable()
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> std::io::Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::internal())?.map_err(disk_failure)
}

pub fn require_kind(rules: &FileRules, kind: Kind) -> Result<()> {
    let require = |content_type| rules.require_type(FileType { content_type, executable: kind.is_executable() });
    require(kind.former_type()).or_else(|_| require(kind.content_type()))
}

impl Spool {
    pub async fn new(folder: &Path, rules: FileRules) -> Result<Self> {
        let folder = folder.to_owned();
        let file = blocking(|| tempfile::tempfile_in(folder)).await?.into();
        Ok(Self { rules, file, head: Vec::new(), size: 0, hash: Context::new(&SHA256) })
    }

    pub async fn write(&mut self, chunk: &[u8]) -> Result<()> {
        self.size += chunk.len() as u64;
        self.rules.require_size(self.size.max(1))?;
        if self.head.len() < media::HEAD_BYTES {
            self.head.extend(chunk.iter().take(media::HEAD_BYTES - self.head.len()));
            if let Some(kind) = (self.head.len() == media::HEAD_BYTES).then(|| Kind::of_head(&self.head)).flatten() {
                require_kind(&self.rules, kind)?;
            }
        }
        self.hash.update(chunk);
        self.file.write_all(chunk).await.map_err(disk_failure)
    }

    pub async fn finish(self) -> Result<Spooled> {
        let Self { rules, mut file, head, size, hash } = self;
        rules.require_size(size)?;
        file.flush().await.map_err(disk_failure)?;
        file.rewind().await.map_err(disk_failure)?;
        let file = file.into_std().await;
        let (kind, file) = blocking(move || {
            let kind = Kind::of(&head, &file)?;
            std::io::Seek::seek(&mut &file, SeekFrom::Start(0)).map(|_| (kind, file))
        })
        .await?;
        require_kind(&rules, kind)?;
        Ok(Spooled { file: file.into(), size, hash: hex::encode(hash.finish()), kind })
    }
}
