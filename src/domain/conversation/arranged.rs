//! Chats that the backend arranges between two people.

use super::state::ConversationState;
use super::{Conversation, ConversationKind, MemberRole, Participant};
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{About, Error, Result};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::outcome::Saved;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::policy::Access;
use crate::domain::text::{self, Metadata, Patch};
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;

/// One request to find or create a chat.
#[derive(Clone, Debug)]
pub struct Arrangement {
    /// In order of id.
    pair: [UserId; 2],
    key: String,
    subject: Patch<String>,
    metadata: Patch<Metadata>,
}

impl Arrangement {
    pub fn new(users: Vec<UserId>, key: String, subject: Patch<String>, metadata: Patch<Metadata>) -> Result<Self> {
        let pair = <[UserId; 2]>::try_from(users).ok().filter(|[one, other]| one != other);
        let mut pair = pair.ok_or_else(|| Error::invalid("userIds", "name two different users"))?;
        pair.sort();
        text::key("key", &key)?;
        text::optional("subject", subject.iter().flatten().next(), text::label)?;
        Ok(Self { pair, key, subject, metadata })
    }

    pub fn unique_key(&self) -> Digest {
        let users = self.pair.iter().map(|id| id.0.as_bytes());
        Digester::new("arranged").with_each("user", users).with("key", &self.key).finish()
    }

    pub fn scope(&self) -> Scope {
        Scope::of(&Caller::Backend).users(&self.pair).creating(Some(self.unique_key()))
    }

    pub fn arrange(&self, set: &mut WorkingSet) -> Result<Saved<Access>> {
        for id in &self.pair {
            let user = set.people.get(id).about(id)?;
            user.require_describable("userIds", &self.subject, &self.metadata).about(id)?;
        }
        let Some(id) = set.conversations.keyed(self.unique_key()).map(|state| state.conversation.id) else {
            let state = self.create(ConversationId(set.new_id()?), set.effects.tick());
            return set.conversations.add(state, &Caller::Backend).map(Saved::new);
        };
        let state = set.conversations.get_mut(id)?;
        let before = state.conversation.clone();
        text::apply(&mut state.conversation.subject, self.subject.clone());
        text::apply(&mut state.conversation.metadata, self.metadata.clone());
        if state.conversation != before {
            state.announce_update(Visibility::Everyone, &Actor::Backend, &mut set.effects);
        }
        state.access(&Caller::Backend).map(Saved::existing)
    }

    pub(in crate::domain) fn create(&self, id: ConversationId, now: Timestamp) -> ConversationState {
        let [one, other] = self.pair.clone();
        let mut state = ConversationState::new(Conversation {
            unique_key: Some(self.unique_key()),
            key: Some(self.key.clone()),
            subject: self.subject.clone().flatten(),
            metadata: self.metadata.clone().flatten(),
            peer_id: Some(other),
            managed: true,
            ..Conversation::new(id, ConversationKind::Arranged, Caller::User(one), now)
        });
        for person in self.pair.clone() {
            state.participants.put(Participant::member(&state.conversation, person, MemberRole::Member, now));
        }
        state
    }
}
