//! The rows that a write loads, in rounds: what its keys lead to, what it names, and the people and inboxes behind that.
//! Each round is one statement.

use std::collections::HashMap;
use std::sync::Arc;

use dengon_entity::{account, block, conversation, head, inbox_block, inquiry, message, opening, participant, upload};
use sea_orm::ColumnTrait;
use sea_orm::sea_query::ExprTrait;

use super::database::tx::Tx;
use super::inbox::inboxes::StaffRows;
use super::message::messages::by_id;
use super::people::users::Block;
use super::safety::inbox_blocks::InboxBlock;
use super::select::{KEYS_PER_STATEMENT, col};
use super::together::Together;
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Conversation, Participant};
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, FileKey, InboxId, MessageId, UserId};
use crate::domain::inbox::StaffedInboxes;
use crate::domain::inbox::inquiry::{Inquiry, OpenInquiryRequest};
use crate::domain::message::Message;
use crate::domain::message::attachment::Upload;
use crate::domain::people::user::User;

#[derive(Default)]
pub struct Named<'a> {
    pub conversations: &'a [ConversationId],
    pub messages: &'a [MessageId],
    pub request_keys: &'a [Digest],
    pub uploads: &'a [FileKey],
}

pub struct NamedRows {
    /// As yet without their inboxes.
    pub conversations: HashMap<ConversationId, ConversationState>,
    pub messages: Vec<Arc<Message>>,
    /// By the request keys.
    pub earlier_messages: Vec<Arc<Message>>,
    pub uploads: Vec<Upload>,
}

pub struct RowsBehind {
    pub inboxes: StaffedInboxes,
    pub users: Vec<User>,
    /// Pairs of blocker and blocked.
    pub blocks: Vec<(UserId, UserId)>,
    pub inbox_blocks: Vec<(InboxId, UserId)>,
}

impl Tx {
    /// The conversations with these unique keys, and the `openInquiry` requests with these request keys. It runs before
    /// the conversations are locked, so only their ids and keys can be relied on.
    pub async fn rows_keyed(
        &self,
        unique_keys: &[Digest],
        request_keys: &[Digest],
    ) -> Result<(Vec<Conversation>, Vec<OpenInquiryRequest>)> {
        let (mut conversations, mut requests) = Default::default();
        let mut reads = Together::default();
        reads.matching(&mut conversations, self.if_among(conversation::Column::UniqueKey, unique_keys));
        reads.matching(&mut requests, self.if_among(opening::Column::RequestKey, request_keys));
        reads.run(self).await.map(|()| (conversations, requests))
    }

    pub async fn rows_named(&mut self, named: Named<'_>) -> Result<NamedRows> {
        let (mut conversations, mut participants, mut inquiries): (Vec<Conversation>, Vec<Participant>, Vec<Inquiry>) =
            Default::default();
        let (mut messages, mut earlier, mut uploads, mut heads) = Default::default();

        let mut reads = Together::default();
        reads.matching(&mut conversations, self.if_among(conversation::Column::Id, named.conversations));
        let theirs = self.if_among(participant::Column::ConversationId, named.conversations);
        reads.matching(&mut participants, theirs.map(|theirs| theirs.and(col(participant::Column::Departed).not())));
        reads.matching(&mut inquiries, self.if_among(inquiry::Column::ConversationId, named.conversations));
        reads.matching(&mut earlier, self.if_among(message::Column::RequestKey, named.request_keys));
        reads.matching(&mut uploads, self.if_among(upload::Column::Key, named.uploads));
        reads.matching(&mut heads, self.head.is_none().then(|| head::Column::Id.eq(1)));
        if !named.messages.is_empty() {
            reads.selected(&mut messages, by_id(named.messages));
        }
        reads.run(self).await?;

        self.head = self.head.or(heads.pop());

        let mut states: HashMap<_, _> =
            conversations.into_iter().map(|found| (found.id, ConversationState::new(found))).collect();
        for participant in participants {
            states.entry(participant.conversation_id).and_modify(|state| state.participants.put(participant));
        }
        for inquiry in inquiries {
            states.entry(inquiry.conversation_id).and_modify(|state| state.inquiry = Some(inquiry));
        }
        let shared = |messages: Vec<Message>| messages.into_iter().map(Arc::new).collect();
        Ok(NamedRows { conversations: states, messages: shared(messages), earlier_messages: shared(earlier), uploads })
    }

    /// These inboxes with their supervisors and staff, these users with the blocks on them, and the inboxes' blocks on
    /// these requesters.
    pub async fn rows_behind(&self, inboxes: &[InboxId], ids: &[UserId], requesters: &[UserId]) -> Result<RowsBehind> {
        let (mut staff, mut users, mut blocks): (StaffRows, Vec<User>, Vec<Block>) = Default::default();
        let (first, rest) = ids.split_at(ids.len().min(KEYS_PER_STATEMENT));
        let (first_requesters, other_requesters) = requesters.split_at(requesters.len().min(KEYS_PER_STATEMENT));
        let mut inbox_blocks: Vec<InboxBlock> = Vec::new();
        let mut reads = Together::default();
        staff.read(self, inboxes, &mut reads);
        reads.matching(&mut users, self.if_among(account::Column::Id, first));
        reads.matching(&mut blocks, self.if_among(block::Column::BlockedId, first));
        reads.matching(&mut inbox_blocks, self.if_among(inbox_block::Column::UserId, first_requesters));
        reads.run(self).await?;
        users.extend(self.users(rest).await?);
        let blocks = blocks.into_iter().map(Block::pair).chain(self.blocks_on(rest).await?).collect();
        let inbox_blocks = inbox_blocks
            .into_iter()
            .map(InboxBlock::pair)
            .chain(self.inbox_blocks_on(other_requesters).await?)
            .collect();
        Ok(RowsBehind { inboxes: staff.into_inboxes(), users, blocks, inbox_blocks })
    }
}
