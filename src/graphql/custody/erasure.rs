//! Erasing a user.

use async_graphql::{Context, ID, InputObject, Object};

use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::graphql::context::service_and_caller;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;
use crate::graphql::people::users::User;

#[derive(InputObject)]
struct EraseUserInput {
    user_id: ID,
}

payloads!(EraseUserPayload => user: User);

#[derive(Default)]
pub struct ErasureMutation;

#[Object]
impl ErasureMutation {
    /// Backend only. Deactivates the user at once and for good, then removes in the background what they wrote and
    /// uploaded in their own name, with their name wherever it was kept, their reactions, inquiry subjects, avatar,
    /// metadata and devices. Their messages become tombstones; their official replies and notes stay, as the inbox's.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn erase_user(&self, ctx: &Context<'_>, input: EraseUserInput) -> Result<EraseUserPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, UserId::parse("userId", &input.user_id)?);
        Ok(EraseUserPayload { user: User(service.erase_user(caller, &id).await?.into()) })
    }
}
