//! The accounts that a decision may look at.

use std::collections::HashSet;

use super::identity::Caller;
use super::user::{User, UserUpdate};
use crate::domain::error::{About, Error, Result};
use crate::domain::ids::{InboxId, UserId};
use crate::domain::safety::suspension::Standing;
use crate::domain::time::Timestamp;
use crate::domain::tracked::Tracked;

/// The users that a decision concerns, each with everyone who blocks them.
#[derive(Clone, Debug, Default)]
pub struct People {
    users: Tracked<UserId, User>,
    /// The ids that were looked up and belong to nobody.
    unknown: HashSet<UserId>,
    /// Pairs of blocker and blocked.
    blocks: HashSet<(UserId, UserId)>,
    /// The inboxes' blocks on the requesters among them.
    inbox_blocks: HashSet<(InboxId, UserId)>,
    /// The instant at which their suspensions are judged.
    pub now: Timestamp,
}

impl People {
    /// Those of `ids` whose accounts are not here, each once.
    pub fn missing<'a>(&self, ids: impl IntoIterator<Item = &'a UserId>) -> Vec<UserId> {
        self.users.missing(ids)
    }

    /// Takes in what a look-up of `ids` has found: the users as they are stored, and the blocks on them.
    pub fn load(&mut self, ids: Vec<UserId>, users: Vec<User>, blocks: Vec<(UserId, UserId)>) {
        self.users.load(users.into_iter().map(|user| (user.id.clone(), user)));
        self.unknown.extend(ids.into_iter().filter(|id| self.users.get(id).is_none()));
        self.blocks.extend(blocks);
    }

    pub fn load_inbox_blocks(&mut self, blocks: Vec<(InboxId, UserId)>) {
        self.inbox_blocks.extend(blocks);
    }

    /// What the commit saves: each user who is new or differs, as they were loaded and as they are now.
    pub fn changes(&self) -> impl Iterator<Item = (Option<&User>, &User)> {
        // Every field is named, so that a new one does not compile until it is saved or passed over here.
        let Self { users, unknown: _, blocks: _, inbox_blocks: _, now: _ } = self;
        users.changes()
    }

    /// Someone whom the scope left out would pass for deactivated, and as blocked by nobody. So the tests stop there.
    fn expect_loaded(&self, id: &UserId) {
        debug_assert!(self.users.get(id).is_some() || self.unknown.contains(id), "the scope leaves out a user");
    }

    pub fn find(&self, id: &UserId) -> Option<&User> {
        self.expect_loaded(id);
        self.users.get(id)
    }

    pub fn get(&self, id: &UserId) -> Result<&User> {
        self.find(id).ok_or_else(|| Error::not_found("user"))
    }

    pub fn get_mut(&mut self, id: &UserId) -> Result<&mut User> {
        self.expect_loaded(id);
        self.users.get_mut(id).ok_or_else(|| Error::not_found("user"))
    }

    pub fn put(&mut self, user: User) {
        self.expect_loaded(&user.id);
        self.users.put(user.id.clone(), user);
    }

    /// Creates or changes each, and returns them as they then are. After a refusal, some may have changed.
    pub fn upsert(&mut self, updates: &[UserUpdate]) -> Result<Vec<User>> {
        for update in updates {
            let new = || User { bot: update.bot.unwrap_or(false), ..User::new(update.id.clone()) };
            let mut user = self.find(&update.id).cloned().unwrap_or_else(new);
            user.apply(update.clone()).about(&user.id)?;
            self.put(user);
        }
        updates.iter().map(|update| self.get(&update.id).cloned()).collect()
    }

    pub fn blocks(&self, blocker: &UserId, blocked: &UserId) -> bool {
        self.expect_loaded(blocked);
        !self.blocks.is_empty() && self.blocks.contains(&(blocker.clone(), blocked.clone()))
    }

    pub fn inbox_blocks(&self, inbox: &InboxId, requester: &UserId) -> bool {
        !self.inbox_blocks.is_empty() && self.inbox_blocks.contains(&(inbox.clone(), requester.clone()))
    }

    pub fn standing(&self, caller: &Caller) -> Standing {
        caller.user_id().and_then(|id| self.find(id)).map_or(Standing::Good, |user| user.standing_at(self.now))
    }

    /// Whether the caller is the backend or a bot.
    pub fn is_automated(&self, caller: &Caller) -> bool {
        caller.user_id().is_none_or(|id| self.is_bot(id))
    }

    pub fn is_bot(&self, id: &UserId) -> bool {
        self.find(id).is_some_and(|user| user.bot)
    }

    pub fn is_active(&self, id: &UserId) -> bool {
        self.find(id).is_some_and(|user| user.active)
    }

    /// Refuses a user who is not active.
    pub fn require_active(&self, caller: &Caller) -> Result<()> {
        caller.user_id().map_or(Ok(()), |id| self.get(id)?.require_active())
    }
}
