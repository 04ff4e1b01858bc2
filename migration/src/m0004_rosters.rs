//! The fourth format: the change log keeps a large audience once, rather than in each event.

use sea_orm_migration::MigrationTrait;
use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::{big_integer, blob, text_null};

use crate::tables::{index, indexes, table};

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0004_rosters"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    /// SQLite too, so that a start that is cut short leaves the format as it was.
    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }

    async fn up(&self, m: &SchemaManager) -> Result<(), DbErr> {
        table(m, "dengon_roster", &["key"], [blob("key"), big_integer("used_after"), text_null("users")]).await?;
        indexes(m, [index("dengon_roster", "unused", &["used_after"])]).await?;
        m.alter_table(Table::alter().table("change_log").add_column(text_null("rostered")).take()).await
    }
}
