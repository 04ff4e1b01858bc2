//! Copies SQLite's write-ahead log into the database beside the writes. Left to itself, SQLite does that within a commit, and
//! every send waits for it. Commits are on disk once they are in the log, so none of this bears on durability.

use std::fs::{File, OpenOptions};
use std::io;
use std::time::Duration;

use sqlx::SqlitePool;
use tokio::task::spawn_blocking;

use super::connect::Store;

/// The busiest pages are then copied once for many commits.
const LOG_PAGES: i64 = 7_000;
/// Each takes what came during the one before.
const ROUNDS_BESIDE: usize = 2;
const LOOK_WHILE_BUSY: Duration = Duration::from_millis(50);
const LOOK_WHILE_IDLE: Duration = Duration::from_millis(500);

impl Store {
    /// Runs until it is dropped, where there is anything to do.
    pub async fn keep_log_short(&self) {
        let (Some(own), Some(path)) = (&self.checkpointer, &self.file) else { return };
        // It is never closed, since that would give up the locks that SQLite holds on the file in this process.
        let file = match OpenOptions::new().write(true).open(path) {
            Ok(file) => &*Box::leak(file.into()),
            Err(error) => {
                return tracing::warn!(%error, "the database's file cannot be opened, so commits will copy its log");
            }
        };

        let (writer, mut before) = (self.writer.pool.get(), 0);
        loop {
            let pages = copy_if_long(own, writer.get_sqlite_connection_pool(), file).await.unwrap_or(before);
            tokio::time::sleep(if pages == before { LOOK_WHILE_IDLE } else { LOOK_WHILE_BUSY }).await;
            before = pages;
        }
    }
}

/// Returns how many pages the log had.
async fn copy_if_long(own: &SqlitePool, writer: &SqlitePool, file: &'static File) -> sqlx::Result<i64> {
    let (_, pages, copied): (i64, i64, i64) = sqlx::query_as("PRAGMA wal_checkpoint(NOOP)").fetch_one(own).await?;
    if pages >= LOG_PAGES && copied < pages {
        let copy = async |connection| sqlx::query("PRAGMA wal_checkpoint(PASSIVE)").execute(connection).await;
        for _ in 0..ROUNDS_BESIDE {
            copy(own).await?;
            // SQLite would leave all the flushing to the copy that reaches the log's end.
            let flushed = spawn_blocking(|| file.sync_data()).await.map_err(io::Error::from)?;
            // The writes report whatever else is wrong with the disk.
            flushed.inspect_err(|error| tracing::error!(%error, "the database's file could not be flushed"))?;
        }
        // The log starts again only once all of it is copied, so the rest is copied between two writes.
        copy(writer).await?;
    }
    Ok(pages)
}
