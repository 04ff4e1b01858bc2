//! Who may write to whom, and under which name.

use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::UserId;
use crate::domain::people::People;
use crate::domain::people::identity::Subject;
use crate::domain::people::user::DirectMessagePolicy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendRefusal {
    BlockedByViewer,
    RecipientUnavailable,
}

impl From<SendRefusal> for Error {
    fn from(refusal: SendRefusal) -> Self {
        match refusal {
            SendRefusal::BlockedByViewer => {
                Self::forbidden(Reason::BlockedByViewer, "You have blocked this person. Unblock them first.")
            }
            SendRefusal::RecipientUnavailable => {
                Self::forbidden(Reason::RecipientUnavailable, "This person cannot be written to now.")
            }
        }
    }
}

/// Whether someone may write in a conversation now.
#[derive(Clone, Debug)]
pub enum SendRight {
    /// Under any of these names.
    As(Vec<Subject>),
    Refused(SendRefusal),
}

impl SendRight {
    /// The names, or the refusal as an error.
    pub fn require(self) -> Result<Vec<Subject>> {
        match self {
            Self::As(names) => Ok(names),
            Self::Refused(refusal) => Err(refusal.into()),
        }
    }
}

/// Whether the person who is written to has ever sent the writer a direct message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acquaintance {
    HasWritten,
    Stranger,
}

/// Whether `from` could send `to` a direct message.
pub fn may_reach(from: &UserId, to: &UserId, acquaintance: Acquaintance, people: &People) -> Result<(), SendRefusal> {
    if people.blocks(from, to) {
        return Err(SendRefusal::BlockedByViewer);
    }
    let welcome = people.find(to).is_some_and(|user| match user.direct_policy {
        DirectMessagePolicy::Everyone => user.active,
        DirectMessagePolicy::Known => user.active && acquaintance == Acquaintance::HasWritten,
        DirectMessagePolicy::Nobody => false,
    });
    if welcome && !people.blocks(to, from) { Ok(()) } else { Err(SendRefusal::RecipientUnavailable) }
}

/// Picks the name to write under: the one that is `wanted`, or else the only one that the caller has.
pub fn choose_name(mut names: Vec<Subject>, wanted: Option<&Subject>) -> Result<Subject> {
    names.retain(|name| wanted.is_none_or(|wanted| wanted == name));
    if names.len() > 1 {
        let error = Error::invalid("actingAs", "be given, since you can write here under several names");
        return Err(error.because(Reason::IdentityRequired));
    }
    names.pop().ok_or_else(identity_not_allowed)
}

pub fn identity_not_allowed() -> Error {
    Error::forbidden(Reason::IdentityNotAllowed, "Choose one of this conversation's `sendableIdentities`.")
        .on("actingAs")
}
