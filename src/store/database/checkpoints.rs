//! Copies SQLite's write-ahead log into the database beside the writes. Left to itself, SQLite does that within a commit, and
//! every send waits for it. Commits are on disk once they are in the log, so none of this bears on durability.

use std::time::Duration;

use sqlx::SqlitePool;

use super::connect::Store;

/// The busiest pages are then copied once for many commits.
const LOG_PAGES: i64 = 7_000;
const LOOK_WHILE_BUSY: Duration = Duration::from_millis(50);
const LOOK_WHILE_IDLE: Duration = Duration::from_millis(500);

impl Store {
    /// Runs until it is dropped, where there is anything to do.
    pub async fn keep_log_short(&self) {
        let Some(own) = &self.checkpointer else { return };

        let (writer, mut before) = (self.writer.pool.get(), 0);
        loop {
            // The writes report whatever is wrong with the disk.
            let pages = copy_if_long(own, writer.get_sqlite_connection_pool()).await.unwrap_or(before);
            tokio::time::sleep(if pages == before { LOOK_WHILE_IDLE } else { LOOK_WHILE_BUSY }).await;
            before = pages;
        }
    }
}

/// Returns how many pages the log had.
async fn copy_if_long(own: &SqlitePool, writer: &SqlitePool) -> sqlx::Result<i64> {
    let (_, pages, copied): (i64, i64, i64) = sqlx::query_as("PRAGMA wal_checkpoint(NOOP)").fetch_one(own).await?;
    if pages >= LOG_PAGES && copied < pages {
        // The log starts again only once all of it is copied, so what came meanwhile is copied between two writes.
        for connection in [own, writer] {
            sqlx::query("PRAGMA wal_checkpoint(PASSIVE)").execute(connection).await?;
        }
    }
    Ok(pages)
}
