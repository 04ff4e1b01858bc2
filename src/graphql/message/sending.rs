//! Sending a message.

use std::sync::Arc;

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use super::cards::CardInput;
use super::messages::Message;
use crate::domain::error::{Code, Result};
use crate::domain::ids::{ConversationId, FileKey, StickerId};
use crate::domain::message::content::{Content, Draft};
use crate::graphql::context::{conversation_id, session};
use crate::graphql::conversation::conversations::Conversation;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::people::identity::{IdentityInput, acting_as, mentioned};
use crate::graphql::scalars::{Json, metadata};

#[derive(InputObject)]
struct SendInput {
    conversation_id: ID,
    /// Chosen by the client when the message is composed, and kept across retries.
    client_message_id: String,
    content: MessageContentInput,
    /// One of `sendableIdentities`. Required only when there are several.
    acting_as: Option<IdentityInput>,
    /// Backend only, and not compared on a retry. No notification ever points to the message; it is announced and counts
    /// as unread like any other.
    silent: Option<bool>,
}

impl SendInput {
    fn checked(self) -> Result<(ConversationId, Arc<Draft>)> {
        let draft = Draft::new(self.client_message_id, self.content.into_content()?, acting_as(self.acting_as)?)?;
        Ok((conversation_id(&self.conversation_id)?, Draft { silent: self.silent.unwrap_or(false), ..draft }.into()))
    }
}

#[derive(InputObject)]
pub struct MessageContentInput {
    body: Option<String>,
    /// A DM's or group's members; in an inquiry its requester, its inbox or the supervising team. Others are dropped.
    mentions: Option<Vec<IdentityInput>>,
    metadata: Option<Json>,
    /// Ids from `POST /attachments`, uploaded by the same caller, in display order.
    upload_ids: Option<Vec<ID>>,
    reply_to_id: Option<ID>,
    /// A sticker that is not allowed here is dropped, and the rest of the message is sent; EMPTY_MESSAGE if there is no rest.
    sticker_id: Option<ID>,
    /// For the backend and bots (else BACKEND_ONLY), so that no person can forge one. It needs a `body` too, which pushes,
    /// search and older clients show. It is compared on a retry, and deleted with its message.
    card: Option<CardInput>,
}

impl MessageContentInput {
    pub fn into_content(self) -> Result<Content> {
        Ok(Content {
            mentions: mentioned(&self.mentions.unwrap_or_default())?,
            body: self.body.unwrap_or_default(),
            metadata: metadata(self.metadata)?,
            reply_to: self.reply_to_id.map(|id| id.0),
            card: self.card.map(|card| Box::new(card.into())),
            sticker: self
                .sticker_id
                .filter(|id| !id.is_empty())
                .map(|id| StickerId::parse("stickerId", &id))
                .transpose()?,
            uploads: self
                .upload_ids
                .iter()
                .flatten()
                .map(|id| FileKey::parse_item("uploadIds", id))
                .collect::<Result<_>>()?,
        })
    }
}

#[derive(SimpleObject)]
struct SendPayload {
    message: Message,
    conversation: Conversation,
    /// True when an earlier request had stored it.
    replayed: bool,
}

#[derive(Default)]
pub struct SendMutation;

#[Object]
impl SendMutation {
    /// Stores a message once per (conversation, real sender, `clientMessageId`). An identical retry returns the
    /// stored message; the same id with other content or another identity is a CONFLICT.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn send(&self, ctx: &Context<'_>, input: SendInput) -> Result<SendPayload> {
        let (session, request) = (session(ctx)?, input.checked());
        let send = async |unchecked| {
            let (id, draft) = request.clone()?;
            session.service().send(session.caller()?, id, draft, unchecked).await
        };
        let sent = match (send(session.unchecked.as_ref().map(|token| &token.profile)).await, &session.unchecked) {
            // A look-up now could double the wait for a database that is down. The retry begins with one.
            (Err(failure), Some(token)) if failure.code == Code::Unavailable => {
                token.look_up_next_time();
                Err(failure)
            }
            (Err(refusal), Some(_)) => {
                session.finish_signing_in().await?;
                // The token was good, but had a name or the like to bring up to date.
                if refusal.code == Code::Unauthenticated { Box::pin(send(None)).await } else { Err(refusal) }
            }
            (sent, _) => sent,
        }?;
        Ok(SendPayload {
            message: Message(sent.message),
            conversation: Conversation(sent.access),
            replayed: sent.replayed,
        })
    }
}
