//! Whole messages, as writes and events need them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use dengon_entity::message::{Column, Entity};
use sea_orm::sea_query::{Expr, ExprTrait, Query, SelectStatement, TableRef};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, Iterable, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    Value,
};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::message::{Message, UnreadExemption};
use crate::domain::time::Timestamp;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::{Record, record};
use crate::store::select::{KEYS_PER_STATEMENT, col, key, keys, tuple};
use crate::store::values::Stored;

record!(Message in message {
    conversation_id, sequence, revision, request_key, fingerprint, client_message_id, body, acting_as, sender, extras,
    quoted_sequence, quote, uncounted, metadata, created_at,
});

impl Db {
    async fn shared_messages(&self, select: Select<Entity>) -> Result<Vec<Arc<Message>>> {
        Ok(self.records(select).await?.into_iter().map(Arc::new).collect())
    }

    pub async fn messages(&self, ids: &[MessageId]) -> Result<Vec<Arc<Message>>> {
        let mut messages = Vec::with_capacity(ids.len());
        for ids in ids.chunks(KEYS_PER_STATEMENT) {
            for row in self.query_all(by_id(ids).exprs(Column::iter().map(col))).await? {
                messages.push(Arc::new(Message::from_row(&row)?));
            }
        }
        Ok(messages)
    }

    /// Whether a message is stored under this request key.
    pub async fn has_request(&self, request_key: Digest) -> Result<bool> {
        Ok(self.record::<Message>(Entity::find().filter(Column::RequestKey.eq(&request_key))).await?.is_some())
    }

    pub async fn history(&self, id: ConversationId, sequences: RangeInclusive<i32>) -> Result<Vec<Arc<Message>>> {
        self.shared_messages(in_order(id, Column::Sequence, sequences)).await
    }

    /// The last of these that are not deleted, newest first.
    pub async fn last_undeleted(
        &self,
        id: ConversationId,
        sequences: RangeInclusive<i32>,
        limit: u64,
    ) -> Result<Vec<Arc<Message>>> {
        let undeleted = Column::Uncounted.is_null().or(Column::Uncounted.ne(&UnreadExemption::Deleted));
        let newest = within(id, Column::Sequence, sequences).filter(undeleted).order_by_desc(Column::Sequence);
        self.shared_messages(newest.limit(limit)).await
    }

    /// Of the last message that was sent by then.
    pub async fn last_sequence_at(&self, id: ConversationId, at: Timestamp) -> Result<Option<i32>> {
        let sent = Entity::find().filter(Column::ConversationId.eq(&id).and(Column::CreatedAt.lte(&at)));
        Ok(sent.order_by_desc(Column::Sequence).select_only().column(Column::Sequence).into_tuple().one(self).await?)
    }

    pub async fn last_personal_sequences(&self, ends: &[MessageId]) -> Result<Vec<i32>> {
        let query = |end: &MessageId| {
            within(end.conversation_id, Column::Sequence, 1..=end.sequence)
                .filter(is_personal())
                .select_only()
                .column(Column::Sequence)
                .order_by_desc(Column::Sequence)
                .limit(1)
                .into_query()
        };
        let found = self.run_as_one_union(ends.iter().map(query).collect(), tuple::<(i32,)>).await?;
        Ok(found.iter().map(|last| last.first().map_or(0, |(sequence,)| *sequence)).collect())
    }

    /// The sequence of the last official reply by a person that comes before this message and is not deleted.
    pub async fn last_reply_before(&self, id: MessageId) -> Result<Option<i32>> {
        let replies = within(id.conversation_id, Column::Sequence, 1..=id.sequence - 1);
        let replies = replies.filter(stands_under("inbox").and(lacks_extra("by_bot"))).order_by_desc(Column::Sequence);
        Ok(replies.select_only().column(Column::Sequence).into_tuple().one(self).await?)
    }

    /// The time of the requester's first message after a sequence that is neither deleted nor the one `left_out`.
    pub async fn first_question_after(&self, after: i32, left_out: MessageId) -> Result<Option<Timestamp>> {
        let later = within(left_out.conversation_id, Column::Sequence, after + 1..=i32::MAX);
        let questions = later.filter(stands_under("user").and(Column::Sequence.ne(left_out.sequence)));
        Ok(questions
            .order_by_asc(Column::Sequence)
            .select_only()
            .column(Column::CreatedAt)
            .into_tuple()
            .one(self)
            .await?)
    }

