//! Each stored file. The row comes before the bytes and goes after them, so none can be left unaccounted for.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "upload")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub key: String,
    pub owner_id: Option<String>,
    pub file: String,
    pub ready: bool,
    pub uses: i32,
    pub sweep_at: Option<i64>,
    pub evidence_uses: i32,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
