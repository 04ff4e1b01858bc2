//! Typing, which is passed on and never stored.

use serde::{Deserialize, Serialize};

use crate::domain::ids::ConversationId;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::visibility::Visibility;

pub const REPEAT_AFTER_MS: i32 = 3_000;
/// Long enough for one repeat to be late.
pub const EXPIRES_IN_MS: i32 = 6_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Typing {
    pub conversation_id: ConversationId,
    #[serde(rename = "user_id")]
    pub caller: Caller,
    #[serde(rename = "voice")]
    pub acting_as: Subject,
}

impl Typing {
    /// Staff see each other by name, and a requester sees the inbox.
    pub fn typist(&self, clearance: Visibility) -> Subject {
        let person = self.caller.user_id().filter(|_| self.acting_as.author_visibility().admits(clearance));
        person.cloned().map_or_else(|| self.acting_as.clone(), Subject::User)
    }
}
