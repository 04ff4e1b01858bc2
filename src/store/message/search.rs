//! Searching the index: FTS5 on SQLite and GIN on PostgreSQL, over the same tokens. The builder can say neither.

use dengon_entity::{conversation, inquiry, participant};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, ConnectionTrait, DbBackend, EntityTrait, QueryFilter, QuerySelect, Statement, Value};

use crate::domain::conversation::ConversationKind;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, MessageId, UserId};
use crate::domain::message::search::{SearchScope, Token};
use crate::store::database::db::Db;
use crate::store::select::tuple;
use crate::store::values::Stored;

/// PostgreSQL's index knows no order, so it would find every match of a common term before returning any. A search
/// therefore first scans this many of the newest entries, which often fill its page.
const RECENT: i64 = 2_000;
/// How many of everyone's matches a search goes through, before it names the user's groups instead.
const WALKED: i64 = 5_000;

fn joined(tokens: &[Token], separator: &str) -> String {
    tokens.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

impl Db {
    /// The conversations that are in a scope only for now: a user's groups, and what is escalated or has been transferred
    /// to a team. Of the groups, it returns no more than `limit`.
    pub async fn conversations_now_in(&self, scope: &SearchScope, limit: Option<u64>) -> Result<Vec<ConversationId>> {
        match scope {
            SearchScope::Conversation(_) => Ok(Vec::new()),
            SearchScope::Inbox(team) => {
                use inquiry::Column::{ActiveAt, EscalatedTo, FirstInboxId, InboxId};
                let transferred = InboxId.eq(team).and(FirstInboxId.is_not_null());
                self.inquiries_where(EscalatedTo.eq(team).or(transferred).and(ActiveAt.is_not_null())).await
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
