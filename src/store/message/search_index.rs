//! Keeping the search index: how far it has come, and adding and removing its entries.

use std::sync::LazyLock;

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
use crate::store::arrays::as_keys;
use crate::store::cells::{Cells, Columns};
use crate::store::database::db::Db;
use crate::store::database::failure::log_as_internal;
use crate::store::database::tx::{HousekeepingTx, Tx};
use crate::store::record::record;
use crate::store::select::col;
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

/// What [`read_entry`] reads.
static ENTRY: LazyLock<Columns> = LazyLock::new(|| {
    use message::Column::{Body, ConversationId, CreatedAt, Extras, Sequence};
    let own = [ConversationId, Sequence, CreatedAt, Body, Extras].map(col);
    let people = [conversation::Column::CreatorId, conversation::Column::PeerId].map(col);
    Columns::new(own.into_iter().chain(people).chain([inquiry::Column::RequesterId, inquiry::Column::InboxId].map(col)))
});

fn read_entry(cells: &mut Cells) -> Result<Entry> {
    let id = MessageId { conversation_id: cells.next()?, sequence: cells.next()? };
    let (created_at, body, extras): (Timestamp, String, Extras) = (cells.next()?, cells.next()?, cells.next()?);
    let [creator, peer, requester]: [Option<UserId>; 3] = [cells.next()?, cells.next()?, cells.next()?];
    let inbox: Option<InboxId> = cells.next()?;
    // A group has a creator too, but its members change, so its messages are filed under none of them.
    let members = [creator.filter(|_| peer.is_some()), peer, requester].into_iter().flatten().map(SearchScope::Member);
    Ok(Entry::new(id, created_at, &body, &extras, members.chain(inbox.map(SearchScope::Inbox))))
}

impl Db {
    pub async fn search_progress(&self) -> Result<SearchProgress> {
        self.record(search_progress::Entity::find())
            .await?
            .ok_or_else(|| log_as_internal("the search index has no progress row"))
    }

    /// The entries that these messages should have now.
    pub async fn entries(&self, ids: &[MessageId]) -> Result<Vec<Entry>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let ids = as_keys(self.rows_given([false; 2], ids.iter().map(messages::key_of))?);
        self.entries_of(messages::named_by(ids)).await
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
        self.entries_of(select).await
    }

    /// `messages` has no columns yet.
    async fn entries_of(&self, mut messages: SelectStatement) -> Result<Vec<Entry>> {
        let id = || col(message::Column::ConversationId);
        messages.left_join(conversation::Entity, col(conversation::Column::Id).eq(id()));
        messages.left_join(inquiry::Entity, col(inquiry::Column::ConversationId).eq(id()));
        self.by_position(&ENTRY, messages, read_entry).await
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
        if !ranked.is_empty() {
            self.execute_raw(Statement::from_sql_and_values(
                self.get_database_backend(),
                sql,
                [to_json(&ranked).into()],
            ))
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
        if kept.is_empty() {
            return Ok(());
        }
        // PostgreSQL reads this as an array, and FTS5 as words.
        let tokens = |entry: &Entry| to_json(&entry.tokens).replace('[', "{").replace(']', "}");
        let row = |entry: &Entry| {
            [entry.rank.into(), entry.id.conversation_id.value(), entry.id.sequence.into(), tokens(entry).into()]
        };
        let backend = self.db.get_database_backend();
        let mut statement = backend.build(&self.db.rows_given([false; 4], kept.iter().map(row))?);
        // A message may have expired, or gone with its conversation, since it was read.
        let remaining = format!(
            "({}) given WHERE (SELECT true FROM message WHERE conversation_id = column2 AND sequence = column3)",
            statement.sql
        );
        statement.sql = match backend {
            DbBackend::Postgres => format!(
                "INSERT INTO search SELECT column1, column2, column3, column4::integer[] FROM {remaining} \
                ON CONFLICT (id, conversation_id) DO UPDATE SET tokens = excluded.tokens"
            ),
            _ => format!(
                "INSERT OR REPLACE INTO search (rowid, conversation_id, sequence, tokens) SELECT * FROM {remaining}"
            ),
        };
        Ok(self.db.execute_raw(statement).await.map(drop)?)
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
