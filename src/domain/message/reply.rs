//! What a reply keeps of the message that it answers.

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::domain::people::identity::Identity;

const EXCERPT_CHARACTERS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub sequence: i32,
    pub acting_as: Identity,
    pub excerpt: String,
}

impl Quote {
    pub fn new(sequence: i32, acting_as: Identity, body: &str) -> Self {
        Self { sequence, acting_as, excerpt: body.graphemes(true).take(EXCERPT_CHARACTERS).collect() }
    }
}
