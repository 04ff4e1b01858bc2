//! The search index: FTS5 on SQLite and GIN on PostgreSQL, over the same tokens. The builder can say neither.

use dengon_entity::{conversation, inquiry, message, participant, search_progress};
use sea_orm::sea_query::{Expr, ExprTrait, Order, Query, SelectStatement};
use sea_orm::{ColumnTrait, ConnectionTrait, DbBackend, EntityTrait, QueryFilter, QuerySelect, Statement, Value};

use super::messages;
use crate::domain::conversation::ConversationKind;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::message::search::{Entry, SearchScope, Token};
use crate::domain::time::Timestamp;
use crate::store::database::db::Db;
use crate::store::database::failure::log_as_internal;
use crate::store::database::tx::HousekeepingTx;
use crate::store::record::record;
use crate::store::select::{KEYS_PER_STATEMENT, col, tuple};
use crate::store::values::{Stored, to_json};

/// PostgreSQL's index knows no order, so it would find every match of a common term before returning any. A search
/// therefore first scans this many of the newest entries, which often fill its page.
const RECENT: i64 = 2_000;
/// How many of everyone's matches a search goes through, before it names the user's groups instead.
const WALKED: i64 = 5_000;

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

fn joined(tokens: &[Token], separator: &str) -> String {
    tokens.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

/// What [`with_entries`] selects.
type EntryRow =
    (ConversationId, i32, Timestamp, String, Option<UserId>, Option<UserId>, Option<UserId>, Option<InboxId>);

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
            ]
            .map(col),
        )
        .exprs([conversation::Column::CreatorId, conversation::Column::PeerId].map(col))
        .exprs([inquiry::Column::RequesterId, inquiry::Column::InboxId].map(col))
        .left_join(conversation::Entity, col(conversation::Column::Id).eq(id()))
        .left_join(inquiry::Entity, col(inquiry::Column::ConversationId).eq(id()))
}

fn entry((conversation_id, sequence, created_at, body, creator, peer, requester, inbox): EntryRow) -> Entry {
    // A group has a creator too, but its members change, so its messages are filed under none of them.
    let members = [creator.filter(|_| peer.is_some()), peer, requester].into_iter().flatten().map(SearchScope::Member);
    Entry::new(MessageId { conversation_id, sequence }, created_at, &body, members.chain(inbox.map(SearchScope::Inbox)))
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

    /// The conversations that are in a scope only for now: a user's groups, and what is escalated to a team. Of the
    /// groups, it returns no more than `limit`.
    pub async fn conversations_now_in(&self, scope: &SearchScope, limit: Option<u64>) -> Result<Vec<ConversationId>> {
        match scope {
            SearchScope::Conversation(_) => Ok(Vec::new()),
            SearchScope::Inbox(team) => {
                self.inquiries_where(inquiry::Column::EscalatedTo.eq(team).and(inquiry::Column::ActiveAt.is_not_null()))
                    .await
            }
            SearchScope::Member(user) => {
                let groups = participant::Entity::find()
                    .inner_join(conversation::Entity)
                    .filter(participant::Column::UserId.eq(user).and(participant::Column::ListedAt.is_not_null()))
                    .filter(conversation::Column::Kind.eq(&ConversationKind::Group));
                Ok(groups.limit(limit).select_only().column(conversation::Column::Id).into_tuple().all(self).await?)
            }
        }
    }

    /// The messages below a rank that have `all` of some tokens and `any` of others, newest first, each with its rank.
    pub async fn candidates(
        &self,
        all: &[Token],
        any: &[Token],
        below: i64,
        limit: usize,
    ) -> Result<Vec<(i64, MessageId)>> {
        if self.get_database_backend() != DbBackend::Postgres {
            let sql = "SELECT rowid, conversation_id, sequence FROM search WHERE search MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?";
            let query = format!("{} AND ({})", joined(all, " AND "), joined(any, " OR "));
            return self.ranked(sql, vec![query.into(), below.into(), (limit as i64).into()]).await;
        }
        let values: Vec<Value> = vec![all.to_vec().into(), any.to_vec().into(), below.into(), (limit as i64).into()];
        let recent = format!(
            "SELECT id, conversation_id, sequence FROM (SELECT * FROM search WHERE id < $3 ORDER BY id DESC LIMIT {RECENT}) recent
            WHERE tokens @> $1 AND tokens && $2 ORDER BY id DESC LIMIT $4"
        );
        let found = self.ranked(&recent, values.clone()).await?;
        if found.len() == limit {
            return Ok(found);
        }
        // The OFFSET keeps the planner from walking the whole table in order instead.
        let indexed = "SELECT * FROM (SELECT id, conversation_id, sequence FROM search WHERE tokens @> $1 AND tokens && $2 OFFSET 0) found
            WHERE id < $3 ORDER BY id DESC LIMIT $4";
        self.ranked(indexed, values).await
    }

    /// As [`Self::candidates`], among the conversations in a user's list, and at a cost that does not depend on how many
    /// those are: it goes through everyone's matches. `None` if there are too many of others' for that.
    pub async fn candidates_listed_for(
        &self,
        all: &[Token],
        user: &UserId,
        below: i64,
        limit: usize,
    ) -> Result<Option<Vec<(i64, MessageId)>>> {
        let is_postgres = self.get_database_backend() == DbBackend::Postgres;
        let (tokens, [user_at, tokens_at, below_at, limit_at]): (Value, _) = match is_postgres {
            true => (all.to_vec().into(), ["$1", "$2", "$3", "$4"]),
            false => (joined(all, " AND ").into(), ["?1", "?2", "?3", "?4"]),
        };
        let values = vec![user.value(), tokens, below.into(), (limit as i64).into()];
        // Not a join, which a planner might start from the user's side.
        let listed = format!(
            "(SELECT listed_at FROM participant WHERE conversation_id = found.conversation_id AND user_id = {user_at}) IS NOT NULL"
        );
        let own = |found: &str| {
            format!(
                "SELECT id, conversation_id, sequence FROM ({found}) found WHERE {listed} ORDER BY id DESC LIMIT {limit_at}"
            )
        };
        let (newest, matches) = if is_postgres {
            let recent = format!("SELECT * FROM search WHERE id < {below_at} ORDER BY id DESC LIMIT {RECENT}");
            (
                format!("SELECT * FROM ({recent}) recent WHERE tokens @> {tokens_at}"),
                format!(
                    "SELECT * FROM (SELECT * FROM search WHERE tokens @> {tokens_at} OFFSET 0) every WHERE id < {below_at} LIMIT {WALKED}"
                ),
            )
        } else {
            let matches = format!(
                "SELECT rowid AS id, conversation_id, sequence FROM search WHERE search MATCH {tokens_at} AND rowid < {below_at}
                ORDER BY rowid DESC LIMIT {WALKED}"
            );
            (matches.clone(), matches)
        };
        let found = self.ranked(&own(&newest), values.clone()).await?;
        if found.len() == limit {
            return Ok(Some(found));
        }
        // The row of rank 0 says that there were too many.
        let whole = format!(
            "WITH matches AS ({matches}) SELECT * FROM ({}) own UNION ALL SELECT 0, 0, 0 WHERE (SELECT count(*) FROM matches) = {WALKED}",
            own("SELECT * FROM matches")
        );
        let found = self.ranked(&whole, values).await?;
        Ok(found.iter().all(|(rank, _)| *rank > 0).then_some(found))
    }

    async fn ranked(&self, sql: &str, values: Vec<Value>) -> Result<Vec<(i64, MessageId)>> {
        let rows = self.query_all_raw(Statement::from_sql_and_values(self.get_database_backend(), sql, values)).await?;
        let candidate = |(rank, conversation_id, sequence)| (rank, MessageId { conversation_id, sequence });
        rows.iter().map(|row| tuple(row).map(candidate)).collect()
    }
}

