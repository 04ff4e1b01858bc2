//! The search index: FTS5 on SQLite and GIN on PostgreSQL, over the same tokens. The builder can say neither.

use dengon_entity::{conversation, inquiry, message, participant, search_progress};
use sea_orm::sea_query::{Expr, ExprTrait, Order, Query, SelectStatement};
use sea_orm::{DbBackend, Statement, Value};

use super::messages;
use crate::domain::conversation::ConversationKind;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::message::search::{Entry, Scope, Token};
use crate::store::database::db::{Db, HousekeepingTx, corrupt};
use crate::store::record::{Cells, Record, Stored, record, to_json};
use crate::store::select::{KEYS_PER_STATEMENT, col, is};

/// GIN knows no order, so it finds every match before any is returned. For a common term, the newest of these do instead.
const RECENT: i64 = 2_000;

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

/// Selects what [`read_entry`] reads, from `select`'s messages.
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

fn read_entry(cells: &mut Cells) -> Result<Entry> {
    let id = MessageId { conversation_id: cells.next()?, sequence: cells.next()? };
    let (created_at, body): (_, String) = (cells.next()?, cells.next()?);
    let [creator, peer, requester]: [Option<UserId>; 3] = [cells.next()?, cells.next()?, cells.next()?];
    let members = [creator.filter(|_| peer.is_some()), peer, requester].into_iter().flatten().map(Scope::Member);
    Ok(Entry::new(id, created_at, &body, members.chain(cells.next::<Option<InboxId>>()?.map(Scope::Inbox))))
}

impl Db {
    pub async fn search_progress(&self) -> Result<SearchProgress> {
        self.records(&SearchProgress::select())
            .await?
            .pop()
            .ok_or_else(|| corrupt("the search index has no progress row"))
    }

    /// The entries that these messages should have now.
    pub async fn entries(&self, ids: &[MessageId]) -> Result<Vec<Entry>> {
        let mut entries = Vec::with_capacity(ids.len());
        for ids in ids.chunks(KEYS_PER_STATEMENT) {
            entries.extend(self.rows(with_entries(&mut messages::by_id(ids)), read_entry).await?);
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
        self.rows(with_entries(&mut select), read_entry).await
    }

    /// The conversations that are in a scope only for now: a user's groups, and what is escalated to a team.
    pub async fn conversations_now_in(&self, scope: &Scope) -> Result<Vec<ConversationId>> {
        let mut select = Query::select();
        match scope {
            Scope::Conversation(_) => return Ok(Vec::new()),
            Scope::Inbox(team) => select
                .expr(col(inquiry::Column::ConversationId))
                .from(inquiry::Entity)
                .and_where(is(inquiry::Column::EscalatedTo, team).and(col(inquiry::Column::ActiveAt).is_not_null())),
            Scope::Member(user) => select
                .expr(col(conversation::Column::Id))
                .from(participant::Entity)
                .inner_join(
                    conversation::Entity,
                    col(conversation::Column::Id).eq(col(participant::Column::ConversationId)),
                )
                .and_where(is(participant::Column::UserId, user).and(col(participant::Column::ListedAt).is_not_null()))
                .and_where(is(conversation::Column::Kind, &ConversationKind::Group)),
        };
        self.rows(&select, |cells| cells.next()).await
    }

    /// The messages below a rank that have `all` of some tokens and `any` of others, newest first, each with its rank.
    pub async fn candidates(
        &self,
        all: &[Token],
        any: &[Token],
        below: i64,
        limit: usize,
    ) -> Result<Vec<(i64, MessageId)>> {
        let run = async |sql: &str, values: Vec<Value>| {
            let read = |cells: &mut Cells| {
                Ok((cells.next()?, MessageId { conversation_id: cells.next()?, sequence: cells.next()? }))
            };
            self.raw_rows(Statement::from_sql_and_values(self.backend(), sql, values), read).await
        };
        if self.backend() != DbBackend::Postgres {
            let sql = "SELECT rowid, conversation_id, sequence FROM search WHERE search MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?";
            let query = format!("{} AND ({})", joined(all, " AND "), joined(any, " OR "));
            return run(sql, vec![query.into(), below.into(), (limit as i64).into()]).await;
        }
        let values: Vec<Value> = vec![all.to_vec().into(), any.to_vec().into(), below.into(), (limit as i64).into()];
        let recent = format!(
            "SELECT id, conversation_id, sequence FROM (SELECT * FROM search WHERE id < $3 ORDER BY id DESC LIMIT {RECENT}) recent
            WHERE tokens @> $1 AND tokens && $2 ORDER BY id DESC LIMIT $4"
        );
        let found = run(&recent, values.clone()).await?;
        if found.len() == limit {
            return Ok(found);
        }
        // The OFFSET keeps the planner from walking the whole table in order instead.
        let indexed = "SELECT * FROM (SELECT id, conversation_id, sequence FROM search WHERE tokens @> $1 AND tokens && $2 OFFSET 0) found
            WHERE id < $3 ORDER BY id DESC LIMIT $4";
        run(indexed, values).await
    }
}

impl HousekeepingTx {
    /// Returns false if another node has moved the index on meanwhile. It holds them off from here.
    pub async fn advance_search(&mut self, from: &SearchProgress, to: &SearchProgress) -> Result<bool> {
        use search_progress::Column::{Id, N, RebuiltTo};
        let mut update = Query::update();
        update.table(search_progress::Entity).value(N, to.n).value(RebuiltTo, to.rebuilt_to.value());
        update.and_where(is(Id, &from.id)).and_where(is(N, &from.n));
        update.and_where(from.rebuilt_to.map_or(col(RebuiltTo).is_null(), |last| is(RebuiltTo, &last)));
        Ok(self.0.run(&update).await? > 0)
    }

    pub async fn save_entries(&mut self, mut entries: Vec<Entry>) -> Result<()> {
        // FTS5 writes a new segment whenever the ranks stop rising.
        entries.sort_by_key(|entry| (entry.rank, entry.id));
        entries.dedup_by_key(|entry| entry.id);
        let (gone, kept): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.tokens.is_empty());
        let (delete, save) = if self.0.backend() == DbBackend::Postgres {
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
            self.0
                .raw_rows(Statement::from_sql_and_values(self.0.backend(), sql, [to_json(&rows).into()]), |_| Ok(()))
                .await?;
        }
        Ok(())
    }
}
