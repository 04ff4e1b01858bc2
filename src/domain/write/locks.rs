//! What a write must hold, so that no write on another node can cross it.

use std::collections::BTreeMap;

use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, FileKey, InboxId, UserId};

/// The sorts are taken in this order, so that no two writes can wait for each other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lock {
    /// Every write shares it. A barrier has it alone, and then needs no other.
    Everything,
    /// Shared by that user's own writes, and exclusive for a change to their account or to a block.
    User(UserId),
    /// For finding something by a unique key, and creating it if it is not there.
    Key(Digest),
    /// Shared by the writes that name it, and exclusive for a change to its settings. Its staff change under a barrier.
    Inbox(InboxId),
    Conversation(ConversationId),
    Upload(FileKey),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Shared,
    Exclusive,
}

impl Lock {
    /// Its sort's place in the order.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Everything => 0,
            Self::User(_) => 1,
            Self::Key(_) => 2,
            Self::Inbox(_) => 3,
            Self::Conversation(_) => 4,
            Self::Upload(_) => 5,
        }
    }
}

/// What one transaction holds.
#[derive(Debug, Default)]
pub struct Locks(BTreeMap<Lock, Mode>);

impl Locks {
    pub fn is_barrier(&self) -> bool {
        self.0.get(&Lock::Everything) == Some(&Mode::Exclusive)
    }

    pub fn allow_changing(&self, lock: &Lock) -> bool {
        self.is_barrier() || self.0.get(lock) == Some(&Mode::Exclusive)
    }

    /// Records `wanted` as held, and returns those that have yet to be taken. It refuses any that come out of order.
    pub fn add(&mut self, wanted: impl IntoIterator<Item = (Lock, Mode)>) -> Result<Vec<(Lock, Mode)>> {
        let mut new = Self::default();
        for (lock, mode) in wanted {
            if !self.is_barrier() && self.0.get(&lock) < Some(&mode) {
                new.0.entry(lock).and_modify(|other| *other = mode.max(*other)).or_insert(mode);
            }
        }
        if new.is_barrier() {
            new.0.retain(|lock, _| *lock == Lock::Everything);
        }
        if let (Some(last), Some(next)) = (self.0.keys().last(), new.0.keys().next())
            && next.rank() <= last.rank()
        {
            return Err(Error::internal());
        }
        self.0.extend(new.0.clone());
        Ok(new.0.into_iter().collect())
    }
}
