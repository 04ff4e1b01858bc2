//! Direct messages.

use super::state::ConversationState;
use super::{Conversation, ConversationKind, MemberRole, Participant};
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::policy::{self, Acquaintance};
use crate::domain::time::Timestamp;

/// The same from either side.
pub fn unique_key(one: &UserId, other: &UserId) -> Digest {
    Digester::new("direct").with_each("user", [one.min(other), one.max(other)].map(|id| id.0.as_bytes())).finish()
}

pub fn require_other(user: &UserId, other: &UserId, people: &People) -> Result<()> {
    if user == other {
        return Err(Error::invalid("userId", "be someone other than yourself"));
    }
    people.get(other).map(drop)
}

pub fn open(
    id: ConversationId,
    user: &UserId,
    other: &UserId,
    people: &People,
    now: Timestamp,
) -> Result<ConversationState> {
    people.standing(&Caller::User(user.clone())).require_good()?;
    // With no DM yet, the other cannot have written to this user.
    policy::may_reach(user, other, Acquaintance::Stranger, people)?;
    Ok(create(id, user, other, now))
}

pub(in crate::domain) fn create(
    id: ConversationId,
    user: &UserId,
    other: &UserId,
    now: Timestamp,
) -> ConversationState {
    let mut state = ConversationState::new(Conversation {
        unique_key: Some(unique_key(user, other)),
        peer_id: Some(other.clone()),
        ..Conversation::new(id, ConversationKind::Direct, Caller::User(user.clone()), now)
    });
    for person in [user, other] {
        state.participants.put(Participant::member(&state.conversation, person.clone(), MemberRole::Member, now));
    }
    state
}
