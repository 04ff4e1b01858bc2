//! What a write has loaded, and what its decisions have made of that.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::effects::Effects;
use super::scope::Scope;
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, MessageId};
use crate::domain::inbox::StaffedInboxes;
use crate::domain::inbox::inquiry::OpenInquiryRequest;
use crate::domain::message::Message;
use crate::domain::message::content::ReferencedRows;
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::policy::{Access, SeenMessage};
use crate::domain::tracked::Tracked;

/// Decisions change it in memory. The commit saves whatever differs from what was loaded, and the effects.
#[derive(Debug, Default)]
pub struct WorkingSet {
    pub conversations: Conversations,
    pub people: People,
    pub inboxes: StaffedInboxes,
    pub referenced: ReferencedRows,
    pub open_requests: Tracked<Digest, OpenInquiryRequest>,
    /// The stored messages that were asked for by request key, to recognise retries by.
    pub earlier_messages: HashMap<Digest, Arc<Message>>,
    /// Reserved for the conversations and broadcasts that the scope may create.
    pub new_ids: Range<i64>,
    pub effects: Effects,
}

#[derive(Debug, Default)]
pub struct Conversations(pub Tracked<ConversationId, ConversationState>);

impl Conversations {
    pub fn get(&self, id: ConversationId) -> Result<&ConversationState> {
        self.0.get(&id).ok_or_else(|| Error::not_found("conversation"))
    }

    pub fn get_mut(&mut self, id: ConversationId) -> Result<&mut ConversationState> {
        self.0.get_mut(&id).ok_or_else(|| Error::not_found("conversation"))
    }

    pub fn keyed(&self, unique_key: Digest) -> Option<&ConversationState> {
        self.0.values().find(|state| state.conversation.unique_key == Some(unique_key))
    }

    /// Adds a new conversation, and returns the caller's access to it.
    pub fn add(&mut self, state: ConversationState, caller: &Caller) -> Result<Access> {
        let access = state.access(caller)?;
        self.0.put(state.conversation.id, state);
        Ok(access)
    }
}

impl WorkingSet {
    /// Fails unless the scope has said `creating`.
    pub fn new_id(&mut self) -> Result<i64> {
        self.new_ids.next().ok_or_else(Error::internal)
    }

    /// How many people may read the conversation or the inbox that a scope names.
    pub fn readers_in(&self, scope: &Scope) -> usize {
        let states = scope.conversations.iter().filter_map(|id| self.conversations.0.get(id));
        let named = scope.inboxes.iter().flat_map(|id| self.inboxes.with_supervisor(id));
        let inboxes = states.clone().flat_map(|state| state.inboxes.clone()).chain(named);
        states.map(|state| state.participants.len()).chain(inboxes.map(|inbox| inbox.staff.len())).sum()
    }

    /// A message of the scope, as this write has left it so far.
    pub fn message(&self, id: MessageId) -> Option<Arc<Message>> {
        self.effects.messages.get(&id).or_else(|| self.referenced.message(id)).cloned()
    }

    /// One that the caller may not read is not found, just as one that does not exist.
    pub fn readable_message(&self, caller: &Caller, id: MessageId) -> Result<Arc<Message>> {
        let readable = self.conversations.get(id.conversation_id).is_ok_and(|state| state.access(caller).is_ok());
        self.message(id).filter(|_| readable).ok_or_else(|| Error::not_found("message"))
    }

    /// The message as this write has left it, and as the caller may see it.
    pub fn seen_message(&self, caller: &Caller, id: MessageId) -> Result<SeenMessage> {
        let message = self.message(id).ok_or_else(|| Error::not_found("message"))?;
        Ok(self.conversations.get(id.conversation_id)?.access(caller)?.see(message))
    }

    /// What an earlier attempt stored under this request key, in another transaction or earlier in this one.
    pub fn earlier_message(&self, conversation_id: ConversationId, request_key: Digest) -> Option<Arc<Message>> {
        let here = MessageId { conversation_id, sequence: 0 }..=MessageId { conversation_id, sequence: i32::MAX };
        let mut written = self.effects.messages.range(here).map(|(_, message)| message);
        written
            .find(|message| message.request_key == request_key)
            .or_else(|| self.earlier_messages.get(&request_key))
            .cloned()
    }
}
