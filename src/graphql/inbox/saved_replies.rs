//! Saved replies.

use async_graphql::{Context, ID, InputObject, Object};

use super::inboxes::Inbox;
use crate::domain::error::Result;
use crate::domain::ids::InboxId;
use crate::domain::inbox::saved_reply;
use crate::graphql::context::{service_and_caller, session};
use crate::graphql::guards::{Callers, IsInquiryStaff, Nullable, Write, guarded};
use crate::graphql::payload::payloads;

/// With values, it is filled in as it is written out, so that the limit on an answer can stop that.
pub struct SavedReply(pub saved_reply::SavedReply, pub Option<saved_reply::Values>);

/// It has no `id`, so that client caches keep a filled-in copy apart from the original.
#[Object]
impl SavedReply {
    async fn inbox_id(&self) -> ID {
        ID::from(&self.0.inbox_id)
    }

    async fn title(&self) -> &str {
        &self.0.title
    }

    #[graphql(tag = "points=100")]
    async fn body(&self) -> String {
        self.1.as_ref().map_or_else(|| self.0.body.clone(), |values| values.fill_in(&self.0.body))
    }
}

#[derive(Default)]
pub struct SavedReplyQuery;

#[Object]
impl SavedReplyQuery {
    /// For staff: the saved replies of the inboxes as which the viewer may write here, by title, with `{{requester}}`,
    /// `{{inbox}}`, `{{subject}}` and `{{key}}` filled in, once. A value that is missing becomes nothing.
    #[graphql(tag = "items=100", tag = "most=400")]
    async fn saved_replies(&self, ctx: &Context<'_>, conversation_id: ID) -> Nullable<Vec<SavedReply>> {
        guarded(ctx, IsInquiryStaff(&conversation_id), async {
            let session = session(ctx)?;
            let replies = session.service().saved_replies_for(&session.access(&conversation_id).await?).await?;
            Ok(replies.into_iter().map(|(reply, values)| SavedReply(reply, Some(values))).collect())
        })
        .await
    }
}

#[derive(InputObject)]
struct UpsertSavedReplyInput {
    inbox_id: ID,
    /// Unique in the inbox.
    title: String,
    /// Any other name in double braces is BAD_USER_INPUT. None gives a member of staff's name.
    body: String,
}

#[derive(InputObject)]
struct DeleteSavedReplyInput {
    inbox_id: ID,
    title: String,
}

payloads!(UpsertSavedReplyPayload, DeleteSavedReplyPayload => inbox: Inbox);

#[derive(Default)]
pub struct SavedReplyMutation;

#[Object]
impl SavedReplyMutation {
    /// For the inbox's own members and the backend. At most 200 an inbox.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn upsert_saved_reply(
        &self,
        ctx: &Context<'_>,
        input: UpsertSavedReplyInput,
    ) -> Result<UpsertSavedReplyPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, InboxId::parse("inboxId", &input.inbox_id)?);
        let reply = saved_reply::SavedReply::new(id, &input.title, &input.body)?;
        Ok(UpsertSavedReplyPayload { inbox: service.upsert_saved_reply(caller, reply).await?.into() })
    }

    /// For the inbox's own members and the backend.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn delete_saved_reply(
        &self,
        ctx: &Context<'_>,
        input: DeleteSavedReplyInput,
    ) -> Result<DeleteSavedReplyPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, InboxId::parse("inboxId", &input.inbox_id)?);
        Ok(DeleteSavedReplyPayload { inbox: service.delete_saved_reply(caller, &id, &input.title).await?.into() })
    }
}
