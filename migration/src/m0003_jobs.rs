//! The third format: one table for timed work, with a row for all that earlier formats left half done.

use sea_orm_migration::MigrationTrait;
use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::{big_integer, text};

use crate::dialect::byte_order;
use crate::tables::{index, indexes, table};

/// The sweep and the pruning schedule themselves from here on. The job for broadcasts ends if it finds none.
const FIRST_JOBS: &str =
    "INSERT INTO job (kind, key, run_at) VALUES ('SWEEP', '', 0), ('PRUNE_OUTBOX', '', 0), ('BROADCASTS', '', 0)";

const UNFINISHED_ERASURES: &str =
    "INSERT INTO job (kind, key, run_at) SELECT DISTINCT 'ERASURE', user_id, 0 FROM erasure";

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
        table(m, "job", &["kind", "key"], job).await?;
        let by_user = index("erasure", "by_user", &["user_id", "conversation_id"]);
        indexes(m, [index("job", "due", &["run_at"]), by_user]).await?;
        for statement in [FIRST_JOBS, UNFINISHED_ERASURES, DROP_PLACEHOLDERS] {
            m.get_connection().execute_unprepared(statement).await?;
        }
        Ok(())
    }
}
