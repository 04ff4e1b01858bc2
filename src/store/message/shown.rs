//! Messages for showing. They lack the columns that only a write needs, so they must never be saved, and a transaction
//! has no way to load them.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use dengon_entity::message;
use sea_orm::sea_query::Expr;
use sea_orm::{QuerySelect, QueryTrait};

use super::messages::{by_id, in_order};
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::message::Message;
use crate::domain::people::identity::{Actor, Identity};
use crate::store::cells::{Cells, Columns};
use crate::store::database::connect::Store;
use crate::store::select::{KEYS_PER_STATEMENT, col};

pub(super) static SHOWN: LazyLock<Columns> = LazyLock::new(|| Columns::new(shown_columns()));
static SHOWN_WITH_ID: LazyLock<Columns> =
    LazyLock::new(|| Columns::new([col(message::Column::ConversationId)].into_iter().chain(shown_columns())));

impl Store {
    /// The first `limit` of these, in ascending sequence.
    pub async fn history_to_show(
        &self,
        id: ConversationId,
        sequences: RangeInclusive<i32>,
        limit: u64,
    ) -> Result<Vec<Arc<Message>>> {
        let rows = in_order(id, message::Column::Sequence, sequences).select_only().limit(limit).into_query();
        self.by_position(&SHOWN, rows, |cells| read_shown(id, cells)).await
    }

    pub async fn messages_to_show(&self, ids: &[MessageId]) -> Result<Vec<Arc<Message>>> {
        let mut messages = Vec::with_capacity(ids.len());
        for ids in ids.chunks(KEYS_PER_STATEMENT) {
            messages
                .extend(self.by_position(&SHOWN_WITH_ID, by_id(ids), |cells| read_shown(cells.next()?, cells)).await?);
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
    read_shown_with(conversation_id, cells, Cells::next, Cells::next)
}

/// With the caller's own ways to read the name that it was sent under, and its sender.
pub(super) fn read_shown_with<'a>(
    conversation_id: ConversationId,
    cells: &mut Cells<'a>,
    acting_as: impl FnOnce(&mut Cells<'a>) -> Result<Identity>,
    sender: impl FnOnce(&mut Cells<'a>) -> Result<Actor>,
) -> Result<Arc<Message>> {
    Ok(Arc::new(Message {
        conversation_id,
        sequence: cells.next()?,
        revision: cells.next()?,
        client_message_id: cells.next()?,
        body: cells.next()?,
        acting_as: acting_as(cells)?,
        sender: sender(cells)?,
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
