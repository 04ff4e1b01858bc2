//! Keeping the search index: how far it has come, and adding and removing its entries.

use dengon_entity::{conversation, inquiry, message, search_progress, unindexed};
use sea_orm::sea_query::{Expr, ExprTrait, LockBehavior, LockType, Order, Query, SelectStatement};
use sea_orm::{ColumnTrait, ConnectionTrait, DbBackend, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Statement};

use super::messages;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::message::search::{self, Entry, SearchScope, Unindexed};
use crate::domain::message::{Extras, Message};
use crate::domain::outcome::Progress;
use crate::domain::time::Timestamp;
use crate::store::database::db::Db;
use crate::store::database::failure::log_as_internal;
use crate::store::database::tx::{HousekeepingTx, Tx};
use crate::store::record::record;
use crate::store::select::{KEYS_PER_STATEMENT, col};
use crate::store::values::{Stored, to_json};

/// FTS5's own defaults.
const USUAL_AUTOMERGE: i64 = 4;
const DELETED_PERCENT: i64 = 10;
const PAGES_PER_MERGE: i64 = 100;

/// How far the index has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchProgress {
    id: i32,
    /// The last commit that it reflects.
    pub n: i64,
    /// While it is being built anew, the last message reached.
    pub rebuilt_to: Option<MessageId>,
}

record!(SearchProgress in search_progress { id, n, rebuilt_to });

record!(Unindexed in unindexed { conversation_id, first_sequence, last_sequence });

/// What [`with_entries`] selects.
type EntryRow =
    (ConversationId, i32, Timestamp, String, Extras, Option<UserId>, Option<UserId>, Option<UserId>, Option<InboxId>);

/// Selects an [`EntryRow`] for each of `select`'s messages.
fn with_entries(select: &mut SelectStatement) -> &mut SelectStatement {
    let id = || col(message::Column::ConversationId);
    select
        .exprs(
            [
                message::Column::ConversationId,
                message::Column::Sequence,
                message::Column::CreatedAt,
                message::Column::Body,
                message::Column::Extras,
            ]
            .map(col),
        )
        .exprs([conversation::Column::CreatorId, conversation::Column::PeerId].map(col))
        .exprs([inquiry::Column::RequesterId, inquiry::Column::InboxId].map(col))
        .left_join(conversation::Entity, col(conversation::Column::Id).eq(id()))
        .left_join(inquiry::Entity, col(inquiry::Column::ConversationId).eq(id()))
}

fn entry((conversation_id, sequence, created_at, body, extras, creator, peer, requester, inbox): EntryRow) -> Entry {
    // A group has a creator too, but its members change, so its messages are filed under none of them.
    let members = [creator.filter(|_| peer.is_some()), peer, requester].into_iter().flatten().map(SearchScope::Member);
    Entry::new(
        MessageId { conversation_id, sequence },
        created_at,
        &body,
        &extras,
        members.chain(inbox.map(SearchScope::Inbox)),
    )
}

impl Db {
    pub async fn search_progress(&self) -> Result<SearchProgress> {
        self.record(search_progress::Entity::find())
            .await?
            .ok_or_else(|| log_as_internal("the search index has no progress row"))
    }

    /// The entries that these messages should have now.
    pub async fn entries(&self, ids: &[MessageId]) -> Result<Vec<Entry>> {
        let mut entries = Vec::with_capacity(ids.len());
        for ids in ids.chunks(KEYS_PER_STATEMENT) {
            entries.extend(self.tuples(with_entries(&mut messages::by_id(ids))).await?.into_iter().map(entry));
        }
        Ok(entries)
    }

    /// The same for the next messages of all, in order of id.
    pub async fn entries_after(&self, last: MessageId, limit: u64) -> Result<Vec<Entry>> {
        let id = || [message::Column::ConversationId, message::Column::Sequence].map(col);
        let mut select = Query::select();
        select.from(message::Entity).limit(limit);
        select
            .and_where(Expr::tuple(id()).gt(Expr::tuple([last.conversation_id.value().into(), last.sequence.into()])));
        for column in id() {
            select.order_by_expr(column, Order::Asc);
        }
        Ok(self.tuples(with_entries(&mut select)).await?.into_iter().map(entry).collect())
    }

    /// The first of what imports have left to be indexed.
    pub async fn unindexed(&self, limit: u64) -> Result<Vec<Unindexed>> {
        use unindexed::Column::{ConversationId, FirstSequence};
        self.records(unindexed::Entity::find().order_by_asc(ConversationId).order_by_asc(FirstSequence).limit(limit))
            .await
    }

    async fn command_fts5(&self, name: &str, value: i64) -> Result<()> {
        let sql = "INSERT INTO search (search, rank) VALUES (?, ?)";
        self.execute_raw(Statement::from_sql_and_values(DbBackend::Sqlite, sql, [name.into(), value.into()])).await?;
        Ok(())
    }

    async fn rows_changed_so_far(&self) -> Result<i64> {
        Ok(self.tuples(Query::select().expr(Expr::cust("total_changes()"))).await?.pop().unwrap_or(0))
    }

    async fn remove_entries(&self, ranked: Vec<(i64, ConversationId)>) -> Result<()> {
        let sql = match self.get_database_backend() {
            DbBackend::Postgres => {
                "DELETE FROM search USING jsonb_array_elements($1::jsonb) e
            WHERE id = (e->>0)::bigint AND conversation_id = (e->>1)::bigint"
            }
            _ => "DELETE FROM search WHERE rowid IN (SELECT value->>0 FROM json_each(?))",
        };
        self.execute_for_each(sql, &ranked).await
    }

