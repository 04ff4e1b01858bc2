//! The copies of messages that each report keeps.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "dengon_evidence")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub report_id: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub position: i32,
    pub message_id: String,
    pub acting_as: String,
    pub sender: Option<String>,
    pub sender_id: Option<String>,
    pub body: String,
    pub files: Option<String>,
    pub created_at: i64,
    pub removed: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
