//! The sixth format: revoked sessions, retention, and what an import has to remember.

use sea_orm_migration::MigrationTrait;
use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::{big_integer, big_integer_null, blob, integer};

use crate::dialect::put_off_tidying_search_index;
use crate::tables::{index, indexes, table};

const NOTHING_HAS_EXPIRED: &str = "UPDATE conversation SET kept_since = created_at";

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0006_custody"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    /// SQLite too, so that a start that is cut short leaves the format as it was.
    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }

    async fn up(&self, m: &SchemaManager) -> Result<(), DbErr> {
        let columns = [
            ("account", big_integer_null("sessions_from")),
            ("conversation", integer("first_sequence").default(1).take()),
            ("conversation", big_integer("kept_since").default(0).take()),
            ("inquiry", integer("expired_entries").default(0).take()),
            ("inquiry", integer("expired_team_notes").default(0).take()),
        ];
        for (name, column) in columns {
            m.alter_table(Table::alter().table(name).add_column(column).take()).await?;
        }
        m.get_connection().execute_unprepared(NOTHING_HAS_EXPIRED).await?;

        put_off_tidying_search_index(m).await?;

        let imported = [big_integer("conversation_id"), blob("key"), big_integer("stored_as")];
        table(m, "dengon_imported", &["conversation_id", "key"], imported).await?;
        let unindexed = [big_integer("conversation_id"), integer("first_sequence"), integer("last_sequence")];
        table(m, "dengon_unindexed", &["conversation_id", "first_sequence"], unindexed).await?;

        let is_open_to_backend = Expr::col("kind").is_in(["INQUIRY", "ARRANGED"]).or(Expr::col("creator_id").is_null());
        let all = [
            index("conversation", "open_to_backend", &["created_at", "id"]).and_where(is_open_to_backend).take(),
            index("conversation", "kept_since", &["kept_since"]),
            index("opening", "by_message", &["conversation_id", "sequence"]),
            index("broadcast", "by_age", &["created_at"]),
        ];
        indexes(m, all).await
    }
}
