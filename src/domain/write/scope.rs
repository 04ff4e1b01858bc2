//! What a write declares before it begins.

use super::locks::{Lock, Mode};
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, FileKey, InboxId, MessageId, StickerId, UserId};
use crate::domain::message::content::Content;
use crate::domain::people::People;
use crate::domain::people::identity::{Caller, Subject};

/// The stored things that a decision will look at. They are locked, and then loaded in bulk into a
/// `WorkingSet`. Whatever a scope names need not exist.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub callers: Vec<Caller>,
    pub is_barrier: bool,
    pub users: Vec<UserId>,
    pub changed_users: Vec<UserId>,
    pub changed_inboxes: Vec<InboxId>,
    pub claimed_keys: Vec<Digest>,
    /// One for each thing that it may create, with the unique key of the conversation that would make that needless.
    pub creations: Vec<Option<Digest>>,
    pub conversations: Vec<ConversationId>,
    pub unique_keys: Vec<Digest>,
    pub members_of: Vec<ConversationId>,
    pub read_positions: Vec<(ConversationId, i32)>,
    pub inboxes: Vec<InboxId>,
    pub messages: Vec<MessageId>,
    pub request_keys: Vec<Digest>,
    pub open_inquiry_retries: Vec<OpenInquiryKeys>,
    pub uploads: Vec<FileKey>,
    pub stickers: Vec<StickerId>,
}

/// The keys under which an earlier attempt at one `openInquiry` may have stored something.
#[derive(Clone, Debug)]
pub struct OpenInquiryKeys {
    pub request_key: Digest,
    /// Of the inquiry, if the request has a `key`.
    pub unique_key: Option<Digest>,
    pub requester: Caller,
    pub client_message_id: String,
}

impl Scope {
    /// The server's own work starts from `Scope::default()` instead.
    pub fn of(caller: &Caller) -> Self {
        Self { callers: vec![caller.clone()], ..Self::default() }
    }

    /// No other write runs beside it, on any node. That is for a change to who may do what, wherever it cannot be said
    /// beforehand whose writes it bears on.
    pub fn barrier(self) -> Self {
        Self { is_barrier: true, ..self }
    }

