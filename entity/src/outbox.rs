//! Deliveries that are still to be made. They hold ids, never anyone's words.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "outbox")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub lane: String,
    /// For a mail, the key of its recipient and conversation.
    pub device: Option<Vec<u8>>,
    pub news: String,
    pub attempts: i32,
    pub since: i64,
    pub due_at: Option<i64>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
