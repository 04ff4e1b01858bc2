//! What a report has beyond an inquiry: its category and its evidence.

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::domain::ids::{ConversationId, MessageId, UserId};
use crate::domain::message::Message;
use crate::domain::message::attachment::{AttachmentId, Carrier, File};
use crate::domain::people::identity::{Actor, Identity};
use crate::domain::time::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, VariantNames, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum AbuseCategory {
    Spam,
    Scam,
    Harassment,
    Inappropriate,
    Other,
}

/// A copy of a message, as it was when it was reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub report_id: ConversationId,
    /// From 1, oldest first. The reported message is the last.
    pub position: i32,
    pub message_id: MessageId,
    pub acting_as: Identity,
    pub sender: Actor,
    /// A copy of the sender's id in a column of its own, by which an erasure finds it. It then clears this.
    pub sender_id: Option<UserId>,
    pub body: String,
    pub files: Vec<File>,
    /// Of the message.
    pub created_at: Timestamp,
    pub removed: bool,
}

impl Evidence {
    pub fn of(message: &Message, report_id: ConversationId, position: i32) -> Self {
        Self {
            report_id,
            position,
            message_id: message.id(),
            acting_as: message.acting_as.clone(),
            sender: message.sender.clone(),
            sender_id: message.sender.user_id().cloned(),
            body: message.body.clone(),
            files: message.extras.files.clone(),
            created_at: message.created_at,
            removed: false,
        }
    }

    pub fn attachments(&self) -> impl Iterator<Item = (AttachmentId, &File)> {
        Carrier::Evidence { report: self.report_id, position: self.position }.attachments(&self.files)
    }
}
