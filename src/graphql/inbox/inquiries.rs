//! Inquiries, and the queues that staff work from.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, SimpleObject};

use super::inboxes::Inbox;
use super::labels::Label;
use super::ratings::Rating;
use crate::clock::now;
use crate::domain::conversation::reading::Receipt;
use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::opening::InquiryDetails;
use crate::domain::inbox::{inquiry, label, queue};
use crate::domain::message::content::Draft;
use crate::domain::outcome::Saved;
use crate::domain::page::{self, List};
use crate::domain::policy::Access;
use crate::domain::text;
use crate::domain::visibility::Visibility;
use crate::graphql::context::{conversation_id, service_and_caller, session};
use crate::graphql::conversation::conversations::{Conversation, ConversationConnection};
use crate::graphql::conversation::reading::ReadReceipt;
use crate::graphql::enums::{InquiryOrder, InquiryStatus};
use crate::graphql::guards::{Callers, IfGiven, IsInboxStaff, Nullable, Write, guarded, nullable};
use crate::graphql::loaders::{InboxBlocks, LastPersonal};
use crate::graphql::message::messages::Message;
use crate::graphql::message::sending::MessageContentInput;
use crate::graphql::payload::payloads;
use crate::graphql::people::users::User;
use crate::graphql::safety::reports::AbuseReport;
use crate::graphql::scalars::{DateTime, Json, metadata, metadata_patch};
use crate::service::{Queue, Readers};

pub struct Inquiry<'a> {
    pub access: &'a Access,
    pub row: &'a inquiry::Inquiry,
}

#[Object]
impl Inquiry<'_> {
    /// The conversation's id.
    async fn id(&self) -> ID {
        ID::from(self.row.conversation_id)
    }

    async fn status(&self) -> InquiryStatus {
        self.row.status.into()
    }

    /// Only a real change moves it: a second question does not lose its place in the queue.
    async fn status_changed_at(&self) -> DateTime {
        DateTime(self.row.status_changed_at)
    }

    /// WAITING and SOLVED for the requester; all three for staff and the backend.
    #[graphql(tag = "items=1", tag = "most=3")]
    async fn selectable_statuses(&self) -> Vec<InquiryStatus> {
        self.access.selectable_statuses().iter().map(|&status| status.into()).collect()
    }

    async fn subject(&self) -> Option<&str> {
        self.row.subject.as_deref()
    }

    async fn inbox(&self, ctx: &Context<'_>) -> Result<Inbox> {
        Inbox::load(ctx, &self.row.inbox_id).await
    }

    async fn requester(&self, ctx: &Context<'_>) -> Result<User> {
        User::load(ctx, &self.row.requester_id).await
    }

    /// Null until the requester has read or written something.
    async fn requester_receipt(&self, ctx: &Context<'_>) -> Nullable<ReadReceipt> {
        nullable(async {
            let readers = session(ctx)?.load(Readers::of(self.access)).await?;
            let requester = readers.iter().find(|reader| reader.user_id == self.row.requester_id);
            Ok(requester.and_then(Receipt::of).map(ReadReceipt))
        })
        .await
    }

    /// Null except to staff and the backend. The assignee is notified of the requester's messages.
    async fn assignee(&self, ctx: &Context<'_>) -> Nullable<User> {
        let id = self.row.assignee_id.as_ref().filter(|_| self.access.sees(Visibility::Staff))?;
        nullable(async { User::load(ctx, id).await.map(Some) }).await
    }

    /// Whether it has been brought to the shop's supervising team, as a mention of the team does.
    async fn escalated(&self) -> bool {
        self.row.escalated_to.is_some()
    }

    /// Null unless it is a report and the caller is its staff or the backend.
    async fn abuse_report(&self) -> Option<AbuseReport> {
        self.access.abuse_report().map(AbuseReport)
    }

    /// Whether its inbox has blocked its requester. Null except to staff and the backend.
    async fn requester_blocked(&self, ctx: &Context<'_>) -> Nullable<bool> {
        let inquiry = self.access.require_staff().ok()?;
        let pair = InboxBlocks((inquiry.inbox_id.clone(), inquiry.requester_id.clone()));
        nullable(async { session(ctx)?.find(pair).await }).await
    }

    /// The last message that a person wrote, broadcasts aside: what a queue shows.
    async fn last_personal_message(&self, ctx: &Context<'_>) -> Nullable<Message> {
        nullable(async {
            let wanted = LastPersonal((self.access.permit(), self.access.conversation().last_sequence));
            Message::load(ctx, self.access, session(ctx)?.load(wanted).await?).await
        })
        .await
    }

    /// By name. Null except to staff and the backend, as are the next two fields.
    #[graphql(tag = "items=5", tag = "most=40")]
    async fn labels(&self) -> Option<Vec<Label<'_>>> {
        Some(self.access.labels()?.map(|label| Label { name: &label.name, team_only: label.team_only }).collect())
    }

    async fn snoozed_until(&self) -> Option<DateTime> {
        self.access.require_staff().ok()?.snoozed_until.map(DateTime)
    }

    /// While it is WAITING, the end of the reply target, counted from `statusChangedAt` in opening hours.
    async fn reply_due_at(&self) -> Option<DateTime> {
        self.access.require_staff().ok()?.reply_due_at.map(DateTime)
    }

    /// Shown to the requester too.
    async fn rating(&self) -> Option<Rating<'_>> {
        Rating::of(self.row)
    }

    /// The viewer is its requester, the inbox asks for ratings, it is SOLVED, and a person has replied.
    async fn viewer_can_rate(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(self.access.may_rate(&session(ctx)?.inbox(&self.row.inbox_id).await?.settings))
    }
}

