//! What a commit announces, and to whom.
//!
//! Events are stored in the change log. They hold ids and numbers, never anyone's words.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ids::{ConversationId, InboxId, MessageId, UserId};
use super::inbox::inquiry::InquirySnapshot;
use super::message::{Message, SeenMessage, Viewer};
use super::notify::notification::{Notification, NotificationKind};
use super::people::identity::Caller;
use super::time::Timestamp;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Conversation(ConversationEvent),
    NotificationsRead { user: UserId },
    Resync { users: Vec<UserId> },
    ConversationLost { user: UserId, conversation: ConversationId },
    InboxesLost { users: Vec<UserId>, inboxes: Arc<[InboxId]> },
    Deactivated { user: UserId },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeReason {
    Resync,
    MessageSent,
    MessageChanged,
    Read,
    NotificationsRead,
    Updated,
    AccessLost,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConversationEvent {
    pub reason: ChangeReason,
    pub conversation_id: ConversationId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inbox_id: Option<InboxId>,
    pub last_sequence: i32,
    pub revision: i32,
    /// Of the message that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sequence: Option<i32>,
    pub at: Timestamp,
    /// Settled inside the transaction, so a removal and a send can never cross.
    pub audience: Vec<Recipient>,
    /// The writing node has it at hand; the others load it, and may get a later revision.
    #[serde(skip)]
    pub message: Option<Arc<Message>>,
    #[serde(skip)]
    pub outbox_facts: OutboxFacts,
}

/// What the outbox needs to know of an event. It is used within the transaction, and not logged.
#[derive(Clone, Debug, Default)]
pub struct OutboxFacts {
    pub actor: Option<UserId>,
    pub open_to_backend: bool,
    pub standing: Option<InquirySnapshot>,
    pub opened: bool,
    pub status_changed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipient {
    pub user: UserId,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub staff: bool,
    /// They may read it, but it is in none of their lists: only a stream on this one conversation gets it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unlisted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notified: Option<NotificationKind>,
}

impl Event {
    pub fn of_conversation(&self) -> Option<&ConversationEvent> {
        match self {
            Self::Conversation(event) => Some(event),
            _ => None,
        }
    }
}

impl ConversationEvent {
    /// For those who lose a badge by it: they hear of it even if none of their lists shows the conversation.
    pub fn include_unlisted(&mut self, loses_badge: impl Fn(&UserId) -> bool) {
        self.audience.iter_mut().for_each(|recipient| recipient.unlisted &= !loses_badge(&recipient.user));
    }

    pub fn message_id(&self) -> Option<MessageId> {
        self.sequence.map(|sequence| MessageId { conversation_id: self.conversation_id, sequence })
    }

    pub fn message_for(&self, recipient: &Recipient) -> Option<SeenMessage> {
        let message = self.message.clone()?;
        Some(SeenMessage::new(
            message,
            Viewer::Recipient { caller: Caller::User(recipient.user.clone()), sees_staff: recipient.staff },
        ))
    }

    pub fn notification_for(&self, recipient: &Recipient) -> Option<Notification> {
        Some(Notification {
            kind: recipient.notified?,
            user_id: recipient.user.clone(),
            conversation_id: self.conversation_id,
            inbox_id: self.inbox_id.clone(),
            sequence: self.sequence,
            read: false,
            created_at: self.at,
        })
    }
}
