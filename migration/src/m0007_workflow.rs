//! The seventh format: inboxes' settings, labels, saved replies, timers, ratings and transfers.

use sea_orm_migration::MigrationTrait;
use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::{big_integer, big_integer_null, blob, boolean, integer, text, text_null};

use crate::dialect::byte_order;
use crate::tables::{index, indexes, sparse_index, table};

/// Nothing says who solved an old inquiry, so none that is solved can be escalated for what was asked before.
const FIND_REPLIES: &str = r#"
    UPDATE inquiry SET
        quiet_since = coalesce(active_at, status_changed_at),
        settled_sequence = CASE WHEN status = 'SOLVED' THEN requester_sequence ELSE 0 END,
        reply_sequence = coalesce((
            SELECT sequence FROM message
            WHERE message.conversation_id = inquiry.conversation_id AND acting_as LIKE '{"subject":{"inbox":%'
                AND uncounted IS NULL AND (extras IS NULL OR extras NOT LIKE '%"by_bot":%')
            ORDER BY sequence DESC LIMIT 1), 0)"#;

const FIND_QUESTIONS: &str = r#"
    UPDATE inquiry SET unanswered_since = (
        SELECT created_at FROM message
        WHERE message.conversation_id = inquiry.conversation_id AND sequence > reply_sequence
            AND acting_as LIKE '{"subject":{"user":%' AND uncounted IS NULL
        ORDER BY sequence LIMIT 1)
    WHERE status <> 'SOLVED' AND requester_sequence > reply_sequence"#;

const COUNT_WORKLOADS: &str = "
    INSERT INTO inbox_tally (inbox_id, status, total)
    SELECT inbox_id, 'ASSIGNED:' || assignee_id, count(*) FROM inquiry
    WHERE assignee_id IS NOT NULL AND status <> 'SOLVED' GROUP BY inbox_id, assignee_id";

const QUEUES: [(&str, &str, &str); 4] = [
    ("latest", "inbox_id", "active_at"),
    ("waiting", "inbox_id", "status_changed_at"),
    ("escalated_latest", "escalated_to", "active_at"),
    ("escalated_waiting", "escalated_to", "status_changed_at"),
];

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0007_workflow"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    /// SQLite too, so that a start that is cut short leaves the format as it was.
    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }

    async fn up(&self, m: &SchemaManager) -> Result<(), DbErr> {
        add_columns(m).await?;
        // The queues' indexes are made again without the snoozed, who are listed by their marks.
        for (name, ..) in QUEUES {
            m.drop_index(Index::drop().name(format!("inquiry_{name}")).to_owned()).await?;
        }
        for statement in [FIND_REPLIES, FIND_QUESTIONS, COUNT_WORKLOADS] {
            m.get_connection().execute_unprepared(statement).await?;
        }
        add_tables(m).await?;
        add_indexes(m).await
    }
}

async fn add_columns(m: &SchemaManager<'_>) -> Result<(), DbErr> {
    let (flag, id) = (|name| boolean(name).default(false).take(), |name| byte_order(m, text_null(name)));
    let columns = [
        ("account", flag("away")),
        ("inbox", text_null("settings")),
        ("inquiry", id("first_inbox_id")),
        ("inquiry", id("first_reply_by")),
        ("inquiry", integer("reply_sequence").default(0).take()),
        ("inquiry", integer("settled_sequence").default(0).take()),
        ("inquiry", big_integer_null("unanswered_since")),
        ("inquiry", big_integer("quiet_since").default(0).take()),
        ("inquiry", big_integer_null("snoozed_until")),
        ("inquiry", big_integer_null("reply_due_at")),
        ("inquiry", flag("overdue")),
        ("inquiry", big_integer_null("solve_at")),
        ("inquiry", big_integer_null("escalate_at")),
        ("inquiry", big_integer_null("rated_at")),
        ("inquiry", text_null("workflow")),
        ("log_entry", text_null("label")),
        ("log_entry", big_integer_null("until")),
        ("log_entry", id("inbox_id")),
    ];
    for (name, column) in columns {
        m.alter_table(Table::alter().table(name).add_column(column).take()).await?;
    }
    Ok(())
}

async fn add_tables(m: &SchemaManager<'_>) -> Result<(), DbErr> {
    let id = |name| byte_order(m, text(name));
    let label = [id("inbox_id"), blob("key"), text("name"), big_integer_null("applied_at")];
    table(m, "dengon_known_label", &["inbox_id", "key"], label).await?;
    table(m, "dengon_saved_reply", &["inbox_id", "title"], [id("inbox_id"), id("title"), text("body")]).await?;
    let mark = [
        big_integer("conversation_id"),
        blob("mark"),
        id("inbox_id"),
        id("status"),
        big_integer("status_changed_at"),
        big_integer("active_at"),
    ];
    table(m, "dengon_queue_mark", &["conversation_id", "mark", "inbox_id"], mark).await
}

async fn add_indexes(m: &SchemaManager<'_>) -> Result<(), DbErr> {
    let awake = QUEUES.map(|(name, inbox, order)| {
        sparse_index("inquiry", name, &[inbox, "status", order, "conversation_id"], &["active_at", inbox])
            .and_where(Expr::col("snoozed_until").is_null())
            .take()
    });
    let marked =
        |name, order| index("dengon_queue_mark", name, &["inbox_id", "mark", "status", order, "conversation_id"]);
    let due =
        |name, inbox| sparse_index("inquiry", name, &[inbox, "overdue", "reply_due_at"], &["reply_due_at", inbox]);
    let with = |name, column| sparse_index("inquiry", name, &["inbox_id", column], &[column]);
    let others = [
        marked("latest", "active_at"),
        marked("waiting", "status_changed_at"),
        due("due", "inbox_id"),
        due("escalated_due", "escalated_to"),
        with("to_solve", "solve_at"),
        with("to_escalate", "escalate_at"),
        with("rated", "rated_at"),
        with("transferred", "first_inbox_id"),
        index("inbox", "teams", &["id"]).and_where(Expr::col("kind").eq("TEAM")).take(),
        sparse_index("dengon_known_label", "recent", &["inbox_id", "applied_at"], &["applied_at"]),
    ];
    indexes(m, awake.into_iter().chain(others)).await
}
