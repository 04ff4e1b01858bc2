//! The bytes of files, in a folder or in S3.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use bytes::Bytes;
use futures_util::{Stream, TryStreamExt, stream};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, GetOptions, MultipartUpload, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;
use url::Url;

use crate::domain::error::{Error, Result};
use crate::domain::ids::FileKey;
use crate::domain::message::attachment::File;

/// The smallest part that S3 takes, and all that one upload holds in memory.
const CHUNK_BYTES: u64 = 5 * 1024 * 1024;
/// How long S3 may be silent.
const PATIENCE: Duration = Duration::from_secs(10);
/// It is silent while it takes in a request, too. The system ends a connection on which nothing moves at all.
const SLOWEST_BYTES_PER_SECOND: u32 = 8 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    File,
    Thumbnail,
}

pub struct Objects {
    store: Arc<dyn ObjectStore>,
    folder: Option<PathBuf>,
}

fn path(key: &FileKey, part: Part) -> Path {
    let suffix = if part == Part::Thumbnail { ".thumbnail" } else { "" };
    // Spread over folders, since some file systems slow down with many entries in one.
    Path::from(format!("{}/{key}{suffix}", key.0.get(..2).unwrap_or_default()))
}

fn failure(error: impl std::fmt::Display) -> Error {
    tracing::warn!(%error, "the file store is unavailable");
    Error::unavailable()
}

#[derive(Clone, Copy)]
struct Deadline {
    /// A folder takes as long as it takes.
    applies: bool,
}

impl Deadline {
    /// Waits for the answer to a request of this many bytes.
    async fn after<T>(self, sent: usize, answer: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        let allowed = PATIENCE + Duration::from_secs(sent as u64) / SLOWEST_BYTES_PER_SECOND;
        let answer = tokio::time::timeout(if self.applies { allowed } else { Duration::MAX }, answer).await;
        answer.map_err(failure)?.map_err(failure)
    }
}

impl Objects {
    fn deadline(&self) -> Deadline {
        Deadline { applies: self.folder.is_none() }
    }

