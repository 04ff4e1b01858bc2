//! The moderation inbox, reports and their evidence.

use std::sync::Arc;

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use crate::domain::error::{Error, Result};
use crate::domain::ids::{InboxId, MessageId, UserId};
use crate::domain::safety::moderating::RemovalRequest;
use crate::domain::safety::report;
use crate::domain::safety::reporting::{ReportRequest, Reported};
use crate::domain::{policy, text};
use crate::graphql::context::{conversation_id, service_and_caller, session};
use crate::graphql::conversation::conversations::Conversation;
use crate::graphql::enums::AbuseCategory;
use crate::graphql::guards::{Callers, Nullable, Write, guarded, nullable};
use crate::graphql::inbox::inboxes::Inbox;
use crate::graphql::loaders::ReporterCount;
use crate::graphql::message::attachments::Attachment;
use crate::graphql::payload::payloads;
use crate::graphql::people::identity::{Identity, Sender};
use crate::graphql::people::users::User;
use crate::graphql::scalars::DateTime;

pub struct AbuseReport(pub policy::AbuseReport);

#[Object]
impl AbuseReport {
    async fn category(&self) -> AbuseCategory {
        self.0.category.into()
    }

    /// The user who was named, or the real sender of the message. Null for a message that no user sent.
    async fn user(&self, ctx: &Context<'_>) -> Nullable<User> {
        let id = self.0.user_id.as_ref()?;
        nullable(async { User::load(ctx, id).await.map(Some) }).await
    }

    /// The reported message last, after the ten or fewer undeleted ones before it, as they were when this person first
    /// reported it. Later edits and deletions do not change it. Empty when a user was reported.
    #[graphql(tag = "items=11", tag = "most=11")]
    async fn evidence(&self, ctx: &Context<'_>) -> Result<Vec<Evidence>> {
        Ok(session(ctx)?.load(self.0.clone()).await?.into_iter().map(Evidence).collect())
    }

    /// How many different people have reported `user` or their messages, this reporter included.
    async fn reporter_count(&self, ctx: &Context<'_>) -> Result<i64> {
        session(ctx)?.load(ReporterCount(self.0.clone())).await
    }
}

struct Evidence(Arc<report::Evidence>);

/// A copy of a message. It has no `id`, so that client caches keep it apart from the message.
#[Object]
impl Evidence {
    async fn message_id(&self) -> ID {
        ID::from(self.0.message_id)
    }

    async fn acting_as(&self) -> Identity<'_> {
        (&self.0.acting_as).into()
    }

    async fn sender(&self) -> Option<Sender<'_>> {
        self.0.sender.user().map(Sender::from)
    }

    #[graphql(tag = "points=100")]
    async fn body(&self) -> &str {
        &self.0.body
    }

    /// With ids and URLs of their own, which serve the report's staff and the backend.
    #[graphql(tag = "items=10", tag = "most=10")]
    async fn attachments(&self) -> Vec<Attachment<'_>> {
        self.0.attachments().map(|(id, file)| Attachment(id, file)).collect()
    }

    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    /// `removeReportedMessage` has been called for it in this report.
    async fn removed(&self) -> bool {
        self.0.removed
    }
}

#[derive(Default)]
pub struct ModerationQuery;

#[Object]
impl ModerationQuery {
    /// The TEAM inbox that receives reports. Its members are the moderators. Null while there is none.
    async fn moderation_inbox(&self, ctx: &Context<'_>) -> Nullable<Inbox> {
        let resolve = async { Ok(session(ctx)?.service().moderation_inbox().await?.map(Inbox::from)) };
        guarded(ctx, Callers::Any, resolve).await?.transpose()
    }
}

#[derive(InputObject)]
struct SetModerationInboxInput {
    /// Null for none.
    inbox_id: Option<ID>,
}

payloads!(SetModerationInboxPayload => inbox: Option<Inbox>);

/// Give exactly one of `messageId` and `userId`.
#[derive(InputObject)]
struct ReportAbuseInput {
    /// Works like `clientMessageId`, per reporter.
    client_report_id: String,
    message_id: Option<ID>,
    user_id: Option<ID>,
    category: AbuseCategory,
    /// Limited like a message's body, and not empty.
    comment: String,
}

#[derive(SimpleObject)]
struct ReportAbusePayload {
    /// The inquiry, in which the moderators may answer.
    conversation: Conversation,
    replayed: bool,
}

#[derive(InputObject)]
struct RemoveReportedMessageInput {
    /// The report's inquiry.
    conversation_id: ID,
    message_id: ID,
}

payloads!(RemoveReportedMessagePayload => conversation: Conversation);

#[derive(Default)]
pub struct ModerationMutation;

#[Object]
impl ModerationMutation {
    /// Backend only; a SHOP is BAD_USER_INPUT. Earlier reports stay with the inbox that received them.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn set_moderation_inbox(
        &self,
        ctx: &Context<'_>,
        input: SetModerationInboxInput,
    ) -> Result<SetModerationInboxPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let chosen = input.inbox_id.map(|id| InboxId::parse("inboxId", &id)).transpose()?;
        Ok(SetModerationInboxPayload {
            inbox: service.set_moderation_inbox(caller, chosen.as_ref()).await?.map(Inbox::from),
        })
    }

    /// Reports another person's message that the viewer may read, or another user. It opens an inquiry with the
    /// moderation inbox, whatever the intake, whose first message is the comment. A further report of the same thing by
    /// the same person adds its comment to that inquiry. The reported person is told nothing.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn report_abuse(&self, ctx: &Context<'_>, input: ReportAbuseInput) -> Result<ReportAbusePayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let reported = match (input.message_id, input.user_id) {
            (Some(id), None) => Reported::Message(MessageId::parse("messageId", &id)?),
            (None, Some(id)) => Reported::User(UserId::parse("userId", &id)?),
            _ => return Err(Error::bad_input("Give exactly one of `messageId` and `userId`.").on("messageId")),
        };
        let reporter = caller.require_user()?.clone();
        let request =
            ReportRequest::new(reporter, input.client_report_id, reported, input.category.into(), &input.comment)?;
        let report = service.report_abuse(request).await?;
        Ok(ReportAbusePayload { conversation: Conversation(report.value), replayed: !report.is_new })
    }

    /// For a report's staff and the backend: deletes one of the messages in its evidence from the conversation where it
    /// was sent, with no actor there. The evidence stays, and gives no access to that conversation. It succeeds if the
    /// message is gone already; one that is not in the evidence is NOT_FOUND.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn remove_reported_message(
        &self,
        ctx: &Context<'_>,
        input: RemoveReportedMessageInput,
    ) -> Result<RemoveReportedMessagePayload> {
        let ((service, caller), report_id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        text::label("messageId", &input.message_id)?;
        let request = RemovalRequest { report_id, message_id: MessageId::recognise(&input.message_id) };
        Ok(RemoveReportedMessagePayload {
            conversation: Conversation(service.remove_reported_message(caller, request).await?),
        })
    }
}
