//! Registering the devices that get pushes.

use std::slice::from_ref;

use crate::domain::error::Result;
use crate::domain::limits;
use crate::domain::notify::device::{self, Device};
use crate::domain::outcome::{Removal, Saved};
use crate::domain::people::identity::Caller;
use crate::domain::time::Timestamp;
use crate::domain::write::scope::Scope;
use crate::service::Service;

impl Service {
    /// It counts as new if it was not this user's before.
    pub async fn register_device(&self, device: Device, admitted_at: Timestamp) -> Result<Saved<()>> {
        self.pushers.admit(&device).await?;
        let scope = Scope::of(&Caller::User(device.user_id.clone())).changing_users([&device.user_id]);
        let write = self.writer.begin(scope.claiming(device.key)).await?;
        // Otherwise a stolen session could keep its pushes, by a request that was under way when it was revoked.
        write.set.people.get(&device.user_id)?.require_session(admitted_at)?;
        let mut others = write.tx.devices_of(from_ref(&device.user_id)).await?;
        let is_new = others.extract_if(.., |other| other.key == device.key).count() == 0;
        write.tx.delete_devices(others.get(limits::DEVICES - 1..).unwrap_or_default()).await?;
        write.tx.save_device(&device).await?;
        write.commit().await.map(|()| Saved { value: (), is_new })
    }

    /// Someone else's device is left alone, as if it were not there.
    pub async fn unregister_device(&self, caller: &Caller, token: &str) -> Result<Removal> {
        let (user, key) = (caller.require_user()?, device::key_of(token)?);
        let write = self.writer.begin(Scope::of(caller).claiming(key)).await?;
        let own = write.tx.device(key).await?.filter(|device| device.user_id == *user);
        write.tx.delete_devices(own.as_slice()).await?;
        write.commit().await.map(|()| own.map_or(Removal::NothingThere, |_| Removal::Removed))
    }
}
