//! Broadcasts.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use super::inboxes::Inbox;
use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::broadcast;
use crate::domain::inbox::broadcasting::BroadcastRequest;
use crate::domain::page::List;
use crate::graphql::connection::connection;
use crate::graphql::context::{service_and_caller, session};
use crate::graphql::guards::{Callers, IsInboxStaff, Nullable, Write, guarded};
use crate::graphql::message::sending::MessageContentInput;
use crate::graphql::payload::payloads;
use crate::graphql::people::identity::Sender;
use crate::graphql::scalars::DateTime;

pub struct Broadcast(broadcast::Broadcast);

#[Object]
impl Broadcast {
    async fn id(&self) -> ID {
        ID::from(self.0.id)
    }

    #[graphql(tag = "points=100")]
    async fn body(&self) -> &str {
        &self.0.body
    }

    /// Null for the backend.
    async fn sender(&self) -> Option<Sender<'_>> {
        self.0.sender.user().map(Sender::from)
    }

    /// Less those who had opted out or were inactive when it was queued.
    async fn recipient_count(&self) -> i32 {
        self.0.recipient_count
    }

    async fn delivered_count(&self) -> i32 {
        self.0.delivered_count
    }

    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// Null while it is being delivered.
    async fn finished_at(&self) -> Option<DateTime> {
        self.0.finished_at.map(DateTime)
    }
}

connection!(BroadcastConnection, BroadcastEdge, Broadcast);

#[derive(Default)]
pub struct BroadcastQuery;

#[Object]
impl BroadcastQuery {
    /// Newest first, for those who may use `inquiryInbox` on the inbox.
    async fn broadcasts(
        &self,
        ctx: &Context<'_>,
        inbox_id: ID,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<BroadcastConnection> {
        guarded(ctx, IsInboxStaff(&inbox_id), async {
            let (session, page) = (session(ctx)?, List::Broadcasts.request(first, after.as_deref())?);
            let page = session.service().broadcasts(&session.inbox_access(&inbox_id).await?, &page).await?;
            Ok(BroadcastConnection::new(page.map(Broadcast), |broadcast| List::Broadcasts.cursor(&broadcast.0.id)))
        })
        .await
    }
}

#[derive(InputObject)]
struct BroadcastInput {
    inbox_id: ID,
    /// Works like `clientMessageId`.
    client_broadcast_id: String,
    content: MessageContentInput,
    /// At most 10,000. Omit for everyone who has an inquiry with the inbox; an empty list is nobody.
    requester_ids: Option<Vec<ID>>,
}

#[derive(SimpleObject)]
struct BroadcastPayload {
    broadcast: Broadcast,
    replayed: bool,
}

#[derive(InputObject)]
struct SetBroadcastOptOutInput {
    inbox_id: ID,
    opted_out: bool,
}

payloads!(SetBroadcastOptOutPayload => inbox: Inbox);

#[derive(Default)]
pub struct BroadcastMutation;

#[Object]
impl BroadcastMutation {
    /// For the inbox's managers and the backend. Queues one message in the inbox's name to each requester's most
    /// recently created inquiry with it, unless they have opted out by then. It never counts as unread for staff,
    /// and changes no status and no read position. Staff streams get one RESYNC at the end.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn broadcast(&self, ctx: &Context<'_>, input: BroadcastInput) -> Result<BroadcastPayload> {
        let ((service, caller), inbox) = (service_and_caller(ctx)?, InboxId::parse("inboxId", &input.inbox_id)?);
        let listed =
            input.requester_ids.map(|ids| ids.iter().map(|id| UserId::parse_item("requesterIds", id)).collect());
        let request = BroadcastRequest::new(
            inbox,
            input.client_broadcast_id,
            input.content.into_content()?,
            listed.transpose()?,
        )?;
        let queued = service.broadcast(caller, request).await?;
        Ok(BroadcastPayload { broadcast: Broadcast(queued.value), replayed: !queued.is_new })
    }

    /// Stops or resumes an inbox's broadcasts to the viewer. Its replies still arrive.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn set_broadcast_opt_out(
        &self,
        ctx: &Context<'_>,
        input: SetBroadcastOptOutInput,
    ) -> Result<SetBroadcastOptOutPayload> {
        let ((service, caller), inbox) = (service_and_caller(ctx)?, InboxId::parse("inboxId", &input.inbox_id)?);
        Ok(SetBroadcastOptOutPayload {
            inbox: service.set_opt_out(caller, &inbox, input.opted_out.into()).await?.into(),
        })
    }
}
