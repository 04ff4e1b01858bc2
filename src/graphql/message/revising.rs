//! Editing and deleting.

use async_graphql::{Context, ID, InputObject, Object};

use super::messages::Message;
use crate::domain::error::Result;
use crate::domain::ids::MessageId;
use crate::domain::message::revise::Edit;
use crate::graphql::context::service_and_caller;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;
use crate::graphql::people::identity::{IdentityInput, mentioned};

#[derive(InputObject)]
struct EditMessageInput {
    message_id: ID,
    body: String,
    /// Replaces the mentions; omitted, they stay. Someone who is no longer named loses their MENTION of it, and nobody gains one.
    mentions: Option<Vec<IdentityInput>>,
}

#[derive(InputObject)]
struct DeleteMessageInput {
    message_id: ID,
}

payloads!(EditMessagePayload, DeleteMessagePayload => message: Message);

#[derive(Default)]
pub struct ReviseMutation;

#[Object]
impl ReviseMutation {
    /// For the real sender, while they may write here. Trimmed and limited like a send. Not in inquiries, which are
    /// a record.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn edit_message(&self, ctx: &Context<'_>, input: EditMessageInput) -> Result<EditMessagePayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, MessageId::parse("messageId", &input.message_id)?);
        let edit = Edit::new(&input.body, input.mentions.as_deref().map(mentioned).transpose()?)?;
        Ok(EditMessagePayload { message: Message(service.edit_message(caller, id, edit).await?) })
    }

    /// For the real sender, a group's owner, and the backend where it may read. An inquiry is a record: there the
    /// sender has ten minutes to take a message back, and after that it is BACKEND_ONLY. The message keeps its
    /// place; its body (now empty), metadata, mentions, files, reactions, pin and the quotes of it are gone for
    /// good. Replies to it keep their revision: a client clears their quotes when it sees the deletion.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn delete_message(&self, ctx: &Context<'_>, input: DeleteMessageInput) -> Result<DeleteMessagePayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, MessageId::parse("messageId", &input.message_id)?);
        Ok(DeleteMessagePayload { message: Message(service.delete_message(caller, id).await?) })
    }
}
