//! Inquiries' logs, and the figures of an inbox's report.

use std::ops::RangeInclusive;

use dengon_entity::inquiry;
use dengon_entity::log_entry::{self, Column};
use sea_orm::sea_query::{ExprTrait, Order, Query};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::log::LogEntry;
use crate::domain::time::Timestamp;
use crate::store::database::db::{Db, Tx};
use crate::store::record::{Record, Stored};
use crate::store::select::{col, is};

impl Db {
    pub async fn log(&self, id: ConversationId, positions: RangeInclusive<i32>) -> Result<Vec<LogEntry>> {
        let wanted =
            is(Column::ConversationId, &id).and(col(Column::Position).between(*positions.start(), *positions.end()));
        self.records(LogEntry::select().and_where(wanted).order_by_expr(col(Column::Position), Order::Asc)).await
    }

    pub async fn note_requested(&self, request_key: Digest) -> Result<Option<LogEntry>> {
        Ok(self.records(LogEntry::select().and_where(is(Column::RequestKey, &request_key))).await?.pop())
    }

    pub async fn entries_naming(&self, actor: &UserId, limit: u64) -> Result<Vec<LogEntry>> {
        self.records(LogEntry::select().and_where(is(Column::ActorId, actor)).limit(limit)).await
    }

    /// When each inquiry was opened, and when it was first answered.
    pub async fn opened_since(&self, inbox: &InboxId, start: Timestamp) -> Result<Vec<(Timestamp, Option<Timestamp>)>> {
        let mut select = Query::select();
        select.exprs([inquiry::Column::OpenedAt, inquiry::Column::FirstReplyAt].map(col)).from(inquiry::Entity);
        select
            .and_where(is(inquiry::Column::InboxId, inbox))
            .and_where(col(inquiry::Column::OpenedAt).gte(start.value()));
        self.rows(&select, |cells| Ok((cells.next()?, cells.next()?))).await
    }

    pub async fn solved_since(&self, inbox: &InboxId, start: Timestamp) -> Result<Vec<(Timestamp, ConversationId)>> {
        let mut select = Query::select();
        select.exprs([Column::CreatedAt, Column::ConversationId].map(col)).from(log_entry::Entity);
        select.and_where(is(Column::SolvedIn, inbox)).and_where(col(Column::CreatedAt).gte(start.value()));
        self.rows(&select, |cells| Ok((cells.next()?, cells.next()?))).await
    }
}

impl Tx {
    pub async fn save_log(&mut self, entries: &[LogEntry]) -> Result<()> {
        self.upsert(entries.iter().collect()).await
    }
}
