//! An inquiry's log: notes and handling history, for staff. It is numbered apart from the messages, so that the
//! requester sees no gap.

use strum::{EnumString, IntoStaticStr};

use super::inquiry::InquiryStatus;
use crate::domain::digest::Digest;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::people::identity::Actor;
use crate::domain::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogEntry {
    pub conversation_id: ConversationId,
    /// From 1, without gaps.
    pub position: i32,
    pub kind: LogEntryKind,
    pub actor: Actor,
    /// A copy of the actor's id in a column of its own, by which an erasure finds the entry. It then clears this.
    pub actor_id: Option<UserId>,
    pub after_sequence: i32,
    pub body: Option<String>,
    pub status: Option<InquiryStatus>,
    pub assignee_id: Option<UserId>,
    pub request_key: Option<Digest>,
    /// The inbox, on an entry that sets SOLVED, so that its report can find those.
    pub solved_in: Option<InboxId>,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum LogEntryKind {
    Note,
    StatusChanged,
    Assigned,
    Escalated,
    Deescalated,
    MessageDeleted,
}

impl LogEntry {
    pub fn id(&self) -> String {
        format!("l_{:x}_{}", self.conversation_id.0, self.position)
    }
}
