//! Each inquiry's notes and handling history.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "log_entry")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub conversation_id: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub position: i32,
    pub kind: String,
    pub actor: Option<String>,
    pub actor_id: Option<String>,
    pub after_sequence: i32,
    pub body: Option<String>,
    pub status: Option<String>,
    pub assignee_id: Option<String>,
    pub request_key: Option<Vec<u8>>,
    pub solved_in: Option<String>,
    pub created_at: i64,
    pub team_only_after: Option<i32>,
    pub deleted_at: Option<i64>,
    pub label: Option<String>,
    pub until: Option<i64>,
    pub inbox_id: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
