//! What a write declares before it begins.

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, FileKey, InboxId, MessageId, StickerId, UserId};
use crate::domain::message::content::Content;
use crate::domain::people::People;
use crate::domain::people::identity::{Caller, Subject};

/// The stored things that a decision will look at. They are loaded under the write lock, in bulk, into a
/// `WorkingSet`. Whatever a scope names need not exist.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub callers: Vec<Caller>,
    pub users: Vec<UserId>,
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

    /// The conversation that has this unique key, for a write that creates it if there is none.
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
        self.unique_keys.extend(keys.unique_key);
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

    /// Asked again under the lock, since a caller may have been deactivated after signing in.
    pub fn require_active_callers(&self, people: &People) -> Result<()> {
        self.callers.iter().try_for_each(|caller| people.require_active(caller))
    }

    /// Widens it to cover `other` too, so that both can share a transaction.
    pub fn extend(&mut self, other: &Self) {
        let Self {
            callers,
            users,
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
        self.users.extend_from_slice(users);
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
