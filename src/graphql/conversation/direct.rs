//! Direct messages, and who may send them.

use async_graphql::{Context, ID, InputObject, Object};

use super::conversations::Conversation;
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::graphql::context::service_and_caller;
use crate::graphql::enums::DirectMessagePolicy;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;
use crate::graphql::people::users::Viewer;

#[derive(InputObject)]
struct OpenDirectInput {
    user_id: ID,
}

#[derive(InputObject)]
struct SetDirectMessagePolicyInput {
    policy: DirectMessagePolicy,
}

#[derive(InputObject)]
struct SetBlockedInput {
    user_id: ID,
    blocked: bool,
}

payloads!(OpenDirectPayload => conversation: Conversation);
payloads!(SetDirectMessagePolicyPayload, SetBlockedPayload => viewer: Viewer);

#[derive(Default)]
pub struct DirectMutation;

#[Object]
impl DirectMutation {
    /// Returns the one DM between the viewer and another user, creating it if the viewer may write to them.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn open_direct(&self, ctx: &Context<'_>, input: OpenDirectInput) -> Result<OpenDirectPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let access = service.open_direct(caller, &UserId::parse("userId", &input.user_id)?).await?;
        Ok(OpenDirectPayload { conversation: Conversation(access) })
    }

    /// Chooses who may send the viewer new direct messages. Reading is not affected.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn set_direct_message_policy(
        &self,
        ctx: &Context<'_>,
        input: SetDirectMessagePolicyInput,
    ) -> Result<SetDirectMessagePolicyPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        service.set_direct_policy(caller, input.policy.into()).await?;
        Ok(SetDirectMessagePolicyPayload { viewer: Viewer })
    }

    /// A block stops new direct messages in both directions. Reading is not affected.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn set_blocked(&self, ctx: &Context<'_>, input: SetBlockedInput) -> Result<SetBlockedPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        service.set_blocked(caller, &UserId::parse("userId", &input.user_id)?, input.blocked.into()).await?;
        Ok(SetBlockedPayload { viewer: Viewer })
    }
}
