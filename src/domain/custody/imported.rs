//! What imports remember of the lines that they have applied, so that they apply none again.

use crate::domain::digest::{Digest, Digester};
use crate::domain::ids::ConversationId;

/// Stands for no conversation: for the lines of conversations themselves, and of blocks.
pub const TOP: ConversationId = ConversationId(0);

#[derive(Clone, Debug)]
pub struct Imported {
    pub conversation_id: ConversationId,
    pub key: Digest,
    /// A conversation's id or a message's sequence. 0 for other lines.
    pub stored_as: i64,
}

/// `names` tell a line from the others of its sort. They are stored as this digest, so they are part of the data format.
pub fn key(sort: &str, names: &[&str]) -> Digest {
    Digester::new("import").with("sort", sort).with_each("name", names).finish()
}

pub fn conversation_key(reference: &str) -> Digest {
    key("conversation", &[reference])
}

pub fn message_key(conversation: &str, reference: &str) -> Digest {
    key("message", &[conversation, reference])
}

impl Imported {
    /// An export's refs are ids, so this keeps an older export from bringing the conversation back.
    pub fn deleted(id: ConversationId) -> Self {
        Self { conversation_id: TOP, key: conversation_key(&id.to_string()), stored_as: id.0 }
    }
}
