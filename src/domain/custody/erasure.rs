//! How far the erasure of a user has come.

use crate::domain::ids::{ConversationId, UserId};

/// One conversation that an erasure has yet to finish with.
#[derive(Clone, Debug)]
pub struct Erasure {
    pub conversation_id: ConversationId,
    pub user_id: UserId,
    /// Of the last message that it has dealt with; 0 before the first.
    pub sequence: i32,
}
