//! Typing, which is passed on and never stored.

use serde::{Deserialize, Serialize};

use crate::domain::ids::{ConversationId, UserId};
use crate::domain::people::identity::Subject;

pub const REPEAT_AFTER_MS: i32 = 3_000;
/// Long enough for one repeat to be late.
pub const EXPIRES_IN_MS: i32 = 6_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Typing {
    pub conversation_id: ConversationId,
    /// `None` for the backend.
    pub user_id: Option<UserId>,
    pub voice: Subject,
}

impl Typing {
    /// Whether it matters who is watching.
    pub fn is_official(&self) -> bool {
        matches!(self.voice, Subject::Inbox(_))
    }

    pub fn typist(&self, sees_staff: bool) -> Subject {
        self.user_id.clone().filter(|_| sees_staff).map_or_else(|| self.voice.clone(), Subject::User)
    }
}