    pub fn in_folder(folder: PathBuf) -> anyhow::Result<Self> {
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(Self { store: Arc::new(LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true)), folder: Some(folder) })
    }

    pub fn at(url: &str) -> anyhow::Result<Self> {
        let url = Url::parse(url).context("it must start with file:// or s3://")?;
        match url.scheme() {
            "file" => Self::in_folder(url.to_file_path().ok().context("write a folder as file:///absolute/path")?),
            "s3" => Self::in_bucket(&url),
            _ => bail!("it must start with file:// or s3://"),
        }
    }

    fn in_bucket(url: &Url) -> anyhow::Result<Self> {
        let retry = RetryConfig { max_retries: 2, retry_timeout: Duration::from_secs(5), ..RetryConfig::default() };
        let mut s3 = AmazonS3Builder::from_env().with_bucket_name(url.host_str().context("it names no bucket")?);
        let endpoints = [AmazonS3ConfigKey::Endpoint, AmazonS3ConfigKey::S3Endpoint];
        if endpoints.iter().filter_map(|key| s3.get_config_value(key)).any(|url| url.starts_with("http://")) {
            s3 = s3.with_allow_http(true);
        }
        for key in [AmazonS3ConfigKey::AccessKeyId, AmazonS3ConfigKey::SecretAccessKey, AmazonS3ConfigKey::Token] {
            // One that was read from a file often has a line end.
            if let Some(secret) = s3.get_config_value(&key) {
                s3 = s3.with_config(key, secret.trim());
            }
        }
        // A download lasts as long as its reader takes, so it is silence that is limited, by `Deadline`.
        s3 = s3.with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1h");
        // Not every store that speaks S3 has it, and files are deleted one by one anyway.
        s3 = s3.with_disable_bulk_delete(true);
        let store = PrefixStore::new(s3.with_retry(retry).build()?, Path::from_url_path(url.path())?);
        Ok(Self { store: Arc::new(store), folder: None })
    }

    /// Returns once the bytes are durable.
    pub async fn put(&self, key: &FileKey, part: Part, mut source: impl AsyncRead + Unpin) -> Result<()> {
        let (path, deadline, first) = (path(key, part), self.deadline(), next_chunk(&mut source).await?);
        if (first.len() as u64) < CHUNK_BYTES {
            return deadline.after(first.len(), self.store.put(&path, first.into())).await.map(drop);
        }
        let mut upload = deadline.after(0, self.store.put_multipart(&path)).await?;
        let outcome = put_chunks(upload.as_mut(), deadline, first, source).await;
        if outcome.is_err() {
            deadline.after(0, upload.abort()).await.ok();
        }
        outcome
    }

    pub async fn get(
        &self,
        key: &FileKey,
        part: Part,
        range: Range<u64>,
    ) -> Result<impl Stream<Item = std::io::Result<Bytes>> + Send + use<>> {
        let options = GetOptions { range: Some(range.into()), ..GetOptions::default() };
        let deadline = self.deadline();
        let found = deadline.after(0, self.store.get_opts(&path(key, part), options)).await?;
        let chunks = stream::try_unfold(found.into_stream(), move |mut rest| async move {
            deadline.after(0, rest.try_next()).await.map(|chunk| chunk.map(|chunk| (chunk, rest)))
        });
        Ok(chunks.map_err(|error| std::io::Error::other(error.message)))
    }

    /// Fails unless all of the part's bytes were there.
    pub async fn read_whole<T>(
        &self,
        key: &FileKey,
        part: Part,
        size: u64,
        take: impl AsyncFnOnce(&mut (dyn AsyncRead + Unpin + Send)) -> Result<T>,
    ) -> Result<T> {
        let mut read = 0;
        let bytes = self.get(key, part, 0..size).await?.inspect_ok(|chunk| read += chunk.len() as u64);
        let taken = take(&mut StreamReader::new(Box::pin(bytes))).await?;
        if read == size { Ok(taken) } else { Err(Error::unavailable()) }
    }

    /// With its thumbnail.
    pub async fn copy_to(&self, other: &Self, file: &File) -> Result<()> {
        let thumbnail = file.thumbnail.as_ref().map(|thumbnail| (Part::Thumbnail, thumbnail.size));
        for (part, size) in thumbnail.into_iter().chain([(Part::File, file.size)]) {
            other.remove_half_written(&path(&file.key, part)).await;
            self.read_whole(&file.key, part, size, async |bytes| other.put(&file.key, part, bytes).await).await?;
        }
        Ok(())
    }

    /// Succeeds if there is nothing to delete.
    pub async fn delete(&self, key: &FileKey) -> Result<()> {
        for path in [Part::File, Part::Thumbnail].map(|part| path(key, part)) {
            let delete = async {
                match self.store.delete(&path).await {
                    Err(object_store::Error::NotFound { .. }) => Ok(()),
                    outcome => outcome,
                }
            };
            self.deadline().after(0, delete).await?;
            self.remove_half_written(&path).await;
        }
        Ok(())
    }

    /// A crash leaves one under this name, which object_store can neither list nor delete.
    async fn remove_half_written(&self, path: &Path) {
        if let Some(folder) = &self.folder {
            tokio::fs::remove_file(folder.join(format!("{path}#1"))).await.ok();
        }
    }
}

async fn next_chunk(source: &mut (impl AsyncRead + Unpin)) -> Result<Vec<u8>> {
    let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
    source.take(CHUNK_BYTES).read_to_end(&mut chunk).await.map_err(failure)?;
    Ok(chunk)
}

async fn put_chunks(
    upload: &mut dyn MultipartUpload,
    deadline: Deadline,
    mut chunk: Vec<u8>,
    mut rest: impl AsyncRead + Unpin,
) -> Result<()> {
    while !chunk.is_empty() {
        deadline.after(chunk.len(), upload.put_part(chunk.into())).await?;
        chunk = next_chunk(&mut rest).await?;
    }
    // Joining the parts can take a store minutes.
    deadline.after(CHUNK_BYTES as usize, upload.complete()).await.map(drop)
}
