//! Locking and loading what a scope names, with no statement for a table that it names nothing in.

use std::collections::{BTreeSet, HashMap};

use super::writer::Write;
use crate::clock;
use crate::domain::conversation::Conversation;
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, MessageId, UserId};
use crate::domain::inbox::inquiry::OpenInquiryRequest;
use crate::domain::message;
use crate::domain::people::identity::Caller;
use crate::domain::write::locks::{Lock, Mode};
use crate::domain::write::scope::{OpenInquiryKeys, Scope};
use crate::store::{Named, Stickers};

const CONVERSATIONS_PER_LOAD: usize = 1_000;

impl Write {
    /// Adds to the working set. A write calls it again when a statement of its own has shown what else it needs. Unless
    /// it is a barrier, that can only be users, or things that come later in the order of `Lock`.
    pub async fn load(&mut self, scope: &Scope) -> Result<()> {
        // Every field is named, so that a new one does not compile until it is loaded.
        let Scope {
            callers,
            is_barrier: _,
            users,
            changed_users,
            claimed_keys: _,
            changed_inboxes: _,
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
        } = scope;
        let (keyed, opened) = self.look_up_keys(scope, unique_keys, open_inquiry_retries).await?;
        let first_messages: Vec<MessageId> = opened.iter().map(OpenInquiryRequest::message_id).collect();
        self.set.open_requests.load(opened.into_iter().map(|request| (request.request_key, request)));
        let found = keyed.iter().map(|found| found.id).chain(first_messages.iter().map(|id| id.conversation_id));
        let conversations: Vec<ConversationId> = conversations.iter().copied().chain(found).collect();

        let named =
            conversations.iter().copied().map(Lock::Conversation).chain(uploads.iter().cloned().map(Lock::Upload));
        self.tx.lock(scope.first_locks().chain(named.map(|lock| (lock, Mode::Exclusive))).collect::<Vec<_>>()).await?;
        // Only now, so that its time follows that of whatever it has waited for.
        self.set.effects.now = self.set.effects.now.max(clock::now());
        self.set.people.now = self.set.effects.now;

        let new_states = self
            .load_named(Named {
                conversations: &self.set.conversations.0.missing(&conversations),
                messages: &[messages.as_slice(), &first_messages].concat(),
                request_keys: &[request_keys.as_slice(), &keys_as_sends(open_inquiry_retries, &keyed)].concat(),
                uploads: &self.set.referenced.uploads.missing(uploads),
            })
            .await?;
        let named = callers.iter().filter_map(Caller::user_id).chain(users).chain(changed_users);
        let exists = |unique_key: Digest| keyed.iter().any(|found| found.unique_key == Some(unique_key));
        let new_ids = creations.iter().filter(|unique_key| !unique_key.is_some_and(exists)).count();
        self.load_behind(new_states, inboxes, named.collect(), new_ids).await?;

        // So that a stranger cannot have a large group's accounts loaded while others wait.
        let states = members_of.iter().filter_map(|id| self.set.conversations.0.get(id));
        let readable = states.filter(|state| callers.iter().any(|caller| state.access(caller).is_ok()));
        let members = self.set.people.missing(readable.flat_map(ConversationState::readers).collect::<Vec<_>>());
        self.load_behind(HashMap::new(), &[], members.iter().collect(), 0).await?;
        self.load_uncounted(read_positions).await?;
        self.set.referenced.load_stickers(self.tx.catalogue(Stickers::Only(stickers), &conversations).await?);
        Ok(())
    }

    async fn look_up_keys(
        &mut self,
        scope: &Scope,
        unique_keys: &[Digest],
        retries: &[OpenInquiryKeys],
    ) -> Result<(Vec<Conversation>, Vec<OpenInquiryRequest>)> {
        if unique_keys.is_empty() && retries.is_empty() {
            return Ok(Default::default());
        }
        self.tx.lock(scope.first_locks().collect::<Vec<_>>()).await?;
        self.tx.rows_keyed(unique_keys, &Vec::from_iter(retries.iter().map(|keys| keys.request_key))).await
    }

    /// Returns the conversations, which cannot join the working set until they have their inboxes.
    async fn load_named(&mut self, named: Named<'_>) -> Result<HashMap<ConversationId, ConversationState>> {
        let mut chunks = named.conversations.chunks(CONVERSATIONS_PER_LOAD);
        let mut rows = self.tx.rows_named(Named { conversations: chunks.next().unwrap_or_default(), ..named }).await?;
        for conversations in chunks {
            let more = self.tx.rows_named(Named { conversations, ..Named::default() }).await?;
            rows.conversations.extend(more.conversations);
        }
        self.set.referenced.load_messages(rows.messages);
        self.set.referenced.load_uploads(rows.uploads);
        self.set.earlier_messages.extend(rows.earlier_messages.into_iter().map(|found| (found.request_key, found)));
        Ok(rows.conversations)
    }

    /// Loads these inboxes and users, and those of `states`, which it then adds. Meanwhile it reserves `new_ids` ids.
    async fn load_behind(
        &mut self,
        mut states: HashMap<ConversationId, ConversationState>,
        inboxes: &[InboxId],
        users: Vec<&UserId>,
        new_ids: usize,
    ) -> Result<()> {
        let Self { set, tx, .. } = self;
        // A write that names an inbox may open an inquiry there, for any of its users.
        let newcomers = users.iter().copied().filter(|_| !inboxes.is_empty());
        let requesters = states.values().filter_map(|state| Some(&state.inquiry.as_ref()?.requester_id));
        let requesters = Vec::from_iter(requesters.chain(newcomers).collect::<BTreeSet<_>>().into_iter().cloned());
        let addressed = states.values().filter_map(|state| Some(&state.inquiry.as_ref()?.inbox_id));
        let inboxes = set.inboxes.0.missing(addressed.chain(inboxes));
        let users = set.people.missing(states.values().flat_map(ConversationState::parties).chain(users));
        let (rows, ids) =
            tokio::join!(tx.rows_behind(&inboxes, &users, &requesters), tx.reserve_ids(new_ids, set.effects.now()));
        let (rows, ids) = (rows?, ids?);
        if !ids.is_empty() {
            set.new_ids = ids;
        }
        set.people.load(users, rows.users, rows.blocks);
        set.people.load_inbox_blocks(rows.inbox_blocks);
        set.inboxes.load(rows.inboxes.0.values().cloned());
        for state in states.values_mut() {
            state.inboxes =
                state.inquiry.iter().flat_map(|inquiry| set.inboxes.with_supervisor(&inquiry.inbox_id)).collect();
        }
        set.conversations.0.load(states);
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
}

/// `openInquiry` may repeat a `send` to the inquiry that its key leads to.
fn keys_as_sends(retries: &[OpenInquiryKeys], keyed: &[Conversation]) -> Vec<Digest> {
    let as_send = |keys: &OpenInquiryKeys| {
        let inquiry = keyed.iter().find(|found| found.unique_key == keys.unique_key)?;
        Some(message::request_key(inquiry.id, &keys.requester, &keys.client_message_id))
    };
    retries.iter().filter_map(as_send).collect()
}
