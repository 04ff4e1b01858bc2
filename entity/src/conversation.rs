//! DMs, arranged chats, groups and inquiries.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "conversation")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub kind: String,
    pub unique_key: Option<Vec<u8>>,
    pub key: Option<String>,
    pub title: Option<String>,
    pub avatar_url: Option<String>,
    pub metadata: Option<String>,
    pub creator_id: Option<String>,
    pub peer_id: Option<String>,
    pub last_sequence: i32,
    pub revision: i32,
    pub deleted_count: i32,
    pub broadcast_count: i32,
    pub pin: Option<String>,
    pub created_at: i64,
    pub last_activity_at: i64,
    pub subject: Option<String>,
    pub managed: bool,
    pub frozen: bool,
    pub first_sequence: i32,
    pub kept_since: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
