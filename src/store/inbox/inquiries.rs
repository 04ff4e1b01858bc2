//! Inquiries, and the requests that opened them.

use dengon_entity::{inbox, inquiry, opening};
use sea_orm::sea_query::{Expr, ExprTrait, Query, UpdateStatement};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::inquiry::{Inquiry, OpenInquiryRequest};
use crate::domain::inbox::queue::Mark;
use crate::domain::inbox::settings::TimeLimit;
use crate::domain::notify::notification::NotificationKind;
use crate::store::database::db::Db;
use crate::store::database::deferred::Rows;
use crate::store::database::tx::Tx;
use crate::store::record::record;
use crate::store::select::{col, literal};

record!(OpenInquiryRequest in opening { request_key, fingerprint, conversation_id, sequence });
record!(Inquiry in inquiry {
    conversation_id, inbox_id, requester_id, subject, status, status_changed_at, active_at, escalated_to,
    requester_sequence, assignee_id, log_length, opened_at, first_reply_at, waited_since, report_category, reported_id,
    expired_entries, expired_team_notes, first_inbox_id, first_reply_by, reply_sequence, settled_sequence,
    unanswered_since, quiet_since, snoozed_until, reply_due_at, overdue, solve_at, escalate_at, rated_at, workflow,
});

impl Db {
    pub async fn escalated_from(&self, shop: &InboxId, team: &InboxId) -> Result<Vec<ConversationId>> {
        self.inquiries_where(inquiry::Column::EscalatedTo.eq(team).and(inquiry::Column::InboxId.eq(shop))).await
    }

    pub async fn assigned_to(&self, users: &[UserId]) -> Result<Vec<ConversationId>> {
        if users.is_empty() {
            return Ok(Vec::new());
        }
        self.inquiries_where(self.among(inquiry::Column::AssigneeId, users)).await
    }

    pub(in crate::store) async fn inquiries_where(&self, condition: Expr) -> Result<Vec<ConversationId>> {
        let ids = inquiry::Entity::find().select_only().column(inquiry::Column::ConversationId);
        Ok(ids.filter(condition).into_tuple().all(self).await?)
    }
}

impl Tx {
    /// Saves inquiries, each given as it was and as it is, and moves their counts and marks with them.
    pub(in crate::store) async fn save_inquiries(&self, changes: &[(Option<&Inquiry>, &Inquiry)]) -> Result<()> {
        let before = changes.iter().filter_map(|(before, _)| Some(((*before)?, -1)));
        self.count_inquiries(Vec::from_iter(before.chain(changes.iter().map(|(_, after)| (*after, 1))))).await?;
        self.save_marks(changes).await?;
        self.upsert(changes.iter().map(|(_, after)| *after).collect()).await
    }

    /// Ends the timers of a limit that this inbox has cleared. It needs a barrier.
    pub async fn stop_timers(&self, inbox: &InboxId, limit: TimeLimit) -> Result<()> {
        use inquiry::Column::{EscalateAt, InboxId, Overdue, ReplyDueAt, SolveAt};
        let deadline = match limit {
            TimeLimit::Reply => ReplyDueAt,
            TimeLimit::Solve => SolveAt,
            TimeLimit::Escalate => EscalateAt,
        };
        // A team's limit on escalating runs in its shops.
        let shops =
            inbox::Entity::find().select_only().column(inbox::Column::Id).filter(inbox::Column::SupervisorId.eq(inbox));
        let theirs = match limit {
            TimeLimit::Escalate => InboxId.in_subquery(shops.into_query()),
            _ => InboxId.eq(inbox),
        };
        let mut stop = stopping(deadline, theirs.clone());
        if limit == TimeLimit::Reply {
            let overdue = inquiry::Entity::find().select_only().column(inquiry::Column::ConversationId);
            let overdue = overdue.filter(theirs.and(ReplyDueAt.is_not_null()).and(col(Overdue))).into_query();
            self.drop_marks(Mark::Overdue, overdue.clone()).await?;
            self.settle_notifications_among(NotificationKind::Overdue, overdue).await?;
            stop.value(Overdue, literal(false));
        }
        Ok(self.change(inquiry::Entity, Rows::MayOverlap, stop).await?)
    }

    /// For a shop that has left its team. It needs a barrier.
    pub async fn stop_escalating(&self, shop: &InboxId) -> Result<()> {
        let stop = stopping(inquiry::Column::EscalateAt, inquiry::Column::InboxId.eq(shop));
        Ok(self.change(inquiry::Entity, Rows::MayOverlap, stop).await?)
    }

    pub async fn insert_open_requests(&self, requests: Vec<&OpenInquiryRequest>) -> Result<()> {
        self.insert(requests).await
    }

    pub async fn delete_open_requests(&self, inquiries: &[ConversationId]) -> Result<()> {
        let theirs = self.among(opening::Column::ConversationId, inquiries);
        opening::Entity::delete_many().filter(theirs).exec(&self.db).await?;
        Ok(())
    }
}

fn stopping(deadline: inquiry::Column, inquiries: Expr) -> UpdateStatement {
    let running = inquiries.and(deadline.is_not_null());
    Query::update().table(inquiry::Entity).value(deadline, Expr::val(None::<i64>)).and_where(running).take()
}
