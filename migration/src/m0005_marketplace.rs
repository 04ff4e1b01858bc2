//! The fifth format: arranged chats and freezing, reports with their evidence, suspensions, inboxes' blocks, and notes that
//! are for the team alone or deleted.

use sea_orm_migration::MigrationTrait;
use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::{big_integer, big_integer_null, boolean, integer, integer_null, text, text_null};

use crate::dialect::byte_order;
use crate::tables::{index, indexes, sparse_index, table};

/// Earlier formats did not record whose metadata an inquiry has, so one that a user opened stays unmanaged.
const MANAGED_IF_THE_BACKEND_MADE_IT: &str = "UPDATE conversation SET managed = TRUE WHERE creator_id IS NULL";

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0005_marketplace"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    /// SQLite too, so that a start that is cut short leaves the format as it was.
    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }

    async fn up(&self, m: &SchemaManager) -> Result<(), DbErr> {
        let flag = |name| boolean(name).default(false).take();
        let columns = [
            ("conversation", text_null("subject")),
            ("conversation", flag("managed")),
            ("conversation", flag("frozen")),
            ("account", text_null("suspension")),
            ("inbox", flag("receives_reports")),
            ("inquiry", text_null("report_category")),
            ("inquiry", byte_order(m, text_null("reported_id"))),
            ("log_entry", integer_null("team_only_after")),
            ("log_entry", big_integer_null("deleted_at")),
            ("upload", integer("evidence_uses").default(0).take()),
        ];
        for (name, column) in columns {
            m.alter_table(Table::alter().table(name).add_column(column).take()).await?;
        }
        m.get_connection().execute_unprepared(MANAGED_IF_THE_BACKEND_MADE_IT).await?;

        let evidence = [
            big_integer("report_id"),
            integer("position"),
            text("message_id"),
            text("acting_as"),
            text_null("sender"),
            byte_order(m, text_null("sender_id")),
            text("body"),
            text_null("files"),
            big_integer("created_at"),
            boolean("removed"),
        ];
        table(m, "dengon_evidence", &["report_id", "position"], evidence).await?;
        let block = ["inbox_id", "user_id"];
        table(m, "dengon_inbox_block", &block, block.map(|name| byte_order(m, text(name)))).await?;

        let is_arranged = Expr::col("kind").eq("ARRANGED");
        let all = [
            index("conversation", "arranged", &["creator_id", "peer_id"]).and_where(is_arranged).take(),
            index("inbox", "receives_reports", &["id"]).and_where(Expr::col("receives_reports")).take(),
            sparse_index("inquiry", "reports", &["requester_id"], &["report_category"]),
            sparse_index("inquiry", "reported", &["reported_id", "requester_id"], &["reported_id"]),
            sparse_index("dengon_evidence", "by_sender", &["sender_id"], &["sender_id"]),
            index("dengon_inbox_block", "by_user", &["user_id", "inbox_id"]),
        ];
        indexes(m, all).await
    }
}
