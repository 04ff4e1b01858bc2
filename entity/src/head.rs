//! One row. A write holds it from its first change to its commit, and `n` numbers the commits without gaps.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "head")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i32,
    pub n: i64,
    pub last_id: i64,
    /// Whether there has ever been one, so that a write need not look while there has not.
    pub has_webhooks: bool,
    pub has_devices: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
