//! Shutting a user's sessions out.

use std::slice::from_ref;

use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::event::Event;
use crate::domain::ids::UserId;
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;

impl Service {
    /// Returns once a new token would count.
    pub async fn revoke_sessions(&self, caller: &Caller, id: &UserId) -> Result<User> {
        caller.require_backend()?;
        let mut write = self.writer.begin(Scope::of(caller).changing_users([id])).await?;
        let Write { set, tx, .. } = &mut write;
        let (user, revoked_at) = (set.people.get_mut(id)?, now());
        let before = user.revoke_sessions(revoked_at);
        let user = user.clone();
        set.effects.events.push(Event::SessionsRevoked { user: id.clone(), before });
        tx.delete_devices(&tx.devices_of(from_ref(id)).await?).await?;
        write.commit().await?;
        tokio::time::sleep(before.since(now().max(revoked_at))).await;
        Ok(user)
    }
}
