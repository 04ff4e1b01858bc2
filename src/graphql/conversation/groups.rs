//! Creating and managing groups.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, SimpleObject};

use super::conversations::Conversation;
use crate::domain::conversation::group::{GroupUpdate, NewGroup};
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::outcome::Saved;
use crate::graphql::context::{conversation_id, service_and_caller};
use crate::graphql::enums::MemberRole;
use crate::graphql::guards::{Callers, Write};
use crate::graphql::payload::payloads;
use crate::graphql::scalars::{Json, metadata, metadata_patch};

#[derive(InputObject)]
struct CreateGroupInput {
    /// Unique per creator: the same key returns the same group, unchanged.
    key: String,
    title: String,
    member_ids: Vec<ID>,
    avatar_url: Option<String>,
    metadata: Option<Json>,
}

#[derive(SimpleObject)]
struct CreateGroupPayload {
    conversation: Conversation,
    created: bool,
}

/// An omitted field stays as it is; null clears it.
#[derive(InputObject)]
struct UpdateGroupInput {
    conversation_id: ID,
    title: MaybeUndefined<String>,
    avatar_url: MaybeUndefined<String>,
    metadata: MaybeUndefined<Json>,
}

#[derive(InputObject)]
struct SetGroupMemberInput {
    conversation_id: ID,
    user_id: ID,
    role: MemberRole,
}

#[derive(InputObject)]
struct RemoveGroupMemberInput {
    conversation_id: ID,
    user_id: ID,
}

#[derive(SimpleObject)]
struct RemoveGroupMemberPayload {
    /// Null when the viewer has just left.
    conversation: Option<Conversation>,
}

payloads!(UpdateGroupPayload, SetGroupMemberPayload => conversation: Conversation);

#[derive(Default)]
pub struct GroupMutation;

#[Object]
impl GroupMutation {
    /// A user becomes the group's owner. A group that the backend creates is managed by the backend alone.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn create_group(&self, ctx: &Context<'_>, input: CreateGroupInput) -> Result<CreateGroupPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let new = NewGroup {
            key: input.key,
            title: input.title,
            member_ids: input.member_ids.iter().map(|id| UserId::parse_item("memberIds", id)).collect::<Result<_>>()?,
            avatar_url: input.avatar_url,
            metadata: metadata(input.metadata)?,
        };
        let Saved { value: access, is_new: created } = service.create_group(caller, new).await?;
        Ok(CreateGroupPayload { conversation: Conversation(access), created })
    }

    /// For an owner, or the backend in a group that it created.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn update_group(&self, ctx: &Context<'_>, input: UpdateGroupInput) -> Result<UpdateGroupPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let metadata = metadata_patch(input.metadata)?;
        let update = GroupUpdate { title: input.title.into(), avatar_url: input.avatar_url.into(), metadata };
        Ok(UpdateGroupPayload { conversation: Conversation(service.update_group(caller, id, update).await?) })
    }

    /// Adds a member or changes their role: for an owner or the managing backend.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn set_group_member(&self, ctx: &Context<'_>, input: SetGroupMemberInput) -> Result<SetGroupMemberPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let user = UserId::parse("userId", &input.user_id)?;
        let access = service.set_group_member(caller, id, &user, input.role.into()).await?;
        Ok(SetGroupMemberPayload { conversation: Conversation(access) })
    }

    /// For an owner or the managing backend. Anyone may remove themselves.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn remove_group_member(
        &self,
        ctx: &Context<'_>,
        input: RemoveGroupMemberInput,
    ) -> Result<RemoveGroupMemberPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let access = service.remove_group_member(caller, id, &UserId::parse("userId", &input.user_id)?).await?;
        Ok(RemoveGroupMemberPayload { conversation: access.map(Conversation) })
    }
}
