//! The moderation inbox, reports and their evidence.

use dengon_entity::{evidence, inbox, inbox_member, inquiry};
use sea_orm::sea_query::{ExprTrait, Func, Query};
use sea_orm::{ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::inbox::inquiry::InquiryStatus;
use crate::domain::inbox::{Inbox, InboxRole};
use crate::domain::safety::report::Evidence;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::record;
use crate::store::select::col;

record!(Evidence in evidence {
    report_id, position, message_id, acting_as, sender, sender_id, body, files, created_at, removed,
});

impl Db {
    pub async fn moderation_inbox(&self) -> Result<Option<Inbox>> {
        self.record(inbox::Entity::find().filter(col(inbox::Column::ReceivesReports))).await
    }

    /// Those of `users` who are members of the moderation inbox.
    pub async fn moderators_among(&self, users: &[UserId]) -> Result<Vec<(UserId, InboxRole)>> {
        let select = Query::select()
            .exprs([inbox_member::Column::UserId, inbox_member::Column::Role].map(col))
            .from(inbox::Entity)
            .inner_join(inbox_member::Entity, col(inbox_member::Column::InboxId).eq(col(inbox::Column::Id)))
            .and_where(col(inbox::Column::ReceivesReports))
            .and_where(self.among(inbox_member::Column::UserId, users))
            .take();
        self.tuples(&select).await
    }

    pub async fn unsolved_reports_by(&self, reporter: &UserId) -> Result<usize> {
        let theirs = inquiry::Entity::find()
            .filter(inquiry::Column::RequesterId.eq(reporter).and(inquiry::Column::ReportCategory.is_not_null()))
            .filter(inquiry::Column::Status.ne(&InquiryStatus::Solved));
        Ok(theirs.count(self).await? as usize)
    }

    /// For each of these users who has been reported, by how many different people.
    pub async fn reporter_counts(&self, users: &[UserId]) -> Result<Vec<(UserId, i64)>> {
        let counts = inquiry::Entity::find()
            .select_only()
            .column(inquiry::Column::ReportedId)
            .expr(Func::count_distinct(col(inquiry::Column::RequesterId)))
            .filter(self.among(inquiry::Column::ReportedId, users).and(inquiry::Column::ReportedId.is_not_null()))
            .group_by(inquiry::Column::ReportedId);
        Ok(counts.into_tuple().all(self).await?)
    }

    /// Each report's in order.
    pub async fn evidence_of(&self, reports: &[ConversationId]) -> Result<Vec<Evidence>> {
        let theirs = evidence::Entity::find().filter(self.among(evidence::Column::ReportId, reports));
        self.records(theirs.order_by_asc(evidence::Column::ReportId).order_by_asc(evidence::Column::Position)).await
    }

    pub async fn evidence_sent_by(&self, sender: &UserId, limit: u64) -> Result<Vec<Evidence>> {
        self.records(evidence::Entity::find().filter(evidence::Column::SenderId.eq(sender)).limit(limit)).await
    }
}

impl Tx {
    pub async fn save_evidence(&self, evidence: &[Evidence]) -> Result<()> {
        self.upsert(evidence.iter().collect()).await
    }
}
