//! Inquiries' logs.

use dengon_entity::log_entry::{Column, Entity};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::inbox::log::{LogEntry, LogEntryId};
use crate::domain::inbox::log_page::LogWindow;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::record;

record!(LogEntry in log_entry {
    conversation_id, position, kind, actor, actor_id, after_sequence, body, status, assignee_id, request_key, solved_in,
    created_at, team_only_after, deleted_at, label, until, inbox_id,
});

impl Db {
    /// In no particular order.
    pub async fn log(&self, id: ConversationId, window: &LogWindow) -> Result<Vec<LogEntry>> {
        let mut entries = Vec::new();
        for positions in [&window.shared, &window.team_only].into_iter().filter(|positions| !positions.is_empty()) {
            let wanted =
                Column::ConversationId.eq(&id).and(Column::Position.between(*positions.start(), *positions.end()));
            entries.extend(self.records(Entity::find().filter(wanted)).await?);
        }
        Ok(entries)
    }

    /// For each of an inquiry's team-only entries in order, the shared entry that it follows. One that has expired gets the
    /// place of the one before it.
    pub async fn team_only_places(&self, inquiry: &Inquiry) -> Result<Vec<i32>> {
        let notes =
            Entity::find().filter(Column::ConversationId.eq(&inquiry.conversation_id).and(Column::Position.lt(0)));
        let notes =
            notes.select_only().columns([Column::Position, Column::TeamOnlyAfter]).order_by_desc(Column::Position);
        let mut places = vec![0; inquiry.expired_team_notes as usize];
        for (position, after) in notes.into_tuple::<(i32, i32)>().all(self).await? {
            places.resize((-position - 1) as usize, places.last().copied().unwrap_or(0));
            places.push(after);
        }
        Ok(places)
    }

    /// How many an inquiry has had, the expired included.
    pub async fn team_only_count(&self, inquiry: &Inquiry) -> Result<i32> {
        let entries = Entity::find().filter(Column::ConversationId.eq(&inquiry.conversation_id));
        let lowest: Option<i32> = entries
            .select_only()
            .column(Column::Position)
            .order_by_asc(Column::Position)
            .into_tuple()
            .one(self)
            .await?;
        Ok(Ord::max(inquiry.expired_team_notes, -lowest.unwrap_or(0)))
    }

    pub async fn log_entry(&self, id: LogEntryId) -> Result<Option<LogEntry>> {
        self.record(Entity::find_by_id((id.conversation_id.0, id.position))).await
    }

    pub async fn note_requested(&self, request_key: Digest) -> Result<Option<LogEntry>> {
        self.record(Entity::find().filter(Column::RequestKey.eq(&request_key))).await
    }

    pub async fn entries_naming(&self, actor: &UserId, limit: u64) -> Result<Vec<LogEntry>> {
        self.records(Entity::find().filter(Column::ActorId.eq(actor)).limit(limit)).await
    }
}

impl Tx {
    pub async fn save_log(&self, entries: &[LogEntry]) -> Result<()> {
        self.upsert(entries.iter().collect()).await
    }
}
