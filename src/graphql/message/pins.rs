//! A conversation's pin.

use async_graphql::{Context, ID, InputObject, Object};

use super::messages::Message;
use crate::domain::error::Result;
use crate::domain::policy::Access;
use crate::domain::{conversation, text};
use crate::graphql::context::{conversation_id, service_and_caller, session};
use crate::graphql::conversation::conversations::Conversation;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;
use crate::graphql::people::identity::{Identity, IdentityInput, acting_as};
use crate::graphql::scalars::DateTime;

pub struct Pin<'a> {
    row: &'a conversation::Pin,
    message: Message,
}

impl<'a> Pin<'a> {
    /// `None` too if its message has expired since the conversation was read. Clients take NOT_FOUND for lost access.
    pub async fn load(ctx: &Context<'_>, access: &'a Access) -> Result<Option<Self>> {
        let Some(row) = &access.conversation().pin else { return Ok(None) };
        Ok(Message::load(ctx, access, row.sequence).await?.map(|message| Self { row, message }))
    }
}

#[Object]
impl Pin<'_> {
    async fn message(&self) -> &Message {
        &self.message
    }

    async fn pinned_by(&self, ctx: &Context<'_>) -> Result<Identity<'static>> {
        session(ctx)?.identity(&self.row.by).await.map(Into::into)
    }

    async fn pinned_at(&self) -> DateTime {
        DateTime(self.row.at)
    }
}

#[derive(InputObject)]
struct PinMessageInput {
    conversation_id: ID,
    /// Null unpins.
    message_id: Option<ID>,
    acting_as: Option<IdentityInput>,
}

payloads!(PinMessagePayload => conversation: Conversation);

#[derive(Default)]
pub struct PinMutation;

#[Object]
impl PinMutation {
    /// A conversation has one pin. A message that is unknown, deleted or in another conversation is NOT_FOUND and
    /// leaves the pin as it is.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn pin_message(&self, ctx: &Context<'_>, input: PinMessageInput) -> Result<PinMessagePayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let (message_id, name) = (input.message_id.map(|id| id.0), acting_as(input.acting_as)?);
        text::optional("messageId", message_id.as_ref(), text::label)?;
        let access = service.pin_message(caller, id, message_id.as_deref(), name.as_ref()).await?;
        Ok(PinMessagePayload { conversation: Conversation(access) })
    }
}
