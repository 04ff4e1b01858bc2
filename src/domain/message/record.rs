//! Stored messages, and what each viewer may see of one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::attachment::{AttachmentId, File};
use super::reaction::Reaction;
use super::reply::Quote;
use super::sticker::Sticker;
use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Error, Result};
use crate::domain::ids::{BroadcastId, ConversationId, MessageId, UserId};
use crate::domain::people::identity::{Caller, Identity, Sender, Subject};
use crate::domain::policy::Access;
use crate::domain::text::Metadata;
use crate::domain::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub conversation_id: ConversationId,
    pub sequence: i32,
    pub revision: i32,
    pub request_key: Digest,
    /// Of the content as it was first requested, to tell a retry from a reused id.
    pub fingerprint: Digest,
    pub client_message_id: String,
    pub body: String,
    pub acting_as: Identity,
    /// `None` for the backend.
    pub sender: Option<Sender>,
    pub extras: Extras,
    /// The quote's own, again, so that the quotes of a deleted message can be found.
    pub quoted_sequence: Option<i32>,
    pub quote: Option<Quote>,
    pub uncounted: Option<UnreadExemption>,
    pub metadata: Option<Metadata>,
    pub created_at: Timestamp,
}

/// What most messages have none of. It is stored as one value, which is then null.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Extras {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<Identity>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<File>,
    /// As it was given, whatever it names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sticker: Option<Sticker>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reactions: Vec<Reaction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broadcast_id: Option<BroadcastId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_bot: bool,
}

impl Extras {
    /// For someone who got a MENTION of this message. Only a deletion takes back the mention of an inbox.
    pub fn still_mentions(&self, user: &UserId) -> bool {
        self.mentions.iter().any(|mention| mention.subject.user_id().is_none_or(|named| named == user))
    }
}

/// Why a message may be left out of an unread count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum UnreadExemption {
    Deleted,
    /// For staff only.
    Broadcast,
}

impl Message {
    pub fn id(&self) -> MessageId {
        MessageId { conversation_id: self.conversation_id, sequence: self.sequence }
    }

    pub fn is_automated(&self) -> bool {
        self.extras.by_bot || self.sender.is_none()
    }

    pub fn is_deleted(&self) -> bool {
        self.extras.deleted_at.is_some()
    }

    /// For what cannot be done to a deleted message.
    pub fn standing(&self) -> Result<&Self> {
        if self.is_deleted() { Err(Error::not_found("message")) } else { Ok(self) }
    }

    pub fn is_from(&self, caller: &Caller) -> bool {
        self.sender.as_ref().map(|sender| &sender.user_id) == caller.user_id()
    }
}

/// A message is stored once per conversation, real sender and client id.
pub fn request_key(conversation: ConversationId, caller: &Caller, client_message_id: &str) -> Digest {
    Digester::new("send")
        .with("conversation", conversation.0.to_be_bytes())
        .with_each("user", caller.user_id().map(|id| id.0.as_bytes()))
        .with("client id", client_message_id)
        .finish()
}

/// A message as one viewer may see it. Everything that shows a message goes through this.
#[derive(Clone, Debug)]
pub struct SeenMessage {
    message: Arc<Message>,
    viewer: Viewer,
}

#[derive(Clone, Debug)]
pub(in crate::domain) enum Viewer {
    Judged(Access),
    /// One of an event's audience.
    Recipient {
        caller: Caller,
        sees_staff: bool,
    },
}

impl SeenMessage {
    pub(in crate::domain) fn new(message: Arc<Message>, viewer: Viewer) -> Self {
        Self { message, viewer }
    }

    /// `None` when it came with an event.
    pub fn access(&self) -> Option<&Access> {
        match &self.viewer {
            Viewer::Judged(access) => Some(access),
            Viewer::Recipient { .. } => None,
        }
    }

    fn caller(&self) -> &Caller {
        match &self.viewer {
            Viewer::Judged(access) => access.caller(),
            Viewer::Recipient { caller, .. } => caller,
        }
    }

    fn sees_staff(&self) -> bool {
        match &self.viewer {
            Viewer::Judged(access) => access.sees_staff(),
            Viewer::Recipient { sees_staff, .. } => *sees_staff,
        }
    }

    /// Whether it is the caller's to edit, if they may write here at all.
    pub fn is_editable_by(&self, access: &Access) -> bool {
        access.require_editor(&self.message).is_ok()
    }

    pub fn is_deletable_by(&self, access: &Access, now: Timestamp) -> bool {
        !self.message.is_deleted() && access.require_deleter(&self.message, now).is_ok()
    }

    /// They are the same for every viewer.
    pub fn extras(&self) -> &Extras {
        &self.message.extras
    }

    pub fn is_automated(&self) -> bool {
        self.message.is_automated()
    }

    pub fn quote(&self) -> Option<&Quote> {
        self.message.quote.as_ref()
    }

    pub fn id(&self) -> MessageId {
        self.message.id()
    }

    pub fn revision(&self) -> i32 {
        self.message.revision
    }

    pub fn body(&self) -> &str {
        &self.message.body
    }

    pub fn acting_as(&self) -> &Identity {
        &self.message.acting_as
    }

    /// The real author of an official reply is for staff and the backend alone.
    pub fn sender(&self) -> Option<&Sender> {
        let official = matches!(self.message.acting_as.subject, Subject::Inbox(_));
        self.message.sender.as_ref().filter(|_| self.sees_staff() || !official)
    }

    pub fn viewer_is_sender(&self) -> bool {
        self.message.is_from(self.caller())
    }

    pub fn client_message_id(&self) -> Option<&str> {
        self.viewer_is_sender().then_some(&self.message.client_message_id)
    }

    pub fn attachments(&self) -> impl Iterator<Item = (AttachmentId, &File)> {
        let id = |position| AttachmentId { message: self.id(), position };
        self.message.extras.files.iter().enumerate().map(move |(position, file)| (id(position), file))
    }

    pub fn metadata(&self) -> Option<&Metadata> {
        self.message.metadata.as_ref()
    }

    pub fn created_at(&self) -> Timestamp {
        self.message.created_at
    }
}
