//! One subscriber's bounded queue.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::domain::conversation::typing::Typing;
use crate::domain::event::ConversationEvent;
use crate::domain::ids::{ConversationId, InboxId};

const CAPACITY: usize = 1_024;
const CAPACITY_BYTES: usize = 16 << 20;
/// For all of one user's queues together. An event counts in each queue that holds it.
const USERS_BYTES: usize = 64 << 20;
/// What a place in a queue takes, with an event's own fields.
const NOTICE_BYTES: usize = 256;
const RECIPIENT_BYTES: usize = 64;
/// A queue that has grown past this gives the memory back once it is empty.
const USUAL_LENGTH: usize = 8;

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

impl Notice {
    /// About how much memory it keeps in use.
    fn bytes(&self) -> usize {
        let Self::Conversation(event, _) = self else { return NOTICE_BYTES };
        let message = event.message.as_ref().map_or(0, |message| message.bytes());
        NOTICE_BYTES + event.audience.len() * RECIPIENT_BYTES + message
    }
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
    queue: Mutex<Queue>,
    /// The bytes in all of this user's queues.
    users_bytes: Arc<AtomicUsize>,
    filled: Notify,
}

#[derive(Debug, Default)]
struct Queue {
    /// Each with the number of its commit.
    notices: VecDeque<(i64, Notice)>,
    bytes: usize,
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        self.users_bytes.fetch_sub(self.queue.get_mut().bytes, Ordering::Relaxed);
    }
}

impl Mailbox {
    pub fn new(interest: Interest, users_bytes: Arc<AtomicUsize>) -> Self {
        Self { interest, queue: Mutex::default(), users_bytes, filled: Notify::new() }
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
        let mut bytes = queue.bytes;
        let user_is_behind =
            queue.notices.len() >= USUAL_LENGTH && self.users_bytes.load(Ordering::Relaxed) >= USERS_BYTES;
        if queue.notices.len() >= CAPACITY || bytes >= CAPACITY_BYTES || user_is_behind {
            queue.notices.retain(|(_, notice)| matches!(notice, Notice::ConversationLost(_) | Notice::InboxesLost(_)));
            queue.notices.truncate(CAPACITY / 2);
            queue.notices.push_back((n, Notice::Resync));
            queue.notices.shrink_to(USUAL_LENGTH);
            bytes = queue.notices.len() * NOTICE_BYTES;
        }
        queue.notices.push_back((n, notice.clone()));
        self.count(&mut queue, bytes + notice.bytes());
        self.filled.notify_one();
    }

    fn count(&self, queue: &mut Queue, bytes: usize) {
        // It wraps round, and so subtracts.
        self.users_bytes.fetch_add(bytes.wrapping_sub(queue.bytes), Ordering::Relaxed);
        queue.bytes = bytes;
    }

    fn pop(&self) -> Option<(i64, Notice)> {
        let mut queue = self.queue.lock();
        let (n, notice) = queue.notices.pop_front()?;
        if queue.notices.is_empty() {
            queue.notices.shrink_to(USUAL_LENGTH);
        }
        let bytes = queue.bytes.saturating_sub(notice.bytes());
        self.count(&mut queue, bytes);
        Some((n, notice))
    }

    pub async fn take(&self) -> (i64, Notice) {
        loop {
            if let Some(entry) = self.pop() {
                return entry;
            }
            self.filled.notified().await;
        }
    }
}
