//! Shops' and teams' inboxes.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "inbox")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub kind: String,
    pub name: String,
    pub avatar_url: Option<String>,
    pub metadata: Option<String>,
    pub intake: String,
    pub external_contact_url: Option<String>,
    pub supervisor_id: Option<String>,
    pub receives_reports: bool,
    pub settings: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
