//! The devices that get pushes.

use dengon_entity::device::{Column, Entity};
use dengon_entity::{head, outbox};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::notify::device::Device;
use crate::store::database::db::Db;
use crate::store::database::tx::{HousekeepingTx, Tx};
use crate::store::record::record;
use crate::store::select::KEYS_PER_STATEMENT;
use crate::store::values::Stored;

record!(Device in device { key, user_id, provider, token, p256dh, auth, sandbox, registered_at });

impl Db {
    pub async fn device(&self, key: Digest) -> Result<Option<Device>> {
        self.record(Entity::find_by_id(key.to_sql())).await
    }
}

impl Tx {
    /// By user, and then newest first. Runs no statement while there has never been a device.
    pub async fn devices_of(&self, users: &[&UserId]) -> Result<Vec<Device>> {
        let mut devices: Vec<Device> = Vec::new();
        for users in users.chunks(KEYS_PER_STATEMENT).filter(|_| self.head.has_devices) {
            devices
                .extend(self.records(Entity::find().filter(self.among(Column::UserId, users.iter().copied()))).await?);
        }
        devices.sort_by(|a, b| (&a.user_id, b.registered_at).cmp(&(&b.user_id, a.registered_at)));
        Ok(devices)
    }

    pub async fn save_device(&self, device: &Device) -> Result<()> {
        if !self.head.has_devices {
            self.set_in_head(head::Column::HasDevices, true.into()).await?;
        }
        self.upsert(vec![device]).await
    }

    /// Their pending pushes go with them.
    pub async fn delete_devices(&self, devices: &[Device]) -> Result<()> {
        if !devices.is_empty() {
            self.lock_outbox().await?;
            let keys = || devices.iter().map(|device| &device.key);
            outbox::Entity::delete_many().filter(self.among(outbox::Column::Device, keys())).exec(&self.db).await?;
            Entity::delete_many().filter(self.among(Column::Key, keys())).exec(&self.db).await?;
        }
        Ok(())
    }
}

impl HousekeepingTx {
    /// Spares a device that has been registered again since it was read.
    pub async fn forget_device(&self, dead: &Device) -> Result<()> {
        let same = Column::Key.eq(&dead.key).and(Column::RegisteredAt.eq(&dead.registered_at));
        Entity::delete_many().filter(same).exec(&self.db).await?;
        Ok(())
    }
}
