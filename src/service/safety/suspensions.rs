//! Suspending users.

use std::slice::from_ref;

use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::job::NextStep;
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::domain::safety::suspending::{self, Terms};
use crate::domain::write::scope::Scope;
use crate::service::Service;

impl Service {
    /// With no `terms`, it lifts the suspension. That bears only on the user's own writes, so it takes no barrier.
    pub async fn set_suspension(&self, caller: &Caller, id: &UserId, terms: Option<Terms>) -> Result<User> {
        let mut write = self.writer.begin(Scope::of(caller).changing_users([id])).await?;
        let role = match caller {
            Caller::User(user) => write.tx.moderators_among(from_ref(user)).await?.pop().map(|(_, role)| role),
            Caller::Backend => None,
        };
        let user = suspending::set(&mut write.set.people, caller, role, id, terms, &mut write.set.effects)?;
        write.commit().await.map(|()| user)
    }

    pub(in crate::service) async fn end_suspension(&self, id: &UserId) -> Result<NextStep> {
        let scope = Scope::default().changing_users([id]);
        self.writer.run(scope, |set| suspending::end_if_due(&mut set.people, id, &mut set.effects)).await
    }
}
