//! A user's suspension.

use serde::{Deserialize, Serialize};

use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::UserId;
use crate::domain::people::identity::{Caller, SenderRole};
use crate::domain::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suspension {
    pub until: Option<Timestamp>,
    pub reason: Option<String>,
    /// `None` for the backend.
    pub moderator: Option<Moderator>,
}

impl Suspension {
    /// What a caller may know of the suspension of `user`, who is never told who set it.
    pub fn shown_to(&self, caller: &Caller, user: &UserId, is_moderator: bool) -> Option<Self> {
        if caller.is(user) {
            return Some(Self { moderator: None, ..self.clone() });
        }
        (is_moderator || *caller == Caller::Backend).then(|| self.clone())
    }
}

/// Without their name, so that their erasure has nothing to find in other people's accounts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moderator {
    pub id: UserId,
    pub role: SenderRole,
}

/// Whether a caller is suspended now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Good,
    Suspended,
}

impl Standing {
    /// For whatever puts something before other people, or acts for an inbox.
    pub fn require_good(self) -> Result<()> {
        if self == Self::Good { Ok(()) } else { Err(refusal()) }
    }
}

pub fn refusal() -> Error {
    Error::forbidden(Reason::Suspended, "Your account is suspended. Wait until that ends, or appeal to the moderators.")
}
