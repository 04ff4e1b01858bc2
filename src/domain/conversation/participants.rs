//! A conversation's participants, as a write holds them.

use std::collections::BTreeMap;
use std::ops::Deref;

use super::record::Participant;
use crate::domain::ids::UserId;
use crate::domain::message::Message;

/// It reads as a map, but has no way to remove a row, since the commit would not delete it. Someone who leaves is
/// marked as `departed`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Participants(BTreeMap<UserId, Participant>);

impl Participants {
    /// Adds a row, or replaces that user's.
    pub fn put(&mut self, participant: Participant) {
        self.0.insert(participant.user_id.clone(), participant);
    }

    pub fn get_mut(&mut self, user: &UserId) -> Option<&mut Participant> {
        self.0.get_mut(user)
    }

    pub fn get_or_put(&mut self, user: &UserId, new: impl FnOnce() -> Participant) -> &mut Participant {
        self.0.entry(user.clone()).or_insert_with(new)
    }

    /// Takes a message out of everyone's unread count.
    pub fn uncount(&mut self, message: &Message) {
        for participant in self.values_mut() {
            let unread =
                participant.last_read_sequence < message.sequence && participant.counts_as_unread(message.uncounted);
            participant.unread_count -= i32::from(unread);
        }
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Participant> {
        self.0.values_mut()
    }
}

impl Deref for Participants {
    type Target = BTreeMap<UserId, Participant>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
