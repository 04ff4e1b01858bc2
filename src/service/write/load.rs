//! Loading what a scope names: one statement per table, and none for a table that it names nothing in.

use std::collections::HashMap;

use super::writer::Write;
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, FileKey, InboxId, MessageId, UserId};
use crate::domain::inbox::inquiry::OpenInquiryRequest;
use crate::domain::message;
use crate::domain::people::identity::Caller;
use crate::domain::write::scope::{OpenInquiryKeys, Scope};
use crate::store::Stickers;

const CONVERSATIONS_PER_LOAD: usize = 1_000;

impl Write {
    /// Adds to the working set. A write calls it again when a statement of its own has shown what else it needs.
    pub async fn load(&mut self, scope: &Scope) -> Result<()> {
        // Every field is named, so that a new one does not compile until it is loaded.
        let Scope {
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
        } = scope;
        let retried: Vec<Digest> = open_inquiry_retries.iter().map(|keys| keys.request_key).collect();
        let opened = self.tx.open_requests(&retried).await?;
        let first_messages: Vec<MessageId> = opened.iter().map(OpenInquiryRequest::message_id).collect();
        self.set.open_requests.load(opened.into_iter().map(|request| (request.request_key, request)));

        let mut conversations = [conversations.clone(), self.tx.conversations_keyed(unique_keys).await?].concat();
        conversations.extend(first_messages.iter().map(|id| id.conversation_id));
        self.load_conversations(&conversations).await?;
        self.load_uncounted(read_positions).await?;
        self.load_inboxes(inboxes).await?;

        let states =
            |ids: &[ConversationId]| Vec::from_iter(ids.iter().filter_map(|id| self.set.conversations.0.get(id)));
        let parties = states(&conversations).into_iter().flat_map(ConversationState::parties);
        // So that a stranger cannot have a large group's accounts loaded under the lock.
        let readable =
            states(members_of).into_iter().filter(|state| callers.iter().any(|caller| state.access(caller).is_ok()));
        let named = callers.iter().filter_map(Caller::user_id).chain(users);
        let people = named.chain(parties).chain(readable.flat_map(ConversationState::readers));
        self.load_users(self.set.people.missing(people)).await?;

        self.set.referenced.load_messages(self.tx.messages(&[messages.as_slice(), &first_messages].concat()).await?);
        self.load_earlier_messages(request_keys, open_inquiry_retries).await?;
        self.load_uploads(self.set.referenced.uploads.missing(uploads)).await?;
        self.set.referenced.load_stickers(self.tx.catalogue(Stickers::Only(stickers), &conversations).await?);
        Ok(())
    }

    async fn load_conversations(&mut self, ids: &[ConversationId]) -> Result<()> {
        for ids in self.set.conversations.0.missing(ids).chunks(CONVERSATIONS_PER_LOAD) {
            let states = self.tx.conversation_states(ids).await?;
            self.set.inboxes.load(states.values().flat_map(|state| state.inboxes.clone()));
            self.set.conversations.0.load(states);
        }
        Ok(())
    }

    /// Only a position short of the end, in a conversation that has such messages, needs them.
    async fn load_uncounted(&mut self, positions: &[(ConversationId, i32)]) -> Result<()> {
        let mut lowest: HashMap<ConversationId, i32> = HashMap::new();
        for &(id, sequence) in positions {
            let conversation = self.set.conversations.0.get(&id).map(|state| &state.conversation);
            if conversation
                .is_some_and(|conversation| conversation.has_uncounted() && sequence < conversation.last_sequence)
            {
                lowest.entry(id).and_modify(|low| *low = sequence.min(*low)).or_insert(sequence);
            }
        }
        let positions = Vec::from_iter(lowest);
        for ((id, _), uncounted) in positions.iter().zip(self.tx.uncounted_after(&positions).await?) {
            self.set.conversations.get_mut(*id)?.uncounted = uncounted;
        }
        Ok(())
    }

    async fn load_inboxes(&mut self, ids: &[InboxId]) -> Result<()> {
        let missing = self.set.inboxes.0.missing(ids);
        if !missing.is_empty() {
            self.set.inboxes.load(self.tx.staffed_inboxes(&missing).await?.0.values().cloned());
        }
        Ok(())
    }

    async fn load_users(&mut self, ids: Vec<UserId>) -> Result<()> {
        let users = self.tx.users(&ids).await?;
        let blocks = self.tx.blocks_on(&users.iter().map(|user| user.id.clone()).collect::<Vec<_>>()).await?;
        self.set.people.load(ids, users, blocks);
        Ok(())
    }

    async fn load_earlier_messages(
        &mut self,
        request_keys: &[Digest],
        open_inquiry_retries: &[OpenInquiryKeys],
    ) -> Result<()> {
        // `openInquiry` may repeat a `send` to the inquiry that its key leads to.
        let as_send = |keys: &OpenInquiryKeys| {
            let inquiry = self.set.conversations.keyed(keys.unique_key?)?;
            Some(message::request_key(inquiry.conversation.id, &keys.requester, &keys.client_message_id))
        };
        let request_keys: Vec<Digest> =
            open_inquiry_retries.iter().filter_map(as_send).chain(request_keys.iter().copied()).collect();
        let earlier = self.tx.messages_requested(&request_keys).await?;
        self.set.earlier_messages.extend(earlier.into_iter().map(|message| (message.request_key, message)));
        Ok(())
    }

    pub(super) async fn load_uploads(&mut self, keys: Vec<FileKey>) -> Result<()> {
        self.set.referenced.load_uploads(self.tx.uploads(&keys).await?);
        Ok(())
    }
}
