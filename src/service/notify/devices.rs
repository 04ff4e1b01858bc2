//! Registering the devices that get pushes.

use crate::domain::error::Result;
use crate::domain::limits;
use crate::domain::notify::device::{self, Device};
use crate::domain::people::identity::Caller;
use crate::service::Service;

impl Service {
    /// Returns whether it is new to its user.
    pub async fn register_device(&self, device: Device) -> Result<bool> {
        self.pushers.admit(&device).await?;
        let mut write = self.writer.begin_as(&Caller::User(device.user_id.clone()), &[]).await?;
        let mut others = write.tx.devices_of(&[&device.user_id]).await?;
        let created = others.extract_if(.., |other| other.key == device.key).count() == 0;
        write.tx.delete_devices(others.get(limits::DEVICES - 1..).unwrap_or_default()).await?;
        write.tx.save_device(&device).await?;
        write.commit(&[]).await.map(|()| created)
    }

    /// Returns whether it was the caller's.
    pub async fn unregister_device(&self, caller: &Caller, token: &str) -> Result<bool> {
        let (user, key) = (caller.require_user()?, device::key_of(token)?);
        let mut write = self.writer.begin_as(caller, &[]).await?;
        let own = write.tx.device(key).await?.filter(|device| device.user_id == *user);
        write.tx.delete_devices(own.as_slice()).await?;
        write.commit(&[]).await.map(|()| own.is_some())
    }
}
