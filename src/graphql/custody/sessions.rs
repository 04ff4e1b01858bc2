//! Shutting a user's sessions out.

use async_graphql::{Context, ID, InputObject, Object};

use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::graphql::context::service_and_caller;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;
use crate::graphql::people::users::User;

#[derive(InputObject)]
struct RevokeSessionsInput {
    user_id: ID,
}

payloads!(RevokeSessionsPayload => user: User);

#[derive(Default)]
pub struct SessionMutation;

#[Object]
impl SessionMutation {
    /// Backend only. Refuses for good each of the user's tokens and cookies issued until now, and any without
    /// `iat`: they sign in again with a token that has one. Their streams end as on expiry and their devices are
    /// removed. `iat` counts whole seconds, so the answer waits for the next: a token made after it works.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn revoke_sessions(&self, ctx: &Context<'_>, input: RevokeSessionsInput) -> Result<RevokeSessionsPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, UserId::parse("userId", &input.user_id)?);
        Ok(RevokeSessionsPayload { user: User(service.revoke_sessions(caller, &id).await?.into()) })
    }
}
