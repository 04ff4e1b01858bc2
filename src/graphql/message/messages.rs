//! Messages, their history and their changes.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::attachments::Attachment;
use super::cards::Card;
use super::reactions::Reaction;
use super::replies::Reply;
use super::stickers::Sticker;
use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::limits;
use crate::domain::page::{self, List, Span};
use crate::domain::policy::{Access, SeenMessage};
use crate::domain::safety::suspension::Standing;
use crate::graphql::connection::connection;
use crate::graphql::context::session;
use crate::graphql::guards::{MayRead, Nullable, guarded};
use crate::graphql::people::identity::{Identity, Sender};
use crate::graphql::scalars::{DateTime, Json};
use crate::graphql::written::Written;

pub struct Message(pub SeenMessage);

impl Message {
    /// `None` for sequence 0.
    pub async fn load(ctx: &Context<'_>, access: &Access, sequence: i32) -> Result<Option<Self>> {
        if sequence == 0 {
            return Ok(None);
        }
        if let Some(message) = access.preloaded_message(sequence) {
            return Ok(Some(Self(message)));
        }
        let session = session(ctx)?;
        let message = session.load((access.permit(), sequence)).await?;
        session.service().recheck_access(access, message.as_slice()).await?;
        Ok(message.map(|message| Self(access.see(message))))
    }

    /// An event's message comes without it. `None` if it has been lost since.
    pub async fn access(&self, ctx: &Context<'_>) -> Result<Option<Access>> {
        match self.0.access() {
            Some(access) => Ok(Some(access.clone())),
            None => session(ctx)?.access_now(self.0.id().conversation_id).await,
        }
    }
}

#[Object]
impl Message {
    async fn id(&self) -> ID {
        ID::from(self.0.id())
    }

    async fn conversation_id(&self) -> ID {
        ID::from(self.0.id().conversation_id)
    }

    async fn sequence(&self) -> i32 {
        self.0.id().sequence
    }

    /// The conversation's revision at this message's last change. No two messages share one.
    async fn revision(&self) -> i32 {
        self.0.revision()
    }

    /// Plain text as it was sent, less the white space around it. May be empty.
    #[graphql(tag = "points=100")]
    async fn body(&self) -> &str {
        self.0.body()
    }

    /// The name that it was sent under, as that name was then.
    async fn acting_as(&self) -> Written<Identity<'_>> {
        Written(self.0.acting_as().into())
    }

    /// Who typed it, as they were then. Null for SYSTEM, and on an official reply unless the caller is staff or the
    /// backend.
    async fn sender(&self) -> Option<Written<Sender<'_>>> {
        self.0.sender().map(|sender| Written(sender.into()))
    }

    async fn viewer_is_sender(&self) -> bool {
        self.0.viewer_is_sender()
    }

    /// Null unless the caller sent it.
    async fn client_message_id(&self) -> Option<&str> {
        self.0.client_message_id()
    }

    #[graphql(tag = "items=10", tag = "most=50")]
    async fn mentions(&self) -> Vec<Identity<'_>> {
        self.0.extras().mentions.iter().map(Into::into).collect()
    }

    #[graphql(tag = "items=10", tag = "most=10")]
    async fn attachments(&self) -> Vec<Attachment<'_>> {
        self.0.attachments().map(|(id, file)| Attachment(id, file)).collect()
    }

    #[graphql(tag = "points=25")]
    async fn metadata(&self) -> Option<Json> {
        Json::of(self.0.metadata())
    }

    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at())
    }

    /// Null when the message is not a reply.
    async fn reply_to(&self) -> Option<Reply<'_>> {
        Some(Reply { message_id: self.0.extras().reply_to.as_ref()?, quote: self.0.quote() })
    }

    /// In order of first use.
    #[graphql(tag = "items=2", tag = "most=50")]
    async fn reactions(&self) -> Vec<Reaction<'_>> {
        self.0.extras().reactions.iter().map(|reaction| Reaction(reaction, self)).collect()
    }

    async fn sticker(&self) -> Option<Sticker<'_>> {
        self.0.extras().sticker.as_ref().map(Sticker)
    }

    async fn card(&self) -> Option<Card<'_>> {
        self.0.extras().card.as_deref().map(Card)
    }

    /// It was deleted by `removeReportedMessage`.
    async fn removed_by_moderator(&self) -> bool {
        self.0.extras().removed_by_moderator
    }

    async fn broadcast_id(&self) -> Option<ID> {
        self.0.extras().broadcast_id.map(ID::from)
    }

    /// Written by a bot or the backend.
    async fn automated(&self) -> bool {
        self.0.is_automated()
    }

    async fn edited_at(&self) -> Option<DateTime> {
        self.0.extras().edited_at.map(DateTime)
    }

    async fn deleted_at(&self) -> Option<DateTime> {
        self.0.extras().deleted_at.map(DateTime)
    }

    async fn viewer_can_edit(&self, ctx: &Context<'_>) -> Result<bool> {
        let access = if self.0.viewer_is_sender() { self.access(ctx).await? } else { None };
        match access.filter(|access| self.0.is_editable_by(access)) {
            Some(access) => Ok(session(ctx)?.load(access).await?.refusal().is_none()),
            None => Ok(false),
        }
    }

    async fn viewer_can_delete(&self, ctx: &Context<'_>) -> Result<bool> {
        let Some(access) = self.access(ctx).await? else { return Ok(false) };
        let given = |standing| self.0.is_deletable_by(&access, standing, now());
        // The viewer's account is looked up only where a suspension would make a difference.
        match access.caller().user_id().filter(|_| given(Standing::Good) != given(Standing::Suspended)) {
            Some(viewer) => Ok(given(session(ctx)?.user(viewer).await?.standing_at(now()))),
            None => Ok(given(Standing::Good)),
        }
    }
}

