//! Inboxes and their staff.

use std::sync::Arc;

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object};

use super::saved_replies::SavedReply;
use super::settings::{Hours, InboxSettings};
use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::inquiry::InquiryStatus;
use crate::domain::inbox::queue::Tally;
use crate::domain::inbox::{self, InboxList, InboxUpdate, Staff, settings};
use crate::domain::page::{List, Page};
use crate::domain::policy::InboxAccess;
use crate::domain::text::Patch;
use crate::domain::time::Timestamp;
use crate::graphql::connection::connection;
use crate::graphql::context::{service_and_caller, session};
use crate::graphql::enums::{InboxKind, InboxRole, IntakeMode};
use crate::graphql::guards::{Callers, Nullable, Write, guarded, nullable};
use crate::graphql::loaders::{BlockedBy, CountsOf, LabelsOf, OptedOut, RepliesOf, StaffOf};
use crate::graphql::payload::payloads;
use crate::graphql::people::users::{User, UserConnection};
use crate::graphql::scalars::{DateTime, Json, metadata_patch};
use crate::service::Queue;

pub struct Inbox(pub Arc<inbox::Inbox>);

impl From<inbox::Inbox> for Inbox {
    fn from(inbox: inbox::Inbox) -> Self {
        Self(inbox.into())
    }
}

impl Inbox {
    pub async fn load(ctx: &Context<'_>, id: &InboxId) -> Result<Self> {
        session(ctx)?.inbox(id).await.map(Self)
    }

    async fn by_the_hours(
        &self,
        ctx: &Context<'_>,
        at: Option<DateTime>,
        question: fn(&settings::InboxSettings, Timestamp) -> Option<Timestamp>,
    ) -> Result<Option<DateTime>> {
        let ((service, caller), at) = (service_and_caller(ctx)?, at.map_or_else(now, |at| at.0));
        Ok(service.by_the_hours(caller, self.0.clone(), move |settings| question(settings, at)).await?.map(DateTime))
    }

    async fn page_of(
        &self,
        ctx: &Context<'_>,
        list: fn(InboxId) -> InboxList,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Option<InboxConnection>> {
        let Some(access) = self.access(ctx).await? else { return Ok(None) };
        let wanted = (list(access.inbox_id().clone()), List::Inboxes.request(first, after.as_deref())?);
        Ok(Some(InboxConnection::by_id(session(ctx)?.load(wanted).await?)))
    }

    /// `None`, with no error, for a caller who may not work it.
    async fn access(&self, ctx: &Context<'_>) -> Result<Option<InboxAccess>> {
        let session = session(ctx)?;
        Ok(InboxAccess::judge(session.caller()?, &self.0, session.roles_in(&self.0).await?).ok())
    }
}

/// Where inquiries arrive. It outlives any one member of its staff.
#[Object]
impl Inbox {
    /// The host app's own id.
    async fn id(&self) -> ID {
        ID::from(&self.0.id)
    }