#[derive(InputObject, Default)]
struct InquiryFilter {
    statuses: Option<Vec<InquiryStatus>>,
    /// Looks at the 1,000 most recently active inquiries that match the other filters.
    unread_only: Option<bool>,
    escalated_only: Option<bool>,
    requester_id: Option<ID>,
    key: Option<String>,
    assignee_id: Option<ID>,
    unassigned_only: Option<bool>,
    label: Option<String>,
    /// True for only the snoozed, false for only the others.
    snoozed: Option<bool>,
    /// Those whose `replyDueAt` has passed.
    overdue_only: Option<bool>,
}

impl InquiryFilter {
    fn checked(self) -> Result<queue::InquiryFilter> {
        text::optional("key", self.key.as_ref(), text::label)?;
        Ok(queue::InquiryFilter {
            statuses: self.statuses.map(|statuses| statuses.into_iter().map(Into::into).collect()),
            unread_only: self.unread_only.unwrap_or(false),
            escalated_only: self.escalated_only.unwrap_or(false),
            assignee_id: self.assignee_id.map(|id| UserId::parse("assigneeId", &id)).transpose()?,
            unassigned_only: self.unassigned_only.unwrap_or(false),
            requester_id: self.requester_id.map(|id| UserId::parse("requesterId", &id)).transpose()?,
            key: self.key,
            label: self.label.map(|name| label::parse_name("label", &name)).transpose()?,
            snoozed: self.snoozed,
            overdue_at: (self.overdue_only == Some(true)).then(now),
        })
    }
}

#[derive(Default)]
pub struct InquiryQuery;

