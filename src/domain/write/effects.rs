//! What the decisions of one transaction bring about, beside their changes to rooms.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::domain::event::{ConversationEvent, Event};
use crate::domain::ids::{ConversationId, FileKey, MessageId, UserId};
use crate::domain::inbox::log::LogEntry;
use crate::domain::message::Message;
use crate::domain::message::attachment::File;
use crate::domain::notify::notification::{Notification, NotificationKind};
use crate::domain::time::Timestamp;

#[derive(Debug, Default)]
pub struct Effects {
    now: Timestamp,
    /// New and changed messages, each in its last state.
    pub messages: BTreeMap<MessageId, Arc<Message>>,
    pub notifications: BTreeMap<(UserId, ConversationId, NotificationKind), Notification>,
    /// The messages that may no longer bear out their notifications.
    pub retracted: BTreeSet<MessageId>,
    /// The assignments and escalations that are over. Their notifications go.
    pub ended: BTreeSet<(ConversationId, NotificationKind)>,
    /// The staff who have looked at an inquiry, and so have read its notifications without a message.
    pub looked: BTreeSet<(UserId, ConversationId)>,
    pub events: Vec<Event>,
    pub log: Vec<LogEntry>,
    /// The messages whose quotes must go.
    pub withdrawn_quotes: Vec<MessageId>,
    /// How many more times each file is carried.
    pub file_uses: BTreeMap<FileKey, i32>,
}

impl Effects {
    pub fn new(now: Timestamp) -> Self {
        Self { now, ..Self::default() }
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// A new instant, so that things done in one transaction keep their order in lists sorted by time.
    pub fn tick(&mut self) -> Timestamp {
        self.now.0 += 1;
        self.now
    }

    pub fn carry(&mut self, files: &[File], change: i32) {
        files.iter().for_each(|file| *self.file_uses.entry(file.key.clone()).or_default() += change);
    }

    /// Records an event, with the message and the notifications that it carries.
    pub fn announce(&mut self, event: ConversationEvent) {
        if let Some(message) = &event.message {
            self.messages.insert(message.id(), message.clone());
        }
        for notification in event.audience.iter().filter_map(|recipient| event.notification_for(recipient)) {
            let key = (notification.user_id.clone(), notification.conversation_id, notification.kind);
            self.notifications.insert(key, notification);
        }
        if event.message.is_some() || !event.audience.is_empty() {
            self.events.push(Event::Conversation(event));
        }
    }
}