    async fn execute_for_each(&self, sql: &str, rows: &[impl serde::Serialize + Sync]) -> Result<()> {
        if !rows.is_empty() {
            self.execute_raw(Statement::from_sql_and_values(self.get_database_backend(), sql, [to_json(rows).into()]))
                .await?;
        }
        Ok(())
    }
}

impl Tx {
    pub async fn leave_to_be_indexed(&self, messages: &[Unindexed]) -> Result<()> {
        self.insert(messages.iter().collect()).await
    }

    /// Takes the lock that [`Self::unindex`] would wait for, unless another has it.
    pub async fn try_lock_search(&self) -> Result<bool> {
        let row = search_progress::Entity::find().lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
        Ok(!self.is_shared() || !row.all(&self.db).await?.is_empty())
    }

    /// For messages that this write deletes, which the indexer could then no longer place. It comes before any change.
    pub async fn unindex(&self, messages: &[&Message]) -> Result<()> {
        // An indexer that has read them either has saved their entries by then, or will find that they are gone.
        if self.is_shared() && !messages.is_empty() {
            search_progress::Entity::find().lock_exclusive().all(&self.db).await?;
        }
        let ranked = messages.iter().map(|message| (search::rank_of(message), message.conversation_id)).collect();
        if self.is_shared() || messages.is_empty() {
            return self.remove_entries(ranked).await;
        }
        // FTS5 counts each deletion as a page written, and would merge that many pages on each of its levels.
        self.command_fts5("automerge", 0).await?;
        self.remove_entries(ranked).await?;
        self.command_fts5("automerge", USUAL_AUTOMERGE).await
    }
}

impl HousekeepingTx {
    /// Saves the entries and the progress that they make, unless another node has moved the index on from `from`.
    pub async fn advance_search(
        &self,
        from: &SearchProgress,
        to: &SearchProgress,
        entries: Vec<Entry>,
        imported: &[Unindexed],
    ) -> Result<()> {
        use search_progress::Column::{Id, N, RebuiltTo};
        // First, since the lock on this row keeps the other nodes from saving the same entries.
        let advance = search_progress::Entity::update_many()
            .col_expr(N, Expr::val(to.n))
            .col_expr(RebuiltTo, Expr::val(to.rebuilt_to.value()))
            .filter(Id.eq(from.id).and(N.eq(from.n)))
            .filter(from.rebuilt_to.map_or(RebuiltTo.is_null(), |last| RebuiltTo.eq(&last)));
        if advance.exec(&self.db).await?.rows_affected > 0 {
            self.save_entries(entries).await?;
            self.cross_off(imported).await?;
        }
        Ok(())
    }

    /// For SQLite: rewrites some of the segments that hold deleted entries. One common token can take it a few tenths of a second.
    pub async fn tidy_search(&self) -> Result<Progress> {
        self.db.command_fts5("deletemerge", DELETED_PERCENT).await?;
        let before = self.db.rows_changed_so_far().await?;
        self.db.command_fts5("merge", PAGES_PER_MERGE).await?;
        // The command itself counts as one.
        let has_merged = self.db.rows_changed_so_far().await? > before + 1;
        self.db.command_fts5("deletemerge", 0).await?;
        Ok(if has_merged { Progress::MoreToDo } else { Progress::CaughtUp })
    }

    async fn save_entries(&self, mut entries: Vec<Entry>) -> Result<()> {
        // FTS5 writes a new segment whenever the ranks stop rising.
        entries.sort_by_key(|entry| (entry.rank, entry.id));
        entries.dedup_by_key(|entry| entry.id);
        let (gone, kept): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.tokens.is_empty());
        self.db.remove_entries(gone.iter().map(|entry| (entry.rank, entry.id.conversation_id)).collect()).await?;
        // A message may have expired, or gone with its conversation, since it was read.
        let sql = match self.db.get_database_backend() {
            DbBackend::Postgres => {
                "INSERT INTO search SELECT (e->>0)::bigint, (e->>1)::bigint, (e->>2)::integer, (e->>3)::integer[]
             FROM jsonb_array_elements($1::jsonb) e
             WHERE (SELECT true FROM message WHERE conversation_id = (e->>1)::bigint AND sequence = (e->>2)::integer)
             ON CONFLICT (id, conversation_id) DO UPDATE SET tokens = excluded.tokens"
            }
            _ => {
                "INSERT OR REPLACE INTO search (rowid, conversation_id, sequence, tokens)
             SELECT value->>0, value->>1, value->>2, value->>3 FROM json_each(?)
             WHERE (SELECT true FROM message WHERE conversation_id = value->>1 AND sequence = value->>2)"
            }
        };
        // PostgreSQL reads this as an array, and FTS5 as words.
        let tokens = |entry: &Entry| to_json(&entry.tokens).replace('[', "{").replace(']', "}");
        let rows: Vec<_> =
            kept.iter().map(|entry| (entry.rank, entry.id.conversation_id, entry.id.sequence, tokens(entry))).collect();
        self.db.execute_for_each(sql, &rows).await
    }

    async fn cross_off(&self, done: &[Unindexed]) -> Result<()> {
        let key = |row: &Unindexed| Expr::tuple([row.conversation_id.value().into(), row.first_sequence.into()]);
        let columns = Expr::tuple([unindexed::Column::ConversationId, unindexed::Column::FirstSequence].map(col));
        if !done.is_empty() {
            let theirs = self.db.among(unindexed::Column::ConversationId, done.iter().map(|row| &row.conversation_id));
            self.db.delete(unindexed::Entity, theirs.and(columns.is_in(done.iter().map(key)))).await?;
        }
        Ok(())
    }
}
