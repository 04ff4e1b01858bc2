//! What an inquiry has beyond a conversation. Apart, so that other sends do not pay for the queue's indexes.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "inquiry")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub conversation_id: i64,
    pub inbox_id: String,
    pub requester_id: String,
    pub subject: Option<String>,
    pub status: String,
    pub status_changed_at: i64,
    pub active_at: Option<i64>,
    pub escalated_to: Option<String>,
    pub requester_sequence: i32,
    pub assignee_id: Option<String>,
    pub log_length: i32,
    pub opened_at: Option<i64>,
    pub first_reply_at: Option<i64>,
    pub waited_since: Option<i64>,
    pub report_category: Option<String>,
    pub reported_id: Option<String>,
    pub expired_entries: i32,
    pub expired_team_notes: i32,
    pub first_inbox_id: Option<String>,
    pub first_reply_by: Option<String>,
    pub reply_sequence: i32,
    pub settled_sequence: i32,
    pub unanswered_since: Option<i64>,
    pub quiet_since: i64,
    pub snoozed_until: Option<i64>,
    pub reply_due_at: Option<i64>,
    pub overdue: bool,
    pub solve_at: Option<i64>,
    pub escalate_at: Option<i64>,
    pub rated_at: Option<i64>,
    pub workflow: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
