//! Many callers' pages of history in one statement, and each page in one cell.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use dengon_entity::message::{Column, Entity};
use sea_orm::ConnectionTrait;
use sea_orm::sea_query::{Expr, ExprTrait, Func, Query};

use super::shown::{SHOWN, read_shown_with};
use crate::domain::error::Result;
use crate::domain::ids::ConversationId;
use crate::domain::message::Message;
use crate::store::cells::{Cells, packed_in};
use crate::store::database::connect::Store;
use crate::store::select::{col, key, keys, literal, tuple};
use crate::store::values::Stored;

/// A longer message is left out, so that one caller's pages cannot make the statement slow for the others.
const SHORT_MESSAGE_BYTES: i32 = 4_096;
const PAGES_PER_STATEMENT: usize = 32;

/// Sequences of one conversation.
pub type Stretch = (ConversationId, RangeInclusive<i32>);

/// Messages as the database sent them. Each request reads its own, so that they are in its core's cache as it shows them.
#[derive(Clone)]
pub struct PackedPage(ConversationId, Arc<[u8]>);

impl PackedPage {
    /// For showing, in ascending sequence.
    pub fn messages(&self) -> Result<Vec<Arc<Message>>> {
        let (mut messages, mut names, mut senders) = (Vec::new(), Vec::new(), Vec::new());
        Cells::each_packed(&self.1, |cells| {
            let message = read_shown_with(
                self.0,
                cells,
                |cells| cells.next_among(&mut names),
                |cells| cells.next_among(&mut senders),
            );
            message.map(|message| messages.push(message))
        })?;
        messages.sort_by_key(|message| message.sequence);
        Ok(messages)
    }
}

/// Neither database has to fetch a long text for its length in bytes.
fn is_short() -> Expr {
    let bytes = |column| Func::coalesce([Func::cust("octet_length").arg(col(column)).into(), literal(0)]).into();
    let others = [Column::Extras, Column::Quote, Column::Metadata].map(bytes);
    others.into_iter().fold(bytes(Column::Body), Expr::add).lte(literal(SHORT_MESSAGE_BYTES))
}

impl Store {
    pub async fn short_messages_of(&self, wanted: &[Stretch]) -> Result<HashMap<Stretch, PackedPage>> {
        let mut rows = Query::select();
        rows.from(Entity).and_where(col(Column::ConversationId).eq(key(1)));
        rows.and_where(col(Column::Sequence).between(key(2), key(3))).and_where(is_short());
        let page = SHOWN.packed_of(self.get_database_backend(), rows);

        let mut found = HashMap::with_capacity(wanted.len());
        for wanted in wanted.chunks(PAGES_PER_STATEMENT) {
            let wanted =
                wanted.iter().map(|(id, sequences)| [id.value(), sequences.start().value(), sequences.end().value()]);
            let mut select = Query::select();
            select.exprs([1, 2, 3].map(key)).expr(page.clone()).from(keys(wanted)).and_where(key(1).is_not_null());
            for row in self.query_all(&select).await? {
                let (id, first, last) = tuple(&row)?;
                found.insert((id, first..=last), PackedPage(id, packed_in(&row, 3)?.into()));
            }
        }
        Ok(found)
    }
}
