//! Deleting a conversation.

use async_graphql::{Context, ID, InputObject, Object};

use crate::domain::error::Result;
use crate::graphql::context::{conversation_id, service_and_caller};
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;

#[derive(InputObject)]
struct DeleteConversationInput {
    conversation_id: ID,
}

payloads!(DeleteConversationPayload => conversation_id: ID);

#[derive(Default)]
pub struct DeletionMutation;

#[Object]
impl DeletionMutation {
    /// Backend only, where it may read. At once the conversation is in no list or count and NOT_FOUND by every
    /// route, streams get ACCESS_LOST, and its key is free. Its messages, log and files go in the background. For one
    /// that is gone, or that the backend may not read, the answer is alike NOT_FOUND.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn delete_conversation(
        &self,
        ctx: &Context<'_>,
        input: DeleteConversationInput,
    ) -> Result<DeleteConversationPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        service.delete_conversation(caller, id).await?;
        Ok(DeleteConversationPayload { conversation_id: input.conversation_id })
    }
}
