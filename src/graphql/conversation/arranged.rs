//! Arranged chats, and freezing.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, SimpleObject};

use super::conversations::Conversation;
use crate::domain::conversation::arranged::Arrangement;
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::outcome::Saved;
use crate::graphql::context::{conversation_id, service_and_caller};
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;
use crate::graphql::scalars::{Json, metadata_patch};

/// An omitted field stays as it is; null clears it.
#[derive(InputObject)]
struct ArrangeChatInput {
    /// Two different users, in either order.
    user_ids: Vec<ID>,
    key: String,
    subject: MaybeUndefined<String>,
    metadata: MaybeUndefined<Json>,
}

#[derive(SimpleObject)]
struct ArrangeChatPayload {
    conversation: Conversation,
    created: bool,
}

#[derive(InputObject)]
struct SetFrozenInput {
    conversation_id: ID,
    frozen: bool,
}

payloads!(SetFrozenPayload => conversation: Conversation);

#[derive(Default)]
pub struct ArrangedMutation;

#[Object]
impl ArrangedMutation {
    /// Backend only: finds or creates the ARRANGED conversation that these two users have under this key, such as a
    /// buyer's and a seller's about one listing, and sets its subject and metadata.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn arrange_chat(&self, ctx: &Context<'_>, input: ArrangeChatInput) -> Result<ArrangeChatPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let users = input.user_ids.iter().map(|id| UserId::parse_item("userIds", id)).collect::<Result<_>>()?;
        let arrangement = Arrangement::new(users, input.key, input.subject.into(), metadata_patch(input.metadata)?)?;
        let Saved { value: access, is_new: created } = service.arrange_chat(caller, arrangement).await?;
        Ok(ArrangeChatPayload { conversation: Conversation(access), created })
    }

    /// Backend only, for an ARRANGED conversation or a group that it made. While it is frozen users may read, mark read,
    /// report and leave a group, but neither write nor delete. The backend still may. Members get UPDATED. On an inquiry
    /// it is BAD_USER_INPUT.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn set_frozen(&self, ctx: &Context<'_>, input: SetFrozenInput) -> Result<SetFrozenPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        Ok(SetFrozenPayload { conversation: Conversation(service.set_frozen(caller, id, input.frozen.into()).await?) })
    }
}
