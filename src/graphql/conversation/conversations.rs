//! Conversations of every kind, and the viewer's list of them.

use async_graphql::{Context, ID, InputObject, Object};
use futures_util::future::try_join_all;

use super::reading::{self, ReadReceipt};
use crate::domain::conversation::{self, Participant};
use crate::domain::error::{Error, Result};
use crate::domain::ids::InboxId;
use crate::domain::page::List;
use crate::domain::people::identity;
use crate::domain::policy::Access;
use crate::domain::text;
use crate::graphql::connection::connection;
use crate::graphql::context::{service_and_caller, session};
use crate::graphql::enums::{ConversationKind, MemberRole, NotificationLevel, SendRefusal};
use crate::graphql::guards::{Callers, MayRead, Nullable, guarded, nullable};
use crate::graphql::inbox::inquiries::Inquiry;
use crate::graphql::message::messages::Message;
use crate::graphql::message::pins::Pin;
use crate::graphql::people::identity::Identity;
use crate::graphql::people::users::User;
use crate::graphql::scalars::{DateTime, Json};
use crate::graphql::written::Written;
use crate::service::LastMessages;

pub struct Conversation(pub Access);

impl Conversation {
    fn row(&self) -> &conversation::Conversation {
        self.0.conversation()
    }

    /// Whom it is named after for this viewer; `None` for a group.
    async fn namesake(&self, ctx: &Context<'_>) -> Result<Option<identity::Identity>> {
        let Some(subject) = self.0.titled_by() else { return Ok(None) };
        session(ctx)?.identity(&subject).await.map(Some)
    }
}