impl HousekeepingTx {
    /// Saves the entries and the progress that they make, unless another node has moved the index on from `from`.
    pub async fn advance_search(&self, from: &SearchProgress, to: &SearchProgress, entries: Vec<Entry>) -> Result<()> {
        use search_progress::Column::{Id, N, RebuiltTo};
        // First, since the lock on this row keeps the other nodes from saving the same entries.
        let advance = search_progress::Entity::update_many()
            .col_expr(N, Expr::val(to.n))
            .col_expr(RebuiltTo, Expr::val(to.rebuilt_to.value()))
            .filter(Id.eq(from.id).and(N.eq(from.n)))
            .filter(from.rebuilt_to.map_or(RebuiltTo.is_null(), |last| RebuiltTo.eq(&last)));
        if advance.exec(&self.db).await?.rows_affected > 0 { self.save_entries(entries).await } else { Ok(()) }
    }

    async fn save_entries(&self, mut entries: Vec<Entry>) -> Result<()> {
        // FTS5 writes a new segment whenever the ranks stop rising.
        entries.sort_by_key(|entry| (entry.rank, entry.id));
        entries.dedup_by_key(|entry| entry.id);
        let (gone, kept): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.tokens.is_empty());
        let backend = self.db.get_database_backend();
        let (delete, save) = if backend == DbBackend::Postgres {
            (
                "DELETE FROM search USING jsonb_array_elements($1::jsonb) e
                WHERE id = (e->>0)::bigint AND conversation_id = (e->>1)::bigint",
                "INSERT INTO search SELECT (e->>0)::bigint, (e->>1)::bigint, (e->>2)::integer, (e->>3)::integer[]
                FROM jsonb_array_elements($1::jsonb) e ON CONFLICT (id, conversation_id) DO UPDATE SET tokens = excluded.tokens",
            )
        } else {
            (
                "DELETE FROM search WHERE rowid IN (SELECT value->>0 FROM json_each(?))",
                "INSERT OR REPLACE INTO search (rowid, conversation_id, sequence, tokens)
                SELECT value->>0, value->>1, value->>2, value->>3 FROM json_each(?)",
            )
        };
        for (sql, entries) in [(delete, gone), (save, kept)].into_iter().filter(|(_, entries)| !entries.is_empty()) {
            // PostgreSQL reads this as an array, and FTS5 as words.
            let tokens = |entry: &Entry| to_json(&entry.tokens).replace('[', "{").replace(']', "}");
            let rows: Vec<_> = entries
                .iter()
                .map(|entry| (entry.rank, entry.id.conversation_id, entry.id.sequence, tokens(entry)))
                .collect();
            self.db.execute_raw(Statement::from_sql_and_values(backend, sql, [to_json(&rows).into()])).await?;
        }
        Ok(())
    }
}
