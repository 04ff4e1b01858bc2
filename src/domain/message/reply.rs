//! What a reply keeps of the message that it answers.

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use super::Message;
use crate::domain::people::identity::Identity;

const EXCERPT_CHARACTERS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub sequence: i32,
    pub acting_as: Identity,
    pub excerpt: String,
}

impl Quote {
    /// `None` for a deleted message.
    pub fn of(original: &Message) -> Option<Self> {
        (!original.is_deleted()).then(|| Self {
            sequence: original.sequence,
            acting_as: original.acting_as.clone(),
            excerpt: original.body.graphemes(true).take(EXCERPT_CHARACTERS).collect(),
        })
    }
}
