//! The third format: one table for timed work, with a row for each erasure that was left half done.

use sea_orm_migration::MigrationTrait;
use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::{big_integer, text};

use crate::dialect::byte_order;
use crate::tables::{index, indexes, table};

/// Broadcasts and the sweep need no row from here, since every start schedules them.
const UNFINISHED_ERASURES: &str =
    "INSERT INTO dengon_job (kind, key, run_at) SELECT DISTINCT 'ERASURE', user_id, 0 FROM erasure";

/// The largest id stood for the part of an erasure that is in no conversation. The job's own row does that now.
const DROP_PLACEHOLDERS: &str = "DELETE FROM erasure WHERE conversation_id = 9223372036854775807";

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0003_jobs"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    /// SQLite too, so that a start that is cut short leaves the format as it was.
    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }

    async fn up(&self, m: &SchemaManager) -> Result<(), DbErr> {
        let job = [byte_order(m, text("kind")), byte_order(m, text("key")), big_integer("run_at")];
        // The prefix is for installations that share a schema with the host app, which may well have a table `job`.
        table(m, "dengon_job", &["kind", "key"], job).await?;
        let by_user = index("erasure", "by_user", &["user_id", "conversation_id"]);
        indexes(m, [index("dengon_job", "due", &["run_at"]), by_user]).await?;
        for statement in [UNFINISHED_ERASURES, DROP_PLACEHOLDERS] {
            m.get_connection().execute_unprepared(statement).await?;
        }
        Ok(())
    }
}
