//! Messages, and the requests that stored them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use dengon_entity::{message, opening};
use sea_orm::sea_query::{Expr, ExprTrait, Order, Query, SelectStatement};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::inbox::inquiry::OpenInquiryRequest;
use crate::domain::message::{Message, UnreadExemption};
use crate::store::database::connect::Store;
use crate::store::database::db::{Db, Tx};
use crate::store::record::{Cells, Record, Stored};
use crate::store::select::{KEYS_PER_STATEMENT, col, is, key, keys};

impl Db {
    async fn shared_messages(&self, select: &SelectStatement) -> Result<Vec<Arc<Message>>> {
        self.rows(select, |cells| Message::read(cells).map(Arc::new)).await
    }

    pub async fn messages(&self, ids: &[MessageId]) -> Result<Vec<Arc<Message>>> {
        let mut messages = Vec::with_capacity(ids.len());
        for ids in ids.chunks(KEYS_PER_STATEMENT) {
            messages.extend(self.shared_messages(by_id(ids).exprs(Message::columns())).await?);
        }
        Ok(messages)
    }

    pub async fn messages_requested(&self, request_keys: &[Digest]) -> Result<Vec<Arc<Message>>> {
        if request_keys.is_empty() {
            return Ok(Vec::new());
        }
        let requested = self.among(col(message::Column::RequestKey), request_keys);
        self.shared_messages(Message::select().and_where(requested)).await
    }

    pub async fn history(&self, id: ConversationId, sequences: RangeInclusive<i32>) -> Result<Vec<Arc<Message>>> {
        self.shared_messages(in_order(id, message::Column::Sequence, sequences).exprs(Message::columns())).await
    }

    /// The last of these that are not deleted, newest first.
    pub async fn last_undeleted(
        &self,
        id: ConversationId,
        sequences: RangeInclusive<i32>,
        limit: u64,
    ) -> Result<Vec<Arc<Message>>> {
        let standing =
            col(message::Column::Uncounted)
                .is_null()
                .or(is(message::Column::Uncounted, &UnreadExemption::Deleted).not());
        let mut select = in_order(id, message::Column::Sequence, sequences);
        select.clear_order_by().order_by_expr(col(message::Column::Sequence), Order::Desc);
        self.shared_messages(select.and_where(standing).limit(limit).exprs(Message::columns())).await
    }

    pub async fn changes(
        &self,
        id: ConversationId,
        revisions: RangeInclusive<i32>,
        limit: u64,
    ) -> Result<Vec<Arc<Message>>> {
        self.shared_messages(in_order(id, message::Column::Revision, revisions).limit(limit).exprs(Message::columns()))
            .await
    }

    /// For each conversation and position, the later messages that may not count as unread.
    pub async fn uncounted_after(
        &self,
        positions: &[(ConversationId, i32)],
    ) -> Result<Vec<Vec<(i32, UnreadExemption)>>> {
        let query = |(id, position): &(ConversationId, i32)| {
            let (sequence, why) = (|| col(message::Column::Sequence), || col(message::Column::Uncounted));
            let later = is(message::Column::ConversationId, id).and(sequence().gt(*position)).and(why().is_not_null());
            Query::select().exprs([sequence(), why()]).from(message::Entity).and_where(later).take()
        };
        self.each(positions.iter().map(query).collect(), |cells| Ok((cells.next()?, cells.next()?))).await
    }

    pub async fn message(&self, id: MessageId) -> Result<Option<Arc<Message>>> {
        Ok(self.messages(&[id]).await?.pop())
    }

    pub async fn opening(&self, request_key: Digest) -> Result<Option<OpenInquiryRequest>> {
        Ok(self
            .records(OpenInquiryRequest::select().and_where(is(opening::Column::RequestKey, &request_key)))
            .await?
            .pop())
    }
}

/// These leave out what only a write needs, so their messages must never be saved. A transaction has no such methods.
impl Store {
    pub async fn history_to_show(
        &self,
        id: ConversationId,
        sequences: RangeInclusive<i32>,
    ) -> Result<Vec<Arc<Message>>> {
        self.rows(in_order(id, message::Column::Sequence, sequences).exprs(shown_columns()), |cells| {
            read_shown(id, cells)
        })
        .await
    }

    pub async fn messages_to_show(&self, ids: &[MessageId]) -> Result<Vec<Arc<Message>>> {
        let mut messages = Vec::with_capacity(ids.len());
        for ids in ids.chunks(KEYS_PER_STATEMENT) {
            let select = by_id(ids).expr(col(message::Column::ConversationId)).exprs(shown_columns()).take();
            messages.extend(self.rows(&select, |cells| read_shown(cells.next()?, cells)).await?);
        }
        Ok(messages)
    }
}

pub(in crate::store) fn shown_columns() -> [Expr; 10] {
    use message::Column as Of;
    [
        Of::Sequence,
        Of::Revision,
        Of::ClientMessageId,
        Of::Body,
        Of::ActingAs,
        Of::Sender,
        Of::Extras,
        Of::Quote,
        Of::Metadata,
        Of::CreatedAt,
    ]
    .map(col)
}

pub(in crate::store) fn read_shown(conversation_id: ConversationId, cells: &mut Cells) -> Result<Arc<Message>> {
    Ok(Arc::new(Message {
        conversation_id,
        sequence: cells.next()?,
        revision: cells.next()?,
        client_message_id: cells.next()?,
        body: cells.next()?,
        acting_as: cells.next()?,
        sender: cells.next()?,
        extras: cells.next()?,
        quote: cells.next()?,
        metadata: cells.next()?,
        created_at: cells.next()?,
        request_key: Digest([0; 16]),
        fingerprint: Digest([0; 16]),
        quoted_sequence: None,
        uncounted: None,
    }))
}

/// It selects no columns yet.
pub(in crate::store) fn by_id(ids: &[MessageId]) -> SelectStatement {
    Query::select()
        .from(keys(ids.iter().map(|id| [id.conversation_id.value(), id.sequence.value()])))
        .cross_join(message::Entity)
        .and_where(col(message::Column::ConversationId).eq(key(1)))
        .and_where(col(message::Column::Sequence).eq(key(2)))
        .take()
}

fn in_order(id: ConversationId, by: message::Column, range: RangeInclusive<i32>) -> SelectStatement {
    Query::select()
        .from(message::Entity)
        .and_where(is(message::Column::ConversationId, &id))
        .and_where(col(by).between(*range.start(), *range.end()))
        .order_by_expr(col(by), Order::Asc)
        .take()
}

impl Tx {
    /// New messages are plainly inserted, so that a bug could never write one over another.
    pub async fn save_messages(&mut self, new: Vec<&Message>, changed: Vec<&Message>) -> Result<()> {
        self.insert(new).await?;
        self.upsert(changed).await
    }

    pub async fn clear_quotes_of(&mut self, originals: &[MessageId]) -> Result<()> {
        use message::Column::{ConversationId, Quote, QuotedSequence};
        for same in originals.chunk_by(|a, b| a.conversation_id == b.conversation_id) {
            let mut update = Query::update();
            update.table(message::Entity).value(Quote, None::<String>).value(QuotedSequence, None::<i32>);
            update.and_where(is(ConversationId, &same[0].conversation_id));
            update.and_where(self.among(col(QuotedSequence), same.iter().map(|id| &id.sequence)));
            self.run(&update).await?;
        }
        Ok(())
    }

    pub async fn insert_opening(&mut self, opening: &OpenInquiryRequest) -> Result<()> {
        self.insert(vec![opening]).await
    }
}
