//! Who may write to whom, and under which name.

use super::access::Access;
use crate::domain::conversation::ConversationKind;
use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::UserId;
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::people::People;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::people::user::{DirectMessagePolicy, User};
use crate::domain::safety::suspension::{self, Standing};

/// Where several apply, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SendRefusal {
    Suspended,
    Frozen,
    BlockedByViewer,
    RecipientUnavailable,
}

impl From<SendRefusal> for Error {
    fn from(refusal: SendRefusal) -> Self {
        match refusal {
            SendRefusal::Suspended => suspension::refusal(),
            SendRefusal::Frozen => Self::forbidden(Reason::Frozen, "This conversation is closed. It can only be read."),
            SendRefusal::BlockedByViewer => {
                Self::forbidden(Reason::BlockedByViewer, "You have blocked this person. Unblock them first.")
            }
            SendRefusal::RecipientUnavailable => {
                Self::forbidden(Reason::RecipientUnavailable, "This person cannot be written to now.")
            }
        }
    }
}

/// Each name that someone has in a conversation, with whether they may write under it now.
#[derive(Clone, Debug)]
pub struct SendRight(Vec<(Subject, Result<(), SendRefusal>)>);

impl SendRight {
    /// Those that may be used.
    pub fn names(&self) -> impl Iterator<Item = &Subject> {
        self.0.iter().filter(|(_, right)| right.is_ok()).map(|(name, _)| name)
    }

    /// Why there are none.
    pub fn refusal(&self) -> Option<SendRefusal> {
        self.0.iter().map(|(_, right)| right.err()).min().flatten()
    }

    pub fn require(&self) -> Result<()> {
        self.refusal().map_or(Ok(()), |refusal| Err(refusal.into()))
    }

    /// Picks the name to write under: the one that is `wanted`, or else the only one that may be used.
    pub fn choose(&self, wanted: Option<&Subject>) -> Result<Subject> {
        self.require()?;
        if wanted.is_none() && self.names().count() > 1 {
            let error = Error::invalid("actingAs", "be given, since you can write here under several names");
            return Err(error.because(Reason::IdentityRequired));
        }
        let wanted = wanted.or(self.names().next());
        let (name, right) = self.0.iter().find(|(name, _)| Some(name) == wanted).ok_or_else(identity_not_allowed)?;
        Ok(right.map(|()| name.clone())?)
    }
}

/// Whether the person who is written to has ever sent the writer a direct message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acquaintance {
    HasWritten,
    Stranger,
}

impl Access {
    /// `acquaintance` is that of the other person in a DM, and has no bearing on other kinds.
    pub fn send_right(&self, people: &People, acquaintance: Acquaintance) -> SendRight {
        let own = match self.caller() {
            Caller::User(user) => self.role().map(|_| Subject::User(user.clone())),
            Caller::Backend => Some(Subject::System),
        };
        let staffed = self.positions().iter().map(|position| Subject::Inbox(position.inbox_id.clone()));
        let judged = |name: Subject| {
            let right = self.may_write_as(&name, people, acquaintance);
            (name, right)
        };
        SendRight(own.into_iter().chain(staffed).map(judged).collect())
    }

    pub(super) fn is_frozen_for_caller(&self) -> bool {
        self.conversation().frozen && *self.caller() != Caller::Backend
    }

    fn may_write_as(&self, name: &Subject, people: &People, acquaintance: Acquaintance) -> Result<(), SendRefusal> {
        let is_appeal = self.is_with_moderators() && name.user_id().is_some();
        if people.standing(self.caller()) == Standing::Suspended && !is_appeal {
            return Err(SendRefusal::Suspended);
        }
        if self.is_frozen_for_caller() {
            return Err(SendRefusal::Frozen);
        }
        if let Some(inquiry) = self.inquiry() {
            return may_write_in(inquiry, name, people);
        }
        match (self.conversation().kind, name.user_id().zip(self.counterpart())) {
            (ConversationKind::Direct, Some((user, other))) => may_reach(user, other, acquaintance, people),
            (_, Some((user, other))) => may_reach_if(user, other, people, |_| true),
            (_, None) => Ok(()),
        }
    }
}

/// An inbox's block stands between the requester and the inbox itself, until the supervising team is brought in.
fn may_write_in(inquiry: &Inquiry, name: &Subject, people: &People) -> Result<(), SendRefusal> {
    let is_party = match name {
        Subject::User(_) => true,
        Subject::Inbox(inbox) => *inbox == inquiry.inbox_id,
        Subject::System => false,
    };
    let blocked =
        is_party && inquiry.escalated_to.is_none() && people.inbox_blocks(&inquiry.inbox_id, &inquiry.requester_id);
    if people.is_active(&inquiry.requester_id) && !blocked { Ok(()) } else { Err(SendRefusal::RecipientUnavailable) }
}

/// Whether `from` could send `to` a direct message.
pub fn may_reach(from: &UserId, to: &UserId, acquaintance: Acquaintance, people: &People) -> Result<(), SendRefusal> {
    may_reach_if(from, to, people, |user| match user.direct_policy {
        DirectMessagePolicy::Everyone => true,
        DirectMessagePolicy::Known => acquaintance == Acquaintance::HasWritten,
        DirectMessagePolicy::Nobody => false,
    })
}

fn may_reach_if(
    from: &UserId,
    to: &UserId,
    people: &People,
    welcomes: impl Fn(&User) -> bool,
) -> Result<(), SendRefusal> {
    if people.blocks(from, to) {
        return Err(SendRefusal::BlockedByViewer);
    }
    let welcome = people.find(to).is_some_and(|user| user.active && welcomes(user));
    if welcome && !people.blocks(to, from) { Ok(()) } else { Err(SendRefusal::RecipientUnavailable) }
}

pub fn identity_not_allowed() -> Error {
    Error::forbidden(Reason::IdentityNotAllowed, "Choose one of this conversation's `sendableIdentities`.")
        .on("actingAs")
}
