//! The notification list, and what notifies.

use async_graphql::{Context, ID, InputObject, Object};

use crate::domain::error::Result;
use crate::domain::notify::notification::{self, NotificationFilter, NotificationId};
use crate::domain::page::List;
use crate::domain::policy::Access;
use crate::graphql::connection::connection;
use crate::graphql::context::{conversation_id, service_and_caller};
use crate::graphql::conversation::conversations::Conversation;
use crate::graphql::enums::{NotificationKind, NotificationLevel};
use crate::graphql::guards::{Callers, Nullable, Write, nullable};
use crate::graphql::message::messages::Message;
use crate::graphql::payload::payloads;
use crate::graphql::people::users::Viewer;
use crate::graphql::scalars::DateTime;

pub struct Notification(pub notification::Notification, pub Access);

/// A user has at most one of each kind per conversation: a newer one replaces it, unread.
#[Object]
impl Notification {
    async fn id(&self) -> ID {
        ID::from(self.0.id())
    }

    async fn kind(&self) -> NotificationKind {
        self.0.kind.into()
    }

    async fn conversation(&self) -> Conversation {
        Conversation(self.1.clone())
    }

    async fn message(&self, ctx: &Context<'_>) -> Nullable<Message> {
        nullable(Message::load(ctx, &self.1, self.0.sequence?)).await
    }

    /// Set by `markNotificationsRead`, or when the read position reaches `message`.
    async fn read(&self) -> bool {
        self.0.read
    }

    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }
}

connection!(NotificationConnection, NotificationEdge, Notification);

#[derive(Default)]
pub struct NotificationQuery;

#[Object]
impl NotificationQuery {
    /// Newest first; at least the newest 1,000 are kept. Holds nothing from conversations that the viewer can no
    /// longer read.
    #[graphql(guard = "Callers::Users")]
    async fn notifications(
        &self,
        ctx: &Context<'_>,
        unread_only: Option<bool>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<NotificationConnection> {
        let ((service, caller), page) =
            (service_and_caller(ctx)?, List::Notifications.request(first, after.as_deref())?);
        let (page, reached) = service
            .notifications(caller, NotificationFilter { unread_only: unread_only.unwrap_or(false) }, &page)
            .await?;
        let cursor =
            |Notification(row, _): &Notification| List::Notifications.cursor(&(row.created_at, row.conversation_id));
        let mut list = NotificationConnection::new(page.map(|(row, access)| Notification(row, access)), cursor);
        list.paged.end = reached.map(|position| List::Notifications.cursor(&position));
        Ok(list)
    }
}

#[derive(InputObject)]
struct SetNotificationLevelInput {
    conversation_id: ID,
    level: NotificationLevel,
}

#[derive(InputObject)]
struct MarkNotificationsReadInput {
    /// Omit to mark all.
    ids: Option<Vec<ID>>,
}

payloads!(SetNotificationLevelPayload => conversation: Conversation);
payloads!(MarkNotificationsReadPayload => viewer: Viewer);

#[derive(Default)]
pub struct NotificationMutation;

#[Object]
impl NotificationMutation {
    /// Chooses what notifies the viewer in one conversation. Unread counts are not affected.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn set_notification_level(
        &self,
        ctx: &Context<'_>,
        input: SetNotificationLevelInput,
    ) -> Result<SetNotificationLevelPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let access = service.set_notification_level(caller, id, input.level.into()).await?;
        Ok(SetNotificationLevelPayload { conversation: Conversation(access) })
    }

    /// Clears the badge without moving any read position.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn mark_notifications_read(
        &self,
        ctx: &Context<'_>,
        input: MarkNotificationsReadInput,
    ) -> Result<MarkNotificationsReadPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        // An id that names nothing may have been replaced a moment ago, so it is no error.
        let ids: Option<Vec<_>> = input.ids.map(|ids| ids.iter().filter_map(|id| NotificationId::parse(id)).collect());
        service.mark_notifications_read(caller, ids.as_deref()).await?;
        Ok(MarkNotificationsReadPayload { viewer: Viewer })
    }
}