    /// For each place, the sequence and the time of the first message after it that a mail may hold. It is
    /// `Extras::is_mailable` in SQL.
    pub async fn first_mailable_after(&self, places: &[MessageId]) -> Result<Vec<Option<(i32, Timestamp)>>> {
        let query = |place: &MessageId| {
            in_order(place.conversation_id, Column::Sequence, place.sequence + 1..=i32::MAX)
                .filter(lacks_extra("deleted_at").and(lacks_extra("silent")).and(lacks_extra("broadcast_id")))
                .select_only()
                .columns([Column::Sequence, Column::CreatedAt])
                .limit(1)
                .into_query()
        };
        let found = self.run_as_one_union(places.iter().map(query).collect(), tuple).await?;
        Ok(found.into_iter().map(|mut first| first.pop()).collect())
    }

    pub async fn changes(
        &self,
        id: ConversationId,
        revisions: RangeInclusive<i32>,
        limit: u64,
    ) -> Result<Vec<Arc<Message>>> {
        self.shared_messages(in_order(id, Column::Revision, revisions).limit(limit)).await
    }

    /// For each conversation and position, the later messages that may not count as unread.
    pub async fn uncounted_after(
        &self,
        positions: &[(ConversationId, i32)],
    ) -> Result<Vec<Vec<(i32, UnreadExemption)>>> {
        let query = |(id, position): &(ConversationId, i32)| {
            let later =
                Column::ConversationId.eq(id).and(Column::Sequence.gt(*position)).and(Column::Uncounted.is_not_null());
            Entity::find().select_only().columns([Column::Sequence, Column::Uncounted]).filter(later).into_query()
        };
        self.run_as_one_union(positions.iter().map(query).collect(), tuple).await
    }
}

/// A person wrote it, and it is no broadcast.
fn is_personal() -> Expr {
    Column::Sender.is_not_null().and(lacks_extra("by_bot")).and(lacks_extra("broadcast_id"))
}

/// No text within the JSON can pass for one of its keys, since a quotation mark there is escaped.
fn lacks_extra(key: &str) -> Expr {
    Column::Extras.is_null().or(Column::Extras.not_like(format!("%\"{key}\":%")))
}

/// It was sent under this sort of name, and counts for everyone: it is not deleted.
fn stands_under(subject: &str) -> Expr {
    Column::ActingAs.like(format!("{{\"subject\":{{\"{subject}\":%")).and(Column::Uncounted.is_null())
}

/// It selects no columns yet.
pub(in crate::store) fn by_id(ids: &[MessageId]) -> SelectStatement {
    named_by(keys(ids.iter().map(key_of)))
}

pub(super) fn key_of(id: &MessageId) -> [Value; 2] {
    [id.conversation_id.value(), id.sequence.value()]
}

pub(super) fn named_by(keys: TableRef) -> SelectStatement {
    Query::select()
        .from(keys)
        .cross_join(Entity)
        .and_where(col(Column::ConversationId).eq(key(1)))
        .and_where(col(Column::Sequence).eq(key(2)))
        .take()
}

fn within(id: ConversationId, column: Column, range: RangeInclusive<i32>) -> Select<Entity> {
    Entity::find().filter(Column::ConversationId.eq(&id)).filter(column.between(*range.start(), *range.end()))
}

pub(super) fn in_order(id: ConversationId, column: Column, range: RangeInclusive<i32>) -> Select<Entity> {
    within(id, column, range).order_by_asc(column)
}

impl Tx {
    /// New messages are plainly inserted, so that a bug could never write one over another.
    pub async fn save_messages(&self, new: Vec<&Message>, changed: Vec<&Message>) -> Result<()> {
        self.upsert(changed).await?;
        self.insert(new).await
    }

    pub async fn clear_quotes_of(&self, originals: &[MessageId]) -> Result<()> {
        for same in originals.chunk_by(|a, b| a.conversation_id == b.conversation_id) {
            Entity::update_many()
                .col_expr(Column::Quote, Expr::val(None::<String>))
                .col_expr(Column::QuotedSequence, Expr::val(None::<i32>))
                .filter(Column::ConversationId.eq(&same[0].conversation_id))
                .filter(self.among(Column::QuotedSequence, same.iter().map(|id| &id.sequence)))
                .exec(&self.db)
                .await?;
        }
        Ok(())
    }
}
