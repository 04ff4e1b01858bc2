//! The devices that get pushes.

use dengon_entity::{device, head, outbox};
use sea_orm::sea_query::Query;

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::notify::device::Device;
use crate::store::database::db::{Db, HousekeepingTx, Tx};
use crate::store::record::Record;
use crate::store::select::{KEYS_PER_STATEMENT, col, is};

impl Db {
    pub async fn device(&self, key: Digest) -> Result<Option<Device>> {
        Ok(self.records(Device::select().and_where(is(device::Column::Key, &key))).await?.pop())
    }
}

impl Tx {
    /// By user, and then newest first. Runs no statement while there has never been a device.
    pub async fn devices_of(&self, users: &[&UserId]) -> Result<Vec<Device>> {
        let mut devices: Vec<Device> = Vec::new();
        for users in users.chunks(KEYS_PER_STATEMENT).filter(|_| self.has_devices) {
            let theirs = self.among(col(device::Column::UserId), users.iter().copied());
            devices.extend(self.records(Device::select().and_where(theirs)).await?);
        }
        devices.sort_by(|a, b| (&a.user_id, b.registered_at).cmp(&(&b.user_id, a.registered_at)));
        Ok(devices)
    }

    pub async fn save_device(&mut self, device: &Device) -> Result<()> {
        if !self.has_devices {
            self.run(Query::update().table(head::Entity).value(head::Column::HasDevices, true)).await?;
        }
        self.upsert(vec![device]).await
    }

    /// Their pending pushes go with them.
    pub async fn delete_devices(&mut self, devices: &[Device]) -> Result<()> {
        if !devices.is_empty() {
            self.lock_outbox().await?;
            let keys = || devices.iter().map(|device| &device.key);
            self.delete(outbox::Entity, self.among(col(outbox::Column::Device), keys())).await?;
            self.delete(device::Entity, self.among(col(device::Column::Key), keys())).await?;
        }
        Ok(())
    }
}

impl HousekeepingTx {
    /// Spares a device that has been registered again since it was read.
    pub async fn forget_device(&mut self, dead: &Device) -> Result<()> {
        use sea_orm::sea_query::ExprTrait;
        let same = is(device::Column::Key, &dead.key).and(is(device::Column::RegisteredAt, &dead.registered_at));
        self.0.delete(device::Entity, same).await.map(drop)
    }
}
