//! Inquiries, the requests that opened them, and each inbox's count of them by status.

use std::collections::{BTreeMap, HashMap};

use dengon_entity::{inbox_tally, inquiry, opening};
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus, OpenInquiryRequest};
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::record;
use crate::store::select::col;

struct StatusCount {
    inbox_id: InboxId,
    status: InquiryStatus,
    total: i32,
}

record!(StatusCount in inbox_tally { inbox_id, status, total });
record!(OpenInquiryRequest in opening { request_key, fingerprint, conversation_id, sequence });
record!(Inquiry in inquiry {
    conversation_id, inbox_id, requester_id, subject, status, status_changed_at, active_at, escalated_to,
    requester_sequence, assignee_id, log_length, opened_at, first_reply_at, waited_since, report_category, reported_id,
    expired_entries, expired_team_notes,
});

pub type StatusCounts = BTreeMap<InquiryStatus, i32>;

impl Db {
    pub async fn status_counts(&self, ids: &[InboxId]) -> Result<HashMap<InboxId, StatusCounts>> {
        let theirs = inbox_tally::Entity::find().filter(self.among(inbox_tally::Column::InboxId, ids));
        let mut counts: HashMap<InboxId, StatusCounts> = HashMap::new();
        for count in self.records::<StatusCount>(theirs).await? {
            counts.entry(count.inbox_id).or_default().insert(count.status, count.total);
        }
        Ok(counts)
    }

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
    /// Saves inquiries, each given as it was and as it is, and moves the counts with them.
    pub(in crate::store) async fn save_inquiries(&self, changes: &[(Option<&Inquiry>, &Inquiry)]) -> Result<()> {
        let before = changes.iter().filter_map(|(before, _)| Some(((*before)?, -1)));
        self.count_inquiries(Vec::from_iter(before.chain(changes.iter().map(|(_, after)| (*after, 1))))).await?;
        self.upsert(changes.iter().map(|(_, after)| *after).collect()).await
    }

    /// Adds each inquiry to the counts of its queues, so many times.
    pub(in crate::store) async fn count_inquiries(&self, changes: Vec<(&Inquiry, i32)>) -> Result<()> {
        let mut deltas: BTreeMap<(&InboxId, InquiryStatus), i32> = BTreeMap::new();
        for (inquiry, delta) in changes {
            inquiry.queues().for_each(|inbox| *deltas.entry((inbox, inquiry.status)).or_default() += delta);
        }
        let counts: Vec<StatusCount> = deltas
            .into_iter()
            .filter(|(_, total)| *total != 0)
            .map(|((inbox, status), total)| StatusCount { inbox_id: inbox.clone(), status, total })
            .collect();
        let total = inbox_tally::Column::Total;
        let add = OnConflict::columns([inbox_tally::Column::InboxId, inbox_tally::Column::Status])
            .value(total, col(total).add(Expr::col(("excluded", total))))
            .to_owned();
        self.insert_or(counts.iter().collect(), Some(add)).await
    }

    pub async fn insert_open_requests(&self, requests: Vec<&OpenInquiryRequest>) -> Result<()> {
        self.insert(requests).await
    }

    pub async fn delete_open_requests(&self, request_keys: &[Digest]) -> Result<()> {
        opening::Entity::delete_many()
            .filter(self.among(opening::Column::RequestKey, request_keys))
            .exec(&self.db)
            .await?;
        Ok(())
    }
}
