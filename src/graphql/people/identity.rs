//! Names under which things are said, and the people behind them.

use std::borrow::Cow;

use async_graphql::{ID, InputObject, Object};

use crate::domain::error::{About, Result};
use crate::domain::people::identity::{self, Subject};
use crate::domain::policy;
use crate::graphql::enums::{IdentityType, SenderRole};

pub struct Identity<'a>(Cow<'a, identity::Identity>);

impl<'a> From<&'a identity::Identity> for Identity<'a> {
    fn from(identity: &'a identity::Identity) -> Self {
        Self(Cow::Borrowed(identity))
    }
}

impl From<identity::Identity> for Identity<'static> {
    fn from(identity: identity::Identity) -> Self {
        Self(Cow::Owned(identity))
    }
}

/// A name under which something is said. It has no `id`, so that client caches keep each copy as it was.
#[Object]
impl Identity<'_> {
    #[graphql(name = "type")]
    async fn kind(&self) -> IdentityType {
        self.0.subject.kind().into()
    }

    /// The user's or inbox's id; null for SYSTEM.
    async fn subject_id(&self) -> Option<ID> {
        self.0.subject.id().map(ID::from)
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    #[graphql(tag = "points=5")]
    async fn avatar_url(&self) -> Option<&str> {
        self.0.avatar_url.as_deref()
    }
}

#[derive(InputObject)]
pub struct IdentityInput {
    #[graphql(name = "type")]
    kind: IdentityType,
    subject_id: Option<ID>,
}

impl IdentityInput {
    /// `None` when it names nobody.
    fn subject(&self) -> Result<Option<Subject>> {
        Subject::parse(self.kind.into(), self.subject_id.as_ref().map(|id| id.as_str()))
    }
}

/// Leaves out those that name nobody.
pub fn mentioned(inputs: &[IdentityInput]) -> Result<Vec<Subject>> {
    let subject = |input: &IdentityInput| input.subject().about(input.subject_id.as_ref().map_or("", |id| id.as_str()));
    inputs.iter().filter_map(|input| subject(input).transpose()).collect()
}

pub fn acting_as(input: Option<IdentityInput>) -> Result<Option<Subject>> {
    input.map(|input| input.subject()?.ok_or_else(policy::identity_not_allowed)).transpose()
}

pub struct Sender<'a>(pub Cow<'a, identity::Sender>);

impl<'a> From<&'a identity::Sender> for Sender<'a> {
    fn from(sender: &'a identity::Sender) -> Self {
        Self(Cow::Borrowed(sender))
    }
}

#[Object]
impl Sender<'_> {
    async fn user_id(&self) -> ID {
        ID::from(&self.0.user_id)
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    async fn role(&self) -> SenderRole {
        self.0.role.into()
    }
}
