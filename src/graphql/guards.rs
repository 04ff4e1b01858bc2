//! Field guards: the policy, applied before a resolver runs.

use async_graphql::{Context, Guard, ID};

use super::context::session;
use crate::domain::error::Result;

/// Which sort of caller a field is for.
#[derive(Clone, Copy)]
pub enum Callers {
    Any,
    Users,
    Backend,
}

impl Guard for Callers {
    async fn check(&self, ctx: &Context<'_>) -> async_graphql::Result<()> {
        let caller = session(ctx)?.caller()?;
        Ok(match self {
            Self::Any => Ok(()),
            Self::Users => caller.require_user().map(drop),
            Self::Backend => caller.require_backend(),
        }?)
    }
}

/// A mutation's guard. The policy itself is asked inside the transaction, where its answer cannot go stale.
pub struct Write(pub Callers);

impl Guard for Write {
    async fn check(&self, ctx: &Context<'_>) -> async_graphql::Result<()> {
        self.0.check(ctx).await?;
        let session = session(ctx)?;
        // An earlier field of this mutation may have changed who may read what.
        session.forget_accesses();
        let counted = session.service().count_write(session.caller()?);
        if counted.is_err() {
            session.finish_signing_in().await?;
        }
        Ok(counted?)
    }
}

/// The caller may read this conversation.
pub struct MayRead<'a>(pub &'a ID);

impl Guard for MayRead<'_> {
    async fn check(&self, ctx: &Context<'_>) -> async_graphql::Result<()> {
        Ok(session(ctx)?.access(self.0).await.map(drop)?)
    }
}

/// The caller is staff of this inquiry, or the backend.
pub struct IsInquiryStaff<'a>(pub &'a ID);

impl Guard for IsInquiryStaff<'_> {
    async fn check(&self, ctx: &Context<'_>) -> async_graphql::Result<()> {
        Ok(session(ctx)?.access(self.0).await?.require_staff().map(drop)?)
    }
}

/// The caller is staff of this inbox or of its supervising team, or the backend.
pub struct IsInboxStaff<'a>(pub &'a ID);

impl Guard for IsInboxStaff<'_> {
    async fn check(&self, ctx: &Context<'_>) -> async_graphql::Result<()> {
        Ok(session(ctx)?.inbox_access(self.0).await.map(drop)?)
    }
}

/// The guard of an optional argument when it is given, and another when it is not.
pub struct IfGiven<G, Otherwise>(pub Option<G>, pub Otherwise);

impl<G: Guard + Sync, Otherwise: Guard + Sync> Guard for IfGiven<G, Otherwise> {
    async fn check(&self, ctx: &Context<'_>) -> async_graphql::Result<()> {
        match &self.0 {
            Some(guard) => guard.check(ctx).await,
            None => self.1.check(ctx).await,
        }
    }
}

/// A field whose failure nulls the field alone. An outer `Err`, or a failed `guard =`, would null its parent.
pub type Nullable<T> = Option<async_graphql::Result<T>>;

pub async fn nullable<T>(resolve: impl Future<Output = Result<Option<T>>>) -> Nullable<T> {
    resolve.await.map_err(Into::into).transpose()
}

/// Guards a nullable field, so that a refusal nulls only that field.
pub async fn guarded<T>(ctx: &Context<'_>, guard: impl Guard, resolve: impl Future<Output = Result<T>>) -> Nullable<T> {
    Some(match guard.check(ctx).await {
        Ok(()) => resolve.await.map_err(Into::into),
        Err(refusal) => Err(refusal),
    })
}