async fn sendable(ctx: &Context<'_>, access: &Access) -> Result<Vec<Identity<'static>>> {
    let session = session(ctx)?;
    let right = session.load(access.clone()).await?;
    Ok(try_join_all(right.names().map(|name| session.identity(name))).await?.into_iter().map(Into::into).collect())
}

#[Object]
impl Conversation {
    async fn id(&self) -> ID {
        ID::from(self.row().id)
    }

    async fn kind(&self) -> ConversationKind {
        self.row().kind.into()
    }

    /// The `key` that it was created with, such as an order number.
    async fn key(&self) -> Option<&str> {
        self.row().key.as_deref()
    }

    /// What a list shows this viewer: the other person in a DM, a group's title, the inbox for the requester of an
    /// inquiry and the requester for everyone else.
    async fn title(&self, ctx: &Context<'_>) -> Result<String> {
        // The backend is neither of an arranged chat's two people, and so gets its subject.
        let own = || self.row().title.as_deref().or(self.0.subject()).unwrap_or_default().into();
        Ok(self.namesake(ctx).await?.map_or_else(own, |namesake| namesake.name))
    }

    #[graphql(tag = "points=5")]
    async fn avatar_url(&self, ctx: &Context<'_>) -> Nullable<String> {
        let own = || self.row().avatar_url.clone();
        nullable(async { Ok(self.namesake(ctx).await?.map_or_else(own, |namesake| namesake.avatar_url)) }).await
    }

    #[graphql(tag = "points=25")]
    async fn metadata(&self) -> Option<Json> {
        Json::of(self.row().metadata.as_ref())
    }

    /// The backend made it, or has given its `metadata` with `ensureInquiry` since this field exists. Only then can `key`
    /// and `metadata` be trusted, and only then does an inquiry's metadata outlive an erasure: otherwise a user chose them.
    async fn managed(&self) -> bool {
        self.row().managed
    }

    /// What an ARRANGED conversation or an inquiry is about. Erasing one of its people clears it.
    async fn subject(&self) -> Option<&str> {
        self.0.subject()
    }

    async fn frozen(&self) -> bool {
        self.row().frozen
    }

    /// The messages before it have passed the retention period and are gone: drop your copies. It is 1 while
    /// none has, and `lastSequence` plus 1 when all have.
    async fn first_sequence(&self) -> i32 {
        self.row().first_sequence
    }

    /// Messages are numbered 1, 2, 3 and so on, without gaps. 0 while there is none.
    async fn last_sequence(&self) -> i32 {
        self.row().last_sequence
    }

    /// Grows by exactly 1 whenever a message is sent or changed, reactions included, and at no other time.
    async fn revision(&self) -> i32 {
        self.row().revision
    }

    async fn last_message(&self, ctx: &Context<'_>) -> Nullable<Written<Message>> {
        nullable(async { Ok(Message::load(ctx, &self.0, self.row().last_sequence).await?.map(Written)) }).await
    }

    /// The viewer's own read position.
    async fn last_read_sequence(&self) -> i32 {
        self.0.last_read_sequence()
    }

    /// Messages after `lastReadSequence`, less deleted ones and, for staff, broadcasts.
    async fn unread_count(&self) -> i32 {
        self.0.unread_count()
    }

    /// How far the others have read, furthest first, at most 100. A requester sees one receipt per inbox, that of
    /// its furthest reader, and never a member of staff; staff see each other by name.
    #[graphql(tag = "items=10", tag = "most=100")]
    async fn read_receipts(&self, ctx: &Context<'_>) -> Result<Vec<ReadReceipt>> {
        reading::receipts(ctx, &self.0).await
    }

    /// A DM's two people, a group's members, an inquiry's requester. Staff are never members.
    async fn members(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<MemberConnection> {
        let page = session(ctx)?.load((self.0.permit(), List::Members.request(first, after.as_deref())?)).await?;
        Ok(MemberConnection::new(page.map(Member), |member| List::Members.cursor(&member.0.user_id)))
    }

    /// Null unless `kind` is INQUIRY.
    async fn inquiry(&self) -> Option<Inquiry<'_>> {
        self.0.inquiry().map(|row| Inquiry { access: &self.0, row })
    }

    #[graphql(tag = "items=1", tag = "most=3")]
    async fn sendable_identities(&self, ctx: &Context<'_>) -> Result<Vec<Identity<'static>>> {
        sendable(ctx, &self.0).await
    }

    /// Why `sendableIdentities` is empty; null when it is not.
    async fn send_refusal(&self, ctx: &Context<'_>) -> Nullable<SendRefusal> {
        nullable(async { Ok(session(ctx)?.load(self.0.clone()).await?.refusal().map(Into::into)) }).await
    }

    async fn pin(&self, ctx: &Context<'_>) -> Nullable<Pin<'_>> {
        nullable(Pin::load(ctx, &self.0)).await
    }

    async fn notification_level(&self) -> NotificationLevel {
        self.0.notification_level().into()
    }

    async fn created_at(&self) -> DateTime {
        DateTime(self.row().created_at)
    }

    /// When the last message was sent, or `createdAt` while there is none.
    async fn last_activity_at(&self) -> DateTime {
        DateTime(self.row().last_activity_at)
    }
}

connection!(ConversationConnection, ConversationEdge, Conversation);

pub struct Member(Participant);

#[Object]
impl Member {
    async fn user(&self, ctx: &Context<'_>) -> Result<User> {
        User::load(ctx, &self.0.user_id).await
    }

    async fn role(&self) -> Result<MemberRole> {
        self.0.role.map(Into::into).ok_or_else(Error::internal)
    }
}

connection!(MemberConnection, MemberEdge, Member);

#[derive(InputObject, Default)]
struct ConversationFilter {
    kinds: Option<Vec<ConversationKind>>,
    unread_only: Option<bool>,
    key: Option<String>,
    /// Only inquiries addressed to this inbox.
    inbox_id: Option<ID>,
    managed: Option<bool>,
}

impl ConversationFilter {
    fn checked(self) -> Result<conversation::ConversationFilter> {
        text::optional("key", self.key.as_ref(), text::label)?;
        Ok(conversation::ConversationFilter {
            kinds: self.kinds.map(|kinds| kinds.into_iter().map(Into::into).collect()),
            unread_only: self.unread_only.unwrap_or(false),
            key: self.key,
            managed: self.managed,
            inbox_id: self.inbox_id.map(|id| InboxId::parse("inboxId", &id)).transpose()?,
        })
    }
}

#[derive(Default)]
pub struct ConversationQuery;

#[Object]
impl ConversationQuery {
    /// NOT_FOUND when it does not exist and, alike, when the caller may not read it.
    async fn conversation(&self, ctx: &Context<'_>, id: ID) -> Nullable<Conversation> {
        guarded(ctx, MayRead(&id), async { session(ctx)?.access(&id).await.map(Conversation) }).await
    }

    /// The viewer's own conversations, latest activity first: groups, DMs, arranged chats, and inquiries of which
    /// they are the requester. Staff use `inquiryInbox`. Only a group is in a list before it has a message.
    #[graphql(guard = "Callers::Users")]
    async fn conversations(
        &self,
        ctx: &Context<'_>,
        filter: Option<ConversationFilter>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<ConversationConnection> {
        let ((service, caller), filter) = (service_and_caller(ctx)?, filter.unwrap_or_default().checked()?);
        let page = List::Conversations.request(first, after.as_deref())?;
        let nodes = [ctx.look_ahead().field("nodes"), ctx.look_ahead().field("edges").field("node")];
        let selected = nodes.iter().any(|node| node.field("lastMessage").exists());
        let last_messages = if selected { LastMessages::Preload } else { LastMessages::Skip };
        let page = service.conversations(caller.require_user()?, &filter, &page, last_messages).await?;
        Ok(ConversationConnection::new(page.map(Conversation), |item| {
            List::Conversations.cursor(&item.row().list_position())
        }))
    }

    /// The names under which the viewer may write here now. Empty when they may read but not write.
    #[graphql(tag = "items=1", tag = "most=3")]
    async fn sendable_identities(&self, ctx: &Context<'_>, conversation_id: ID) -> Nullable<Vec<Identity<'static>>> {
        let resolve = async { sendable(ctx, &session(ctx)?.access(&conversation_id).await?).await };
        guarded(ctx, MayRead(&conversation_id), resolve).await
    }
}