    /// As [`Self::users`], for a write that changes their accounts or blocks. No write of their own can cross it.
    pub fn changing_users<'a>(mut self, ids: impl IntoIterator<Item = &'a UserId>) -> Self {
        self.changed_users.extend(ids.into_iter().cloned());
        self
    }

    /// Keeps out other writes that claim this key. It loads nothing, and is for rows that no scope can name.
    pub fn claiming(mut self, key: Digest) -> Self {
        self.claimed_keys.push(key);
        self
    }

    /// Lets the decision call `new_id` once. With a `unique_key`, only if no conversation has that, which is loaded otherwise.
    pub fn creating(mut self, unique_key: Option<Digest>) -> Self {
        self.creations.push(unique_key);
        self.conversation_keyed(unique_key)
    }

    /// Their accounts, and who blocks them.
    pub fn users<'a>(mut self, ids: impl IntoIterator<Item = &'a UserId>) -> Self {
        self.users.extend(ids.into_iter().cloned());
        self
    }

    /// With its participants, its inboxes and their staff, and the users whom the right to write there depends on.
    pub fn conversation(self, id: ConversationId) -> Self {
        self.conversations([id])
    }

    pub fn conversations(mut self, ids: impl IntoIterator<Item = ConversationId>) -> Self {
        self.conversations.extend(ids);
        self
    }

    /// The conversation that has this unique key, if there is one.
    pub fn conversation_keyed(mut self, unique_key: Option<Digest>) -> Self {
        self.unique_keys.extend(unique_key);
        self
    }

    /// A conversation, with the accounts of all its members if a caller may read it.
    pub fn conversation_with_members(mut self, id: ConversationId) -> Self {
        self.members_of.push(id);
        self.conversation(id)
    }

    /// A conversation, with what it takes to count the unread messages after this sequence.
    pub fn read_position(mut self, id: ConversationId, sequence: i32) -> Self {
        self.read_positions.push((id, sequence));
        self.conversation(id)
    }

    /// With its staff, and its supervisor with theirs.
    pub fn inbox(mut self, id: &InboxId) -> Self {
        self.inboxes.push(id.clone());
        self
    }

    /// As [`Self::inbox`], for a write that changes its settings, but neither its staff nor its supervisor.
    pub fn changing_inbox(mut self, id: &InboxId) -> Self {
        self.changed_inboxes.push(id.clone());
        self.inbox(id)
    }

    /// These messages alone, without their conversations.
    pub fn messages(mut self, ids: impl IntoIterator<Item = MessageId>) -> Self {
        self.messages.extend(ids);
        self
    }

    /// The message that an earlier attempt stored under this request key.
    pub fn earlier_message(mut self, request_key: Digest) -> Self {
        self.request_keys.push(request_key);
        self
    }

    pub fn open_inquiry_retry(mut self, keys: OpenInquiryKeys) -> Self {
        self.open_inquiry_retries.push(keys);
        self
    }

    pub fn uploads<'a>(mut self, keys: impl IntoIterator<Item = &'a FileKey>) -> Self {
        self.uploads.extend(keys.into_iter().cloned());
        self
    }

    /// All that it refers to: the users that it mentions, its uploads, its sticker and the message that it answers.
    pub fn content(mut self, content: &Content) -> Self {
        self.stickers.extend(content.sticker.clone());
        self.users(content.mentions.iter().filter_map(Subject::user_id))
            .uploads(&content.uploads)
            .messages(content.replied_to_id())
    }

    /// Asked again under the locks, since a caller may have been deactivated after signing in.
    pub fn require_active_callers(&self, people: &People) -> Result<()> {
        self.callers.iter().try_for_each(|caller| people.require_active(caller))
    }

    /// The locks that come before its conversations are known, since some of those are found by key.
    pub fn first_locks(&self) -> impl Iterator<Item = (Lock, Mode)> {
        let everything = (Lock::Everything, if self.is_barrier { Mode::Exclusive } else { Mode::Shared });
        let callers = self.callers.iter().filter_map(Caller::user_id).cloned().map(Lock::User);
        let shared = callers.chain(self.inboxes.iter().cloned().map(Lock::Inbox)).map(|lock| (lock, Mode::Shared));
        let retries = self.open_inquiry_retries.iter().map(|keys| &keys.request_key);
        let keys = self.unique_keys.iter().chain(&self.claimed_keys).chain(retries).copied().map(Lock::Key);
        let changed = self
            .changed_users
            .iter()
            .cloned()
            .map(Lock::User)
            .chain(self.changed_inboxes.iter().cloned().map(Lock::Inbox));
        shared.chain([everything]).chain(changed.chain(keys).map(|lock| (lock, Mode::Exclusive)))
    }

    /// Whether it is for storing a new message, which always looks for an earlier attempt.
    pub fn sends(&self) -> bool {
        !self.request_keys.is_empty() || !self.open_inquiry_retries.is_empty()
    }

    /// The user whose turn it takes. `None` for the backend and the server.
    pub fn on_behalf_of(&self) -> Option<&UserId> {
        self.callers.first().map_or(self.changed_users.first(), Caller::user_id)
    }

    /// Widens it to cover `other` too, so that both can share a transaction.
    pub fn extend(&mut self, other: &Self) {
        let Self {
            callers,
            is_barrier,
            users,
            changed_users,
            changed_inboxes,
            claimed_keys,
            creations,
            conversations,
            unique_keys,
            members_of,
            read_positions,
            inboxes,
            messages,
            request_keys,
            open_inquiry_retries,
            uploads,
            stickers,
        } = other;
        self.callers.extend_from_slice(callers);
        self.is_barrier |= is_barrier;
        self.users.extend_from_slice(users);
        self.changed_users.extend_from_slice(changed_users);
        self.changed_inboxes.extend_from_slice(changed_inboxes);
        self.claimed_keys.extend_from_slice(claimed_keys);
        self.creations.extend_from_slice(creations);
        self.conversations.extend_from_slice(conversations);
        self.unique_keys.extend_from_slice(unique_keys);
        self.members_of.extend_from_slice(members_of);
        self.read_positions.extend_from_slice(read_positions);
        self.inboxes.extend_from_slice(inboxes);
        self.messages.extend_from_slice(messages);
        self.request_keys.extend_from_slice(request_keys);
        self.open_inquiry_retries.extend_from_slice(open_inquiry_retries);
        self.uploads.extend_from_slice(uploads);
        self.stickers.extend_from_slice(stickers);
    }
}