#[Object]
impl InquiryQuery {
    /// The inquiries of one inbox, for its staff, its supervising team and the backend. A team's inbox also lists
    /// the shop inquiries escalated to it. Without `inboxId`: all of the viewer's inboxes as one list.
    async fn inquiry_inbox(
        &self,
        ctx: &Context<'_>,
        inbox_id: Option<ID>,
        filter: Option<InquiryFilter>,
        order: Option<InquiryOrder>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<ConversationConnection> {
        guarded(ctx, IfGiven(inbox_id.as_ref().map(IsInboxStaff), Callers::Users), async {
            let session = session(ctx)?;
            let queue = match &inbox_id {
                Some(id) => Queue::of(&session.inbox_access(id).await?),
                None => session.service().own_queue(session.user_id()?).await?,
            };
            let order = order.map(page::InquiryOrder::from).unwrap_or_default();
            let (filter, page) =
                (filter.unwrap_or_default().checked()?, List::Inquiries(order).request(first, after.as_deref())?);
            let page = session.service().inquiries(&queue, &filter, order, &page).await?;
            let cursor = move |item: &Conversation| {
                List::Inquiries(order).cursor(&item.0.inquiry().map(|row| row.list_position(order)))
            };
            Ok(ConversationConnection::new(page.map(Conversation), cursor))
        })
        .await
    }
}

#[derive(InputObject)]
struct SetStatusInput {
    conversation_id: ID,
    status: InquiryStatus,
    /// The last message that the caller saw. If the requester has written since: CONFLICT, and no change.
    seen_sequence: Option<i32>,
}

payloads!(SetStatusPayload => conversation: Conversation);

#[derive(InputObject)]
struct OpenInquiryInput {
    inbox_id: ID,
    client_message_id: String,
    content: MessageContentInput,
    subject: Option<String>,
    /// If the requester already has an inquiry with this key in this inbox, the message is added to it and the rest
    /// is left alone.
    key: Option<String>,
    metadata: Option<Json>,
}

#[derive(SimpleObject)]
struct OpenInquiryPayload {
    conversation: Conversation,
    message: Message,
    replayed: bool,
}

/// An omitted field stays as it is; null clears it.
#[derive(InputObject)]
struct EnsureInquiryInput {
    inbox_id: ID,
    requester_id: ID,
    key: String,
    subject: MaybeUndefined<String>,
    metadata: MaybeUndefined<Json>,
}

#[derive(SimpleObject)]
struct EnsureInquiryPayload {
    conversation: Conversation,
    created: bool,
}

#[derive(Default)]
pub struct InquiryMutation;

#[Object]
impl InquiryMutation {
    /// Sets an inquiry's status to one of its `selectableStatuses`.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn set_status(&self, ctx: &Context<'_>, input: SetStatusInput) -> Result<SetStatusPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let access = service.set_status(caller, id, input.status.into(), input.seen_sequence).await?;
        Ok(SetStatusPayload { conversation: Conversation(access) })
    }

    /// Opens an inquiry together with its first message, atomically and safely under retry.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn open_inquiry(&self, ctx: &Context<'_>, input: OpenInquiryInput) -> Result<OpenInquiryPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let details = InquiryDetails {
            inbox_id: InboxId::parse("inboxId", &input.inbox_id)?,
            requester_id: caller.require_user()?.clone(),
            key: input.key,
            subject: Some(input.subject),
            metadata: Some(metadata(input.metadata)?),
        };
        let sent = service
            .open_inquiry(details, Draft::new(input.client_message_id, input.content.into_content()?, None)?)
            .await?;
        let (conversation, message) = (Conversation(sent.access), Message(sent.message));
        Ok(OpenInquiryPayload { conversation, message, replayed: sent.replayed })
    }

    /// Backend only: finds or creates the inquiry with this key, whatever the intake, and sets its subject and
    /// metadata. A new one is empty and SOLVED. This is how a shop comes to write first about an order.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn ensure_inquiry(&self, ctx: &Context<'_>, input: EnsureInquiryInput) -> Result<EnsureInquiryPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let details = InquiryDetails {
            inbox_id: InboxId::parse("inboxId", &input.inbox_id)?,
            requester_id: UserId::parse("requesterId", &input.requester_id)?,
            key: Some(input.key),
            subject: input.subject.into(),
            metadata: metadata_patch(input.metadata)?,
        };
        let Saved { value: access, is_new: created } = service.ensure_inquiry(caller, details).await?;
        Ok(EnsureInquiryPayload { conversation: Conversation(access), created })
    }
}
