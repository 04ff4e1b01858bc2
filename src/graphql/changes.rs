//! Live changes.

use async_graphql::{Context, ID, Object, Subscription};
use futures_util::{Stream, StreamExt};

use super::context::{self, service_and_caller, session};
use super::conversation::conversations::Conversation;
use super::enums::ChangeReason;
use super::guards::{Callers, IfGiven, MayRead, Nullable, nullable};
use super::message::messages::Message;
use super::notify::notifications::Notification;
use super::people::users::Viewer;
use crate::domain::error::Result;
use crate::domain::policy::{Access, SeenMessage};
use crate::service::Change;

pub struct ConversationChange(Change);

impl ConversationChange {
    async fn access_now(&self, ctx: &Context<'_>) -> Result<Option<Access>> {
        match self.0.event() {
            Some((event, _)) => session(ctx)?.access_now(event.conversation_id).await,
            None => Ok(None),
        }
    }
}

#[Object]
impl ConversationChange {
    async fn reason(&self) -> ChangeReason {
        self.0.reason.into()
    }

    /// Null on RESYNC, NOTIFICATIONS_READ, and an ACCESS_LOST that covers a whole inbox.
    async fn conversation_id(&self) -> Option<ID> {
        self.0.conversation_id.map(ID::from)
    }

    /// The inbox, when the change concerns an inquiry or a whole inbox.
    async fn inbox_id(&self) -> Option<ID> {
        self.0.inbox_id.as_ref().map(ID::from)
    }

    /// Null without a `conversationId` and on ACCESS_LOST, as are the next four fields.
    async fn last_sequence(&self) -> Option<i32> {
        self.0.event().map(|(event, _)| event.last_sequence)
    }

    async fn revision(&self) -> Option<i32> {
        self.0.event().map(|(event, _)| event.revision)
    }

    /// On MESSAGE_SENT and MESSAGE_CHANGED, so that no fetch is needed while there is no gap.
    async fn message(&self) -> Option<Message> {
        self.0.event().and_then(|(event, recipient)| SeenMessage::of_event(event, recipient)).map(Message)
    }

    /// No older than the event; null if access has been lost since.
    async fn conversation(&self, ctx: &Context<'_>) -> Nullable<Conversation> {
        nullable(async { Ok(self.access_now(ctx).await?.map(Conversation)) }).await
    }

    /// The viewer's notification for this change, if it made one.
    async fn notification(&self, ctx: &Context<'_>) -> Nullable<Notification> {
        let notification = self.0.event().and_then(|(event, recipient)| event.notification_for(recipient))?;
        let current = |access: Access| Notification(notification.read_up_to(access.last_read_sequence()), access);
        nullable(async { Ok(self.access_now(ctx).await?.map(current)) }).await
    }

    /// For live badge counts.
    async fn viewer(&self) -> Viewer {
        Viewer
    }
}

#[derive(Default)]
pub struct ChangeSubscription;

#[Subscription]
impl ChangeSubscription {
    /// For users: one stream for the viewer's own conversations and inboxes (for a team, with what is escalated to
    /// it), or for any one conversation that they may read, which completes after ACCESS_LOST. The first event is
    /// always RESYNC: whatever is committed after it is either announced or covered by another RESYNC, across a
    /// database outage too.
    #[graphql(guard = "Callers::Users.and(IfGiven(conversation_id.as_ref().map(MayRead), Callers::Users))")]
    async fn conversation_changed(
        &self,
        ctx: &Context<'_>,
        conversation_id: Option<ID>,
    ) -> Result<impl Stream<Item = ConversationChange> + use<>> {
        let ((service, caller), only) =
            (service_and_caller(ctx)?, conversation_id.as_ref().map(context::conversation_id).transpose()?);
        let changes = Box::pin(service.changes(caller.require_user()?, only)).await?;
        Ok(session(ctx)?.event_flow()?.of(changes).map(ConversationChange))
    }
}
