//! Users, their settings and their blocks.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::domain::conversation::direct;
use crate::domain::error::{About, Code, Result};
use crate::domain::event::Event;
use crate::domain::ids::UserId;
use crate::domain::limits;
use crate::domain::page::{Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::people::user::{DirectMessagePolicy, Profile, User, UserUpdate};
use crate::service::write::writer::Write;
use crate::service::{Badges, Service};

impl Service {
    pub async fn users(&self, ids: &[UserId]) -> Result<HashMap<UserId, Arc<User>>> {
        Ok(self.store.users(ids).await?.into_iter().map(|user| (user.id.clone(), Arc::new(user))).collect())
    }

    /// Admits the holder of a valid token, and creates or updates their user. `stored` is that user as just read.
    pub async fn sign_in(&self, profile: &Profile, stored: Option<&User>) -> Result<()> {
        match stored {
            Some(user) if profile.update(stored).is_none() => user.require_active(),
            Some(user) => match self.save_profile(profile).await {
                // A newer name can wait, so that people can still read while the disk is full.
                Err(error) if error.code == Code::Unavailable => user.require_active(),
                saved => saved?,
            },
            None => self.save_profile(profile).await?,
        }
    }

    /// The outer result is the write's, and the inner one says whether the user is active.
    async fn save_profile(&self, profile: &Profile) -> Result<Result<()>> {
        let mut write = self.writer.begin().await?;
        let stored = write.tx.users(std::slice::from_ref(&profile.id)).await?.pop();
        write.tx.save_users(profile.update(stored.as_ref()).iter().collect()).await?;
        write.commit(&[]).await?;
        Ok(stored.map_or(Ok(()), |user| user.require_active()))
    }

    pub async fn upsert_users(&self, caller: &Caller, updates: Vec<UserUpdate>) -> Result<Vec<User>> {
        caller.require_backend()?;
        limits::at_most("users", updates.len(), limits::USERS_PER_UPSERT)?;
        let ids: Vec<UserId> = updates.iter().map(|update| update.id.clone()).collect();
        let mut write = self.writer.begin_as(caller, &ids).await?;
        let mut users = BTreeMap::new();
        for update in updates {
            let new = |_| User { bot: update.bot.unwrap_or(false), ..User::new(update.id.clone()) };
            let stored = || write.people.get(&update.id).cloned().unwrap_or_else(new);
            let user = users.entry(update.id.clone()).or_insert_with(stored);
            user.apply(update).about(&user.id)?;
        }
        let changed: Vec<&User> = users.values().filter(|user| write.people.get(&user.id) != Ok(user)).collect();
        write.tx.save_users(changed.clone()).await?;
        write.commit_users(&changed).await?;
        Ok(ids.iter().filter_map(|id| users.get(id).cloned()).collect())
    }

    pub async fn set_direct_policy(&self, caller: &Caller, direct_policy: DirectMessagePolicy) -> Result<()> {
        let mut write = self.writer.begin_as(caller, &[]).await?;
        let user = User { direct_policy, ..write.people.get(caller.require_user()?)?.clone() };
        write.tx.save_users(vec![&user]).await?;
        write.commit(&[]).await
    }

    pub async fn set_blocked(&self, caller: &Caller, other: &UserId, blocked: bool) -> Result<()> {
        let user = caller.require_user()?;
        let mut write = self.writer.begin_as(caller, std::slice::from_ref(other)).await?;
        direct::require_other(user, other, &write.people)?;
        if write.people.blocks(user, other) == blocked {
            return Ok(());
        }
        write.tx.set_blocked(user, other, blocked).await?;
        // An event to the other person would tell them the moment of the block.
        if let Some(state) = write.room_with(direct::unique_key(user, other)).await? {
            write.effects.announce(state.private_update(caller, write.effects.now()));
        }
        write.commit(&[]).await
    }

    pub async fn blocked_users(&self, user: &UserId, page: &PageRequest<UserId>) -> Result<Page<User>> {
        Ok(page.page(self.store.blocked_users(user, page).await?))
    }

    pub async fn badges(&self, users: &[UserId]) -> Result<Vec<Badges>> {
        self.store.badges(users).await
    }
}

impl Write {
    /// Commits users who have been saved, with all that follows for those who were deactivated or brought back.
    pub async fn commit_users(mut self, saved: &[&User]) -> Result<()> {
        let switched = saved.iter().filter(|user| self.people.get(&user.id).is_ok_and(|old| old.active != user.active));
        let ids: Vec<UserId> = switched.clone().map(|user| user.id.clone()).collect();
        let deactivated: Vec<UserId> = switched.filter(|user| !user.active).map(|user| user.id.clone()).collect();
        let mut affected = self.tx.assigned_to(&deactivated).await?;
        affected.extend(self.tx.ownerless_groups_of(&ids).await?);
        self.effects.events.extend(deactivated.into_iter().map(|user| Event::Deactivated { user }));
        self.commit_handover(affected).await
    }
}
