//! Suspending a user, and an inbox's block of one.

use std::borrow::Cow;

use async_graphql::{Context, ID, InputObject, Object};

use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::people::identity::{self, Caller};
use crate::domain::people::user;
use crate::domain::safety::suspending::Terms;
use crate::domain::safety::suspension;
use crate::graphql::context::{service_and_caller, session};
use crate::graphql::guards::{Callers, Nullable, Write, nullable};
use crate::graphql::inbox::inboxes::Inbox;
use crate::graphql::loaders::IsModerator;
use crate::graphql::payload::payloads;
use crate::graphql::people::identity::Sender;
use crate::graphql::people::users::User;
use crate::graphql::scalars::DateTime;

pub struct Suspension(suspension::Suspension);

impl Suspension {
    /// As the caller may see it.
    pub async fn of(ctx: &Context<'_>, user: &user::User) -> Result<Option<Self>> {
        let (session, Some(suspension)) = (session(ctx)?, user.suspension_at(now())) else { return Ok(None) };
        let caller = session.caller()?;
        let is_moderator = match caller {
            Caller::User(viewer) if *viewer != user.id => session.load(IsModerator(viewer.clone())).await?,
            _ => false,
        };
        Ok(suspension.shown_to(caller, &user.id, is_moderator).map(Self))
    }
}

#[Object]
impl Suspension {
    /// Null when it has no end.
    async fn until(&self) -> Option<DateTime> {
        self.0.until.map(DateTime)
    }

    /// Shown to the user.
    #[graphql(tag = "points=10")]
    async fn reason(&self) -> Option<&str> {
        self.0.reason.as_deref()
    }

    /// Null for the backend, and to the suspended user.
    async fn actor(&self, ctx: &Context<'_>) -> Nullable<Sender<'static>> {
        let moderator = self.0.moderator.as_ref()?;
        nullable(async {
            let name = session(ctx)?.user(&moderator.id).await?.name.clone();
            Ok(Some(Sender(Cow::Owned(identity::Sender { user_id: moderator.id.clone(), name, role: moderator.role }))))
        })
        .await
    }
}

#[derive(InputObject)]
struct SetSuspensionInput {
    user_id: ID,
    suspended: bool,
    /// In the future. Omit for no end.
    until: Option<DateTime>,
    /// At most 1,000 code points.
    reason: Option<String>,
}

#[derive(InputObject)]
struct SetInboxBlockInput {
    inbox_id: ID,
    user_id: ID,
    blocked: bool,
}

payloads!(SetSuspensionPayload => user: User);
payloads!(SetInboxBlockPayload => inbox: Inbox);

#[derive(Default)]
pub struct SanctionMutation;

#[Object]
impl SanctionMutation {
    /// For the backend, and for moderators (else STAFF_ONLY) on anyone but themselves (BAD_USER_INPUT); one that the
    /// backend set is BACKEND_ONLY. The user's streams get a RESYNC.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn set_suspension(&self, ctx: &Context<'_>, input: SetSuspensionInput) -> Result<SetSuspensionPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, UserId::parse("userId", &input.user_id)?);
        let terms = input.suspended.then(|| Terms { until: input.until.map(|until| until.0), reason: input.reason });
        Ok(SetSuspensionPayload { user: User(service.set_suspension(caller, &id, terms).await?.into()) })
    }

    /// For the inbox's managers and the backend. The user gets no broadcast from it, and neither they nor its own staff
    /// can write to the other (RECIPIENT_UNAVAILABLE), except in an inquiry that is escalated. Reading, the supervising
    /// team, SYSTEM and `reportAbuse` are not affected.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn set_inbox_block(&self, ctx: &Context<'_>, input: SetInboxBlockInput) -> Result<SetInboxBlockPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let (inbox, user) = (InboxId::parse("inboxId", &input.inbox_id)?, UserId::parse("userId", &input.user_id)?);
        Ok(SetInboxBlockPayload {
            inbox: service.set_inbox_block(caller, &inbox, &user, input.blocked.into()).await?.into(),
        })
    }
}
