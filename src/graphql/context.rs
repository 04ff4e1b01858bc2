//! What a resolver can ask of the operation that it is part of.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use async_graphql::dataloader::Loader;
use async_graphql::{Context, ID};
use parking_lot::Mutex;

use super::loaders::{Loaders, Source};
use super::running::event_flow::EventFlow;
use super::running::meter::Meter;
use super::running::sign_in::SignIn;
use crate::clock::now;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::Inbox;
use crate::domain::inbox::InboxRole;
use crate::domain::people::identity::{Caller, Identity, Subject};
use crate::domain::people::user::User;
use crate::domain::policy::{Access, InboxAccess};
use crate::domain::time::Timestamp;
use crate::service::Service;

pub struct Session {
    loaders: Arc<Loaders>,
    caller: Result<Caller>,
    /// The token of a caller whose `send` is to sign them in.
    pub unchecked: Option<Arc<SignIn>>,
    /// When the caller was found to be signed in.
    pub admitted_at: Timestamp,
    /// What the guards of root fields have judged, for their resolvers to reuse.
    judged: Mutex<Judged>,
    meter: Option<Arc<Meter>>,
    event_flow: Option<Arc<EventFlow>>,
}

#[derive(Default)]
struct Judged {
    conversations: HashMap<ConversationId, Access>,
    inboxes: HashMap<InboxId, InboxAccess>,
}

pub fn session<'a>(ctx: &Context<'a>) -> Result<&'a Session> {
    ctx.data_opt().ok_or_else(Error::internal)
}

/// The service and the caller, which is all that most mutations need.
pub fn service_and_caller<'a>(ctx: &Context<'a>) -> Result<(&'a Arc<Service>, &'a Caller)> {
    let session = session(ctx)?;
    Ok((session.service(), session.caller()?))
}

pub fn conversation_id(id: &ID) -> Result<ConversationId> {
    ConversationId::parse("conversationId", id)
}

impl Session {
    pub fn new(
        loaders: Arc<Loaders>,
        caller: Result<Caller>,
        meter: Option<Arc<Meter>>,
        event_flow: Option<Arc<EventFlow>>,
    ) -> Self {
        Self { loaders, caller, unchecked: None, admitted_at: now(), judged: Mutex::default(), meter, event_flow }
    }

    /// Comes before a `send` is refused, since the caller may not have been signed in yet.
    pub async fn finish_signing_in(&self) -> Result<()> {
        match &self.unchecked {
            Some(token) => Box::pin(token.check(&self.loaders)).await.map(drop),
            None => Ok(()),
        }
    }

    /// Every subscription passes its events through this.
    pub fn event_flow(&self) -> Result<Arc<EventFlow>> {
        self.event_flow.clone().ok_or_else(Error::internal)
    }

    pub fn service(&self) -> &Arc<Service> {
        &self.loaders.service
    }

    pub fn caller(&self) -> Result<&Caller> {
        self.caller.as_ref().map_err(Error::clone)
    }

    pub fn user_id(&self) -> Result<&UserId> {
        self.caller()?.require_user()
    }

    /// Boxed, since every resolver's future is as large as that of the largest field of its type.
    pub async fn find<K>(&self, key: K) -> Result<Option<<Source as Loader<K>>::Value>>
    where
        K: Clone + Eq + Hash + Send + Sync + 'static,
        Source: Loader<K, Error = Error>,
    {
        let _loading = self.meter.as_deref().map(Meter::loading);
        Box::pin(self.loaders.here().load_one(key)).await
    }

    async fn find_many<K>(&self, keys: Vec<K>) -> Result<HashMap<K, <Source as Loader<K>>::Value>>
    where
        K: Clone + Eq + Hash + Send + Sync + 'static,
        Source: Loader<K, Error = Error>,
    {
        let _loading = self.meter.as_deref().map(Meter::loading);
        Box::pin(self.loaders.here().load_many(keys)).await
    }

    /// For the loaders that answer every key.
    pub async fn load<K>(&self, key: K) -> Result<<Source as Loader<K>>::Value>
    where
        K: Clone + Eq + Hash + Send + Sync + 'static,
        Source: Loader<K, Error = Error>,
    {
        self.find(key).await?.ok_or_else(Error::internal)
    }

    pub async fn user(&self, id: &UserId) -> Result<Arc<User>> {
        self.find(id.clone()).await?.ok_or_else(|| Error::not_found("user"))
    }

    pub async fn inbox(&self, id: &InboxId) -> Result<Arc<Inbox>> {
        self.find(id.clone()).await?.ok_or_else(|| Error::not_found("inbox"))
    }

    /// A subject under its current name.
    pub async fn identity(&self, subject: &Subject) -> Result<Identity> {
        Ok(match subject {
            Subject::User(id) => self.user(id).await?.identity(),
            Subject::Inbox(id) => self.inbox(id).await?.identity(),
            Subject::System => Identity::system(),
        })
    }

    /// As [`Self::identity`] for each, but with one look-up for all the users among them.
    pub async fn identities(&self, subjects: &[Subject]) -> Result<Vec<Identity>> {
        let users = self.find_many(subjects.iter().filter_map(Subject::user_id).cloned().collect()).await?;
        let mut identities = Vec::with_capacity(subjects.len());
        for subject in subjects {
            identities.push(match subject.user_id().and_then(|id| users.get(id)) {
                Some(user) => user.identity(),
                None => self.identity(subject).await?,
            });
        }
        Ok(identities)
    }

    pub async fn access_now(&self, id: ConversationId) -> Result<Option<Access>> {
        self.find((id, self.caller()?.clone())).await
    }

    /// For root fields: judged once per operation.
    pub async fn access(&self, id: &ID) -> Result<Access> {
        self.caller()?;
        let id = conversation_id(id)?;
        if let Some(access) = self.judged.lock().conversations.get(&id) {
            return Ok(access.clone());
        }
        let access = self.access_now(id).await?.ok_or_else(|| Error::not_found("conversation"))?;
        self.judged.lock().conversations.insert(id, access.clone());
        Ok(access)
    }

    /// Has the next [`Self::access`] or [`Self::inbox_access`] judge anew.
    pub fn forget_accesses(&self) {
        *self.judged.lock() = Judged::default();
    }

    /// The caller's roles in an inbox and in its supervisor, as [`InboxAccess::judge`] asks for them.
    pub async fn roles_in(&self, inbox: &Inbox) -> Result<impl Fn(&InboxId) -> Option<InboxRole> + use<>> {
        let user = self.caller()?.user_id().cloned();
        let key = move |id: &InboxId| Some((id.clone(), user.clone()?));
        let keys: Vec<_> = [&inbox.id].into_iter().chain(&inbox.supervisor_id).filter_map(&key).collect();
        let roles = self.find_many(keys).await?;
        Ok(move |id: &InboxId| roles.get(&key(id)?).copied())
    }

    /// For root fields: judged once per operation.
    pub async fn inbox_access(&self, id: &ID) -> Result<InboxAccess> {
        self.caller()?;
        let id = InboxId::parse("inboxId", id)?;
        if let Some(access) = self.judged.lock().inboxes.get(&id) {
            return Ok(access.clone());
        }
        let inbox = self.inbox(&id).await?;
        let access = InboxAccess::judge(self.caller()?, &inbox, self.roles_in(&inbox).await?)?;
        self.judged.lock().inboxes.insert(id, access.clone());
        Ok(access)
    }
}
