//! The devices that get pushes.

use dengon_entity::device::{Column, Entity};
use dengon_entity::{head, outbox};
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::notify::device::Device;
use crate::domain::notify::webhook::Webhook;
use crate::store::database::db::Db;
use crate::store::database::tx::{HousekeepingTx, Tx};
use crate::store::record::record;
use crate::store::select::{KEYS_PER_STATEMENT, literal};
use crate::store::together::Together;
use crate::store::values::Stored;

record!(Device in device { key, user_id, provider, token, p256dh, auth, sandbox, registered_at });

impl Db {
    pub async fn device(&self, key: Digest) -> Result<Option<Device>> {
        self.record(Entity::find_by_id(key.to_sql())).await
    }
}

impl Tx {
    /// By user, and then newest first.
    pub async fn devices_of(&self, users: &[UserId]) -> Result<Vec<Device>> {
        Ok(self.targets(users, None).await?.1)
    }

    /// Every webhook, and these users' devices. It looks for neither while there has never been one.
    pub async fn delivery_targets(&self, users: &[UserId]) -> Result<(Vec<Webhook>, Vec<Device>)> {
        self.targets(users, self.head()?.has_webhooks.then(|| literal(true))).await
    }

    async fn targets(&self, users: &[UserId], mut wanted: Option<Expr>) -> Result<(Vec<Webhook>, Vec<Device>)> {
        let (mut webhooks, mut devices): (Vec<Webhook>, Vec<Device>) = Default::default();
        let mut chunks = if self.head()?.has_devices { users } else { &[] }.chunks(KEYS_PER_STATEMENT);
        while wanted.is_some() || chunks.len() > 0 {
            let mut reads = Together::default();
            reads.matching(&mut webhooks, wanted.take());
            reads.matching(&mut devices, chunks.next().map(|users| self.among(Column::UserId, users)));
            reads.run(self).await?;
        }
        webhooks.sort_by(|a, b| a.id.cmp(&b.id));
        devices.sort_by(|a, b| (&a.user_id, b.registered_at).cmp(&(&b.user_id, a.registered_at)));
        Ok((webhooks, devices))
    }

    pub async fn save_device(&self, device: &Device) -> Result<()> {
        if !self.head()?.has_devices {
            self.raise_flag(head::Column::HasDevices).await?;
        }
        self.upsert(vec![device]).await
    }

    /// Their pending pushes go with them. They are one user's, and one that someone else has registered since is spared.
    pub async fn delete_devices(&self, devices: &[Device]) -> Result<()> {
        let Some(first) = devices.first() else { return Ok(()) };
        self.lock_outbox().await?;
        let theirs =
            self.among(Column::Key, devices.iter().map(|device| &device.key)).and(Column::UserId.eq(&first.user_id));
        let keys = Query::select().column(Column::Key).from(Entity).and_where(theirs.clone()).take();
        self.delete(outbox::Entity, outbox::Column::Device.in_subquery(keys)).await?;
        self.delete(Entity, theirs).await?;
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
