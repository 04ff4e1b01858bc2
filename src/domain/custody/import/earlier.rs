//! What a conversation that exists already holds of a batch's lines, and of what they refer to.

use std::collections::HashMap;
use std::sync::Arc;

use super::batch::{Item, Piece};
use crate::domain::custody::format::{LogLine, is};
use crate::domain::custody::imported;
use crate::domain::custody::spelling::Id;
use crate::domain::digest::Digest;
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::message::Message;
use crate::domain::time::Timestamp;

#[derive(Default)]
pub struct Earlier {
    /// What each line was stored as, by its key.
    pub imported: HashMap<Digest, i64>,
    /// The messages that the batch's replies answer.
    pub answered: HashMap<MessageId, Arc<Message>>,
    /// How many an inquiry has had, if the batch brings it more.
    pub team_only_notes: HashMap<ConversationId, i32>,
    /// The last message up to each time that [`Piece::late_entries`] gives.
    pub preceding: HashMap<(ConversationId, Timestamp), i32>,
}

impl Earlier {
    /// An export's refs are ids, so the server that it came from knows them too.
    pub fn sequence_of(&self, id: ConversationId, conversation: &Id, reference: &Id) -> Option<i32> {
        let imported =
            self.imported.get(&imported::message_key(&conversation.0, &reference.0)).map(|sequence| *sequence as i32);
        imported.or_else(|| {
            MessageId::recognise(&reference.0).filter(|own| own.conversation_id == id).map(|own| own.sequence)
        })
    }
}

impl LogLine {
    pub(super) fn key(&self) -> Digest {
        imported::key("note", &[&self.conversation.0, &self.r#ref.0])
    }
}

impl Piece {
    /// The times of its new log entries that are older than `last_message_at`.
    pub fn late_entries(&self, stored: &Earlier, last_message_at: Timestamp) -> impl Iterator<Item = Timestamp> {
        let new = self
            .items
            .iter()
            .filter(|item| matches!(item, Item::Log(line) if !stored.imported.contains_key(&line.key())));
        new.map(Item::created_at).filter(move |at| *at < last_message_at)
    }

    /// The stored messages that its new replies answer.
    pub fn answered(&self, stored: &Earlier, id: ConversationId) -> impl Iterator<Item = i32> {
        let new = self.messages().filter(|line| !stored.imported.contains_key(&line.key()));
        new.filter_map(move |line| stored.sequence_of(id, &line.conversation, line.reply_to.as_ref()?))
    }

    /// Of all the lines that it holds or names.
    pub fn keys(&self) -> impl Iterator<Item = Digest> {
        let own = self.items.iter().map(|item| match item {
            Item::Message { line, .. } => line.key(),
            Item::Log(line) => line.key(),
        });
        let read = self.heading.reads.iter().filter_map(|(line, _)| Some((&line.conversation, line.up_to.as_ref()?)));
        let answered = self.messages().filter_map(|line| Some((&line.conversation, line.reply_to.as_ref()?)));
        own.chain(
            answered.chain(read).map(|(conversation, message)| imported::message_key(&conversation.0, &message.0)),
        )
    }

    pub fn has_team_only_notes(&self) -> bool {
        self.items.iter().any(|item| matches!(item, Item::Log(line) if is(line.team_only)))
    }
}