    async fn kind(&self) -> InboxKind {
        self.0.kind.into()
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    #[graphql(tag = "points=5")]
    async fn avatar_url(&self) -> Option<&str> {
        self.0.avatar_url.as_deref()
    }

    /// Null unless the caller may use `inquiryInbox` on it.
    #[graphql(tag = "points=25")]
    async fn metadata(&self, ctx: &Context<'_>) -> Nullable<Json> {
        nullable(async { Ok(self.access(ctx).await?.and_then(|_| Json::of(self.0.metadata.as_ref()))) }).await
    }

    async fn viewer_opted_out_of_broadcasts(&self, ctx: &Context<'_>) -> Result<bool> {
        let session = session(ctx)?;
        let Some(user) = session.caller()?.user_id() else { return Ok(false) };
        session.load(OptedOut((self.0.id.clone(), user.clone()))).await
    }

    async fn intake(&self) -> IntakeMode {
        self.0.intake.into()
    }

    /// Where to send people while `intake` is EXTERNAL: an https, http, mailto or tel URL.
    #[graphql(tag = "points=5")]
    async fn external_contact_url(&self) -> Option<&str> {
        self.0.external_contact_url.as_deref()
    }

    /// The platform team that may read and answer this shop's inquiries.
    async fn supervisor(&self, ctx: &Context<'_>) -> Nullable<Inbox> {
        let id = self.0.supervisor_id.as_ref()?;
        nullable(async { Self::load(ctx, id).await.map(Some) }).await
    }

    /// Null unless the viewer is on this inbox's own staff.
    async fn viewer_role(&self, ctx: &Context<'_>) -> Nullable<InboxRole> {
        nullable(async { Ok(self.access(ctx).await?.and_then(|access| access.own_role()).map(Into::into)) }).await
    }

    /// Null unless the caller may use `inquiryInbox` on it.
    #[graphql(tag = "items=100")]
    async fn members(&self, ctx: &Context<'_>) -> Nullable<Vec<InboxMember>> {
        nullable(async {
            let Some(access) = self.access(ctx).await? else { return Ok(None) };
            let inboxes = session(ctx)?.load(StaffOf(access.inbox_id().clone())).await?;
            let staff = inboxes.iter().take(1).flat_map(|staffed| &staffed.staff);
            Ok(Some(staff.map(|(user, role)| InboxMember(user.clone(), *role)).collect()))
        })
        .await
    }

    /// Null unless the caller may use `inquiryInbox` on it.
    async fn counts(&self, ctx: &Context<'_>) -> Nullable<InboxCounts> {
        nullable(async { Ok(self.access(ctx).await?.map(InboxCounts)) }).await
    }

    /// Null unless the caller may use `inquiryInbox` on it.
    async fn blocked_users(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<UserConnection> {
        nullable(async {
            let Some(access) = self.access(ctx).await? else { return Ok(None) };
            let wanted = BlockedBy((access.inbox_id().clone(), List::Users.request(first, after.as_deref())?));
            Ok(Some(UserConnection::by_id(session(ctx)?.load(wanted).await?)))
        })
        .await
    }

    /// The shops that it supervises, by id. Null unless the caller may use `inquiryInbox` on it.
    async fn shops(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Nullable<InboxConnection> {
        nullable(self.page_of(ctx, InboxList::ShopsOf, first, after)).await
    }

    /// Where its inquiries can be transferred to, by id. Null unless it is a TEAM and the caller may use `inquiryInbox` on it.
    async fn other_teams(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Nullable<InboxConnection> {
        if self.0.kind != inbox::InboxKind::Team {
            return None;
        }
        nullable(self.page_of(ctx, InboxList::TeamsBeside, first, after)).await
    }

    /// Null when it is always open.
    async fn hours(&self) -> Option<Hours<'_>> {
        self.0.settings.hours.as_ref().map(Hours)
    }

    /// When it next opens after `at` (by default now). Null if it is open then, or does not open within a year.
    #[graphql(tag = "points=100")]
    async fn opens_at(&self, ctx: &Context<'_>, at: Option<DateTime>) -> Nullable<DateTime> {
        nullable(self.by_the_hours(ctx, at, settings::InboxSettings::opens_at)).await
    }

    /// When the reply to a question asked at `at` (by default now) is due; it may be a closing time. Null without a reply
    /// target, or past a year.
    #[graphql(tag = "points=100")]
    async fn reply_due_at(&self, ctx: &Context<'_>, at: Option<DateTime>) -> Nullable<DateTime> {
        nullable(self.by_the_hours(ctx, at, settings::InboxSettings::reply_due_at)).await
    }

    /// Null unless the caller may use `inquiryInbox` on it.
    async fn settings(&self, ctx: &Context<'_>) -> Nullable<InboxSettings<'_>> {
        nullable(async { Ok(self.access(ctx).await?.map(|_| InboxSettings(&self.0.settings))) }).await
    }

    /// The 200 labels that its own members have applied most recently, by name: for suggestions. Null unless the caller may
    /// use `inquiryInbox` on it.
    #[graphql(tag = "points=100", tag = "items=100", tag = "most=200")]
    async fn labels(&self, ctx: &Context<'_>) -> Nullable<Vec<String>> {
        nullable(async {
            let Some(access) = self.access(ctx).await? else { return Ok(None) };
            session(ctx)?.find(LabelsOf(access.inbox_id().clone())).await
        })
        .await
    }

    /// As they were written, by title. Null unless the caller may use `inquiryInbox` on it.
    #[graphql(tag = "points=1000", tag = "items=100", tag = "most=200")]
    async fn saved_replies(&self, ctx: &Context<'_>) -> Nullable<Vec<SavedReply>> {
        nullable(async {
            let Some(access) = self.access(ctx).await? else { return Ok(None) };
            let replies = session(ctx)?.load(RepliesOf(access.inbox_id().clone())).await?;
            Ok(Some(replies.into_iter().map(|reply| SavedReply(reply, None)).collect()))
        })
        .await
    }
}

connection!(InboxConnection, InboxEdge, Inbox);

impl InboxConnection {
    pub fn by_id(page: Page<inbox::Inbox>) -> Self {
        Self::new(page.map(Inbox::from), |inbox| List::Inboxes.cursor(&inbox.0.id))
    }
}

pub struct InboxMember(UserId, inbox::InboxRole);

#[Object]
impl InboxMember {
    async fn user(&self, ctx: &Context<'_>) -> Result<User> {
        User::load(ctx, &self.0).await
    }

    async fn role(&self) -> InboxRole {
        self.1.into()
    }

    /// False while they are deactivated.
    async fn assignable(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(session(ctx)?.load(self.0.clone()).await?.active)
    }

    async fn away(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(session(ctx)?.load(self.0.clone()).await?.away)
    }
}

pub struct InboxCounts(InboxAccess);

impl InboxCounts {
    async fn of(&self, ctx: &Context<'_>, tally: Tally) -> Result<i32> {
        Ok(session(ctx)?.load(CountsOf(self.0.inbox_id().clone())).await?.get(&tally).copied().unwrap_or(0))
    }
}

/// Over the inquiries that `inquiryInbox` lists.
#[Object]
impl InboxCounts {
    async fn waiting(&self, ctx: &Context<'_>) -> Result<i32> {
        self.of(ctx, Tally::Status(InquiryStatus::Waiting)).await
    }

    async fn recognised(&self, ctx: &Context<'_>) -> Result<i32> {
        self.of(ctx, Tally::Status(InquiryStatus::Recognised)).await
    }

    async fn solved(&self, ctx: &Context<'_>) -> Result<i32> {
        self.of(ctx, Tally::Status(InquiryStatus::Solved)).await
    }

    /// They count under their status too.
    async fn snoozed(&self, ctx: &Context<'_>) -> Result<i32> {
        self.of(ctx, Tally::Snoozed).await
    }

    /// Of the 1,000 most recently active unsolved inquiries, those with an `unreadCount` above 0.
    async fn unread(&self, ctx: &Context<'_>) -> Result<i64> {
        session(ctx)?.load(Queue::of(&self.0)).await
    }
}

#[derive(Default)]
pub struct InboxQuery;

#[Object]
impl InboxQuery {
    /// An inbox's name and intake settings are open to every user.
    async fn inbox(&self, ctx: &Context<'_>, id: ID) -> Nullable<Inbox> {
        guarded(ctx, Callers::Any, async { Inbox::load(ctx, &InboxId::parse("id", &id)?).await }).await
    }
}

#[derive(InputObject)]
struct SetIntakeInput {
    inbox_id: ID,
    intake: IntakeMode,
    /// Required for EXTERNAL.
    external_contact_url: Option<String>,
}

/// An omitted field stays as it is; null clears it. `kind` cannot change.
#[derive(InputObject)]
struct UpsertInboxInput {
    id: ID,
    kind: InboxKind,
    name: String,
    avatar_url: MaybeUndefined<String>,
    metadata: MaybeUndefined<Json>,
    /// A TEAM inbox; for a SHOP only. Changing it clears `escalated` on the shop's inquiries.
    supervisor_id: MaybeUndefined<ID>,
    /// When given, replaces the whole staff in one step.
    members: MaybeUndefined<Vec<InboxMemberInput>>,
}

#[derive(InputObject)]
struct InboxMemberInput {
    user_id: ID,
    role: InboxRole,
}

#[derive(InputObject)]
struct SetInboxMemberInput {
    inbox_id: ID,
    user_id: ID,
    role: InboxRole,
}

#[derive(InputObject)]
struct RemoveInboxMemberInput {
    inbox_id: ID,
    user_id: ID,
}

payloads!(SetIntakePayload, UpsertInboxPayload, SetInboxMemberPayload, RemoveInboxMemberPayload => inbox: Inbox);

#[derive(Default)]
pub struct InboxMutation;

#[Object]
impl InboxMutation {
    /// For the inbox's managers and the backend. Existing inquiries stay readable and writable.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn set_intake(&self, ctx: &Context<'_>, input: SetIntakeInput) -> Result<SetIntakePayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, InboxId::parse("inboxId", &input.inbox_id)?);
        let inbox = service.set_intake(caller, &id, input.intake.into(), input.external_contact_url).await?;
        Ok(SetIntakePayload { inbox: inbox.into() })
    }

    /// Backend only.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn upsert_inbox(&self, ctx: &Context<'_>, input: UpsertInboxInput) -> Result<UpsertInboxPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let update = InboxUpdate {
            id: InboxId::parse("id", &input.id)?,
            kind: input.kind.into(),
            name: input.name,
            avatar_url: input.avatar_url.into(),
            metadata: metadata_patch(input.metadata)?,
            supervisor_id: input.supervisor_id.map_value(|id| InboxId::parse("supervisorId", &id)).transpose()?.into(),
        };
        let member =
            |member: InboxMemberInput| Ok((UserId::parse_item("userId", &member.user_id)?, member.role.into()));
        let staff =
            Patch::from(input.members).map(|given| given.into_iter().flatten().map(member).collect::<Result<Staff>>());
        Ok(UpsertInboxPayload { inbox: service.upsert_inbox(caller, update, staff.transpose()?).await?.into() })
    }

    /// Backend only. Takes effect at once, on old inquiries too.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn set_inbox_member(&self, ctx: &Context<'_>, input: SetInboxMemberInput) -> Result<SetInboxMemberPayload> {
        Ok(SetInboxMemberPayload { inbox: set_member(ctx, &input.inbox_id, &input.user_id, Some(input.role)).await? })
    }

    /// Backend only. Takes effect at once, on old inquiries too.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn remove_inbox_member(
        &self,
        ctx: &Context<'_>,
        input: RemoveInboxMemberInput,
    ) -> Result<RemoveInboxMemberPayload> {
        Ok(RemoveInboxMemberPayload { inbox: set_member(ctx, &input.inbox_id, &input.user_id, None).await? })
    }
}

async fn set_member(ctx: &Context<'_>, inbox: &ID, user: &ID, role: Option<InboxRole>) -> Result<Inbox> {
    let ((service, caller), inbox) = (service_and_caller(ctx)?, InboxId::parse("inboxId", inbox)?);
    Ok(service.set_inbox_member(caller, &inbox, UserId::parse("userId", user)?, role.map(Into::into)).await?.into())
}
