//! Reactions.

use async_graphql::{Context, ID, InputObject, Object};

use super::messages::Message;
use crate::domain::error::Result;
use crate::domain::ids::MessageId;
use crate::domain::message;
use crate::domain::message::emoji;
use crate::domain::message::reaction::{REACTORS_SHOWN, React, ReactionChange};
use crate::graphql::context::{service_and_caller, session};
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;
use crate::graphql::people::identity::{Identity, IdentityInput, acting_as};

pub struct Reaction<'a>(pub &'a message::Reaction, pub &'a Message);

#[Object]
impl Reaction<'_> {
    /// In its fully qualified Unicode form.
    async fn emoji(&self) -> &str {
        &self.0.emoji
    }

    /// Of distinct identities: staff appear, and count once, as their inbox.
    async fn count(&self) -> usize {
        self.0.reactors.len()
    }

    async fn viewer_has_reacted(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(self
            .1
            .access(ctx)
            .await?
            .is_some_and(|access| self.0.reactors.iter().any(|reactor| access.stands_for(reactor))))
    }

    /// The first ten.
    #[graphql(tag = "items=2", tag = "most=10")]
    async fn reactors(&self, ctx: &Context<'_>) -> Result<Vec<Identity<'static>>> {
        let shown = &self.0.reactors[..self.0.reactors.len().min(REACTORS_SHOWN)];
        Ok(session(ctx)?.identities(shown).await?.into_iter().map(Into::into).collect())
    }
}

#[derive(InputObject)]
struct ReactInput {
    message_id: ID,
    /// Exactly one emoji, flags and keycaps included, with or without U+FE0F. Judged by structure, so that next
    /// year's emoji pass.
    emoji: String,
    /// True adds and false removes, both safely under retry. Omitted, it toggles, which is not.
    reacted: Option<bool>,
    acting_as: Option<IdentityInput>,
}

payloads!(ReactPayload => message: Message);

#[derive(Default)]
pub struct ReactionMutation;

#[Object]
impl ReactionMutation {
    /// Adds or removes a reaction; an inbox's may be removed by any of its members. A call that changes nothing
    /// succeeds and announces nothing.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn react(&self, ctx: &Context<'_>, input: ReactInput) -> Result<ReactPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let react = React {
            emoji: emoji::qualified(&input.emoji)?,
            change: match input.reacted {
                Some(true) => ReactionChange::Add,
                Some(false) => ReactionChange::Remove,
                None => ReactionChange::Toggle,
            },
            acting_as: acting_as(input.acting_as)?,
        };
        let message = service.react(caller, MessageId::parse("messageId", &input.message_id)?, react).await?;
        Ok(ReactPayload { message: Message(message) })
    }
}
