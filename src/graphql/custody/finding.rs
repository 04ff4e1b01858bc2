//! The backend's lists of all that it holds.

use async_graphql::{Context, ID, Object};

use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::page::List;
use crate::domain::text;
use crate::graphql::context::service_and_caller;
use crate::graphql::conversation::conversations::{Conversation, ConversationConnection};
use crate::graphql::guards::Callers;
use crate::graphql::inbox::inboxes::InboxConnection;
use crate::graphql::people::users::UserConnection;

#[derive(Default)]
pub struct FindingQuery;

#[Object]
impl FindingQuery {
    /// Backend only. Every user.
    #[graphql(guard = "Callers::Backend")]
    async fn users(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<UserConnection> {
        let ((service, caller), page) = (service_and_caller(ctx)?, List::Users.request(first, after.as_deref())?);
        Ok(UserConnection::by_id(service.all_users(caller, &page).await?))
    }

    /// Backend only. Every inbox.
    #[graphql(guard = "Callers::Backend")]
    async fn inboxes(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<InboxConnection> {
        let ((service, caller), page) = (service_and_caller(ctx)?, List::Inboxes.request(first, after.as_deref())?);
        Ok(InboxConnection::by_id(service.all_inboxes(caller, &page).await?))
    }

    /// Backend only: the conversations that it may read, empty ones included, newest by `createdAt` first. `userId` narrows
    /// them to a member's or requester's, and `key` to that key.
    #[graphql(guard = "Callers::Backend")]
    async fn find_conversations(
        &self,
        ctx: &Context<'_>,
        user_id: Option<ID>,
        key: Option<String>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<ConversationConnection> {
        let (service, caller) = service_and_caller(ctx)?;
        let user = user_id.map(|id| UserId::parse("userId", &id)).transpose()?;
        text::optional("key", key.as_ref(), text::label)?;
        let page = List::FoundConversations.request(first, after.as_deref())?;
        let page = service.find_conversations(caller, user.as_ref(), key.as_deref(), &page).await?;
        Ok(ConversationConnection::new(page.map(Conversation), |item| {
            List::FoundConversations.cursor(&item.0.conversation().creation_position())
        }))
    }
}
