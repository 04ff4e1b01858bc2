//! Typing.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject, Subscription};
use futures_util::{Stream, StreamExt};

use crate::domain::conversation::typing::{EXPIRES_IN_MS, REPEAT_AFTER_MS};
use crate::domain::error::Result;
use crate::domain::people::identity::Subject;
use crate::graphql::context::{self, service_and_caller, session};
use crate::graphql::guards::{Callers, MayRead, Write};
use crate::graphql::people::identity::{Identity, IdentityInput, acting_as};

struct Typing(Subject);

#[Object]
impl Typing {
    /// Staff appear to the requester as their inbox, and to each other as themselves.
    async fn typist(&self, ctx: &Context<'_>) -> Result<Identity<'static>> {
        session(ctx)?.identity(&self.0).await.map(Into::into)
    }

    /// Show the indicator for this long, unless their message or another event comes first.
    async fn expires_in_ms(&self) -> i32 {
        EXPIRES_IN_MS
    }
}

#[derive(InputObject)]
struct SendTypingInput {
    conversation_id: ID,
    acting_as: Option<IdentityInput>,
}

#[derive(SimpleObject)]
struct SendTypingPayload {
    /// Call again after this long while the user keeps typing.
    repeat_after_ms: i32,
}

#[derive(Default)]
pub struct TypingMutation;

#[Object]
impl TypingMutation {
    /// Tells the others that the viewer is typing. Nothing is stored.
    #[graphql(guard = "Write(Callers::Any).and(MayRead(&input.conversation_id))")]
    async fn send_typing(&self, ctx: &Context<'_>, input: SendTypingInput) -> Result<SendTypingPayload> {
        let session = session(ctx)?;
        let access = session.access(&input.conversation_id).await?;
        session.service().send_typing(&access, acting_as(input.acting_as)?.as_ref()).await?;
        Ok(SendTypingPayload { repeat_after_ms: REPEAT_AFTER_MS })
    }
}

#[derive(Default)]
pub struct TypingSubscription;

#[Subscription]
impl TypingSubscription {
    /// Other people's typing, never the viewer's own. Ends within 2 s of losing access.
    #[graphql(guard = "Callers::Users.and(MayRead(&conversation_id))")]
    async fn typing(&self, ctx: &Context<'_>, conversation_id: ID) -> Result<impl Stream<Item = Typing> + use<>> {
        let ((service, caller), id) = (service_and_caller(ctx)?, context::conversation_id(&conversation_id)?);
        let typists = Box::pin(service.typists(caller.require_user()?, id)).await?;
        Ok(session(ctx)?.event_flow()?.of(typists).map(Typing))
    }
}