connection!(
    MessageConnection,
    MessageEdge,
    Message,
    /// This page reflects every change up to this revision: continue with `messageChanges` from the lowest of the pages held.
    revision: i32
);

#[derive(SimpleObject)]
struct MessageChanges {
    #[graphql(tag = "items=page")]
    messages: Vec<Message>,
    /// The next call's `afterRevision`.
    revision: i32,
    has_more: bool,
}

#[derive(Default)]
pub struct MessageQuery;

#[Object]
impl MessageQuery {
    /// History, always in ascending sequence. With neither `first` nor `last`: the 50 that follow `afterSequence`
    /// or `after` if one is given, else the newest 50.
    #[expect(clippy::too_many_arguments, reason = "they are the field's arguments")]
    async fn messages(
        &self,
        ctx: &Context<'_>,
        conversation_id: ID,
        after_sequence: Option<i32>,
        before_sequence: Option<i32>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
    ) -> Nullable<MessageConnection> {
        guarded(ctx, MayRead(&conversation_id), async {
            let session = session(ctx)?;
            let access = session.access(&conversation_id).await?;
            let sequence = |field, value: Option<i32>| value.map(|value| limits::natural(field, value)).transpose();
            let after = [sequence("afterSequence", after_sequence)?, List::Messages.key("after", after.as_deref())?];
            let before =
                [sequence("beforeSequence", before_sequence)?, List::Messages.key("before", before.as_deref())?];
            let span = Span {
                after: after.into_iter().flatten().max(),
                before: before.into_iter().flatten().min(),
                first,
                last,
            };
            let page = session.service().history(&access, span, |page| session.load(page)).await?.map(Message);
            let cursor = |message: &Message| List::Messages.cursor(&message.0.id().sequence);
            Ok(MessageConnection::new(page, cursor, access.conversation().revision))
        })
        .await
    }

    /// Each message sent or changed after a revision, once, in its current state, in ascending revision.
    async fn message_changes(
        &self,
        ctx: &Context<'_>,
        conversation_id: ID,
        after_revision: i32,
        first: Option<i32>,
    ) -> Nullable<MessageChanges> {
        guarded(ctx, MayRead(&conversation_id), async {
            let session = session(ctx)?;
            let access = session.access(&conversation_id).await?;
            let changes =
                session.service().message_changes(&access, after_revision, page::default_size(first)?).await?;
            let messages = changes.messages.into_iter().map(Message).collect();
            Ok(MessageChanges { messages, revision: changes.revision, has_more: changes.has_more })
        })
        .await
    }
}
