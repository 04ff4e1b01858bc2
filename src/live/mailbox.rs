//! One subscriber's bounded queue.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::domain::conversation::typing::Typing;
use crate::domain::event::ConversationEvent;
use crate::domain::ids::{ConversationId, InboxId};

const CAPACITY: usize = 1_024;

#[derive(Clone, Debug)]
pub enum Notice {
    Resync,
    /// With the subscriber's place in the event's audience.
    Conversation(Arc<ConversationEvent>, usize),
    NotificationsRead,
    ConversationLost(ConversationId),
    InboxesLost(Arc<[InboxId]>),
    Typing(Arc<Typing>),
}

/// What a subscriber follows.
#[derive(Clone, Copy, Debug)]
pub enum Interest {
    Account,
    Conversation(ConversationId),
    Typing(ConversationId),
}

#[derive(Debug)]
pub struct Mailbox {
    pub interest: Interest,
    /// Each with the number of its commit.
    queue: Mutex<VecDeque<(i64, Notice)>>,
    filled: Notify,
}

impl Mailbox {
    pub fn new(interest: Interest) -> Self {
        Self { interest, queue: Mutex::default(), filled: Notify::new() }
    }

    fn wants(&self, notice: &Notice) -> bool {
        match (notice, self.interest) {
            (Notice::Conversation(event, place), Interest::Account) => {
                event.audience.get(*place).is_some_and(|to| !to.unlisted)
            }
            (Notice::Conversation(event, _), Interest::Conversation(only)) => event.conversation_id == only,
            (Notice::ConversationLost(id), Interest::Conversation(only) | Interest::Typing(only)) => *id == only,
            (Notice::Conversation(..), Interest::Typing(_)) => false,
            (Notice::NotificationsRead, interest) => matches!(interest, Interest::Account),
            _ => true,
        }
    }

    /// Never waits: a subscriber who cannot keep up loses the backlog and gets a RESYNC in its place.
    pub fn put(&self, n: i64, notice: &Notice) {
        if !self.wants(notice) {
            return;
        }
        let mut queue = self.queue.lock();
        if queue.len() >= CAPACITY {
            queue.retain(|(_, notice)| matches!(notice, Notice::ConversationLost(_) | Notice::InboxesLost(_)));
            queue.truncate(CAPACITY / 2);
            queue.push_back((n, Notice::Resync));
        }
        queue.push_back((n, notice.clone()));
        self.filled.notify_one();
    }

    pub async fn take(&self) -> (i64, Notice) {
        loop {
            if let Some(entry) = self.queue.lock().pop_front() {
                return entry;
            }
            self.filled.notified().await;
        }
    }
}
