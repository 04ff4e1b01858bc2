//! The rows that account for stored files.

use dengon_entity::upload::{Column, Entity};
use sea_orm::{ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::domain::error::Result;
use crate::domain::ids::{FileKey, UserId};
use crate::domain::message::attachment::Upload;
use crate::domain::time::Timestamp;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::record;

record!(Upload in upload { key, file, ready, uses, evidence_uses, sweep_at; owner = owner_id });

impl Db {
    pub async fn unsent_uploads(&self, user: &UserId, now: Timestamp) -> Result<usize> {
        Ok(Entity::find().filter(Column::OwnerId.eq(user)).filter(Column::SweepAt.gt(&now)).count(self).await? as usize)
    }

    /// Those of a user's that nothing carries, whether or not they are being swept already.
    pub async fn uncarried_uploads(&self, owner: &UserId) -> Result<Vec<Upload>> {
        self.records(Entity::find().filter(Column::OwnerId.eq(owner)).filter(Column::SweepAt.is_not_null())).await
    }

    /// The longest due first.
    pub async fn uploads_due(&self, now: Timestamp, limit: u64) -> Result<Vec<Upload>> {
        self.records(Entity::find().filter(Column::SweepAt.lte(&now)).order_by_asc(Column::SweepAt).limit(limit)).await
    }
}

impl Tx {
    pub async fn save_uploads(&self, uploads: Vec<&Upload>) -> Result<()> {
        self.upsert(uploads).await
    }

    pub async fn delete_uploads(&self, keys: &[FileKey]) -> Result<()> {
        self.delete(Entity, self.among(Column::Key, keys)).await
    }
}
