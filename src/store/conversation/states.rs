//! Conversations and their participants: loaded in bulk for a write, and saved with one statement per table.

use std::collections::HashMap;

use dengon_entity::{conversation, inquiry, participant};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{EntityTrait, QueryFilter, QuerySelect};

use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Conversation, ConversationKind, Participant};
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId};
use crate::domain::inbox::inquiry::Inquiry;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::record;
use crate::store::select::col;

record!(Conversation in conversation {
    id, kind, unique_key, key, title, avatar_url, metadata, peer_id, last_sequence, revision, deleted_count,
    broadcast_count, pin, created_at, last_activity_at; creator = creator_id
});
record!(Participant in participant {
    conversation_id, user_id, role, departed, joined_at, listed_at, last_read_sequence, read_at, unread_count,
    has_sent, notification_level,
});

impl Db {
    pub async fn conversations_keyed(&self, unique_keys: &[Digest]) -> Result<Vec<ConversationId>> {
        if unique_keys.is_empty() {
            return Ok(Vec::new());
        }
        let keyed = conversation::Entity::find().filter(self.among(conversation::Column::UniqueKey, unique_keys));
        Ok(keyed.select_only().column(conversation::Column::Id).into_tuple().all(self).await?)
    }

    pub async fn conversation_states(
        &self,
        ids: &[ConversationId],
    ) -> Result<HashMap<ConversationId, ConversationState>> {
        let conversations: Vec<Conversation> = self.frequent_records(self.among(conversation::Column::Id, ids)).await?;
        let mut states: HashMap<_, _> =
            conversations.into_iter().map(|found| (found.id, ConversationState::new(found))).collect();

        let present =
            self.among(participant::Column::ConversationId, ids).and(col(participant::Column::Departed).not());
        for participant in self.frequent_records::<Participant>(present).await? {
            if let Some(state) = states.get_mut(&participant.conversation_id) {
                state.participants.put(participant);
            }
        }

        if states.values().any(|state| state.conversation.kind == ConversationKind::Inquiry) {
            let inquiries: Vec<Inquiry> =
                self.records(inquiry::Entity::find().filter(self.among(inquiry::Column::ConversationId, ids))).await?;
            let inbox_ids: Vec<InboxId> = inquiries.iter().map(|inquiry| inquiry.inbox_id.clone()).collect();
            let inboxes = self.staffed_inboxes(&inbox_ids).await?;
            for inquiry in inquiries {
                if let Some(state) = states.get_mut(&inquiry.conversation_id) {
                    state.inboxes = inboxes.with_supervisor(&inquiry.inbox_id);
                    state.inquiry = Some(inquiry);
                }
            }
        }
        Ok(states)
    }
}

impl Tx {
    /// Saves what differs between each conversation as it was loaded (`None` for a new one) and as it is now.
    pub async fn save_conversations(&self, changes: &[(Option<&ConversationState>, &ConversationState)]) -> Result<()> {
        let (mut conversations, mut inquiries, mut participants) = (Vec::new(), Vec::new(), Vec::new());
        let (mut have_read, mut have_left, mut keys_changed) = (Vec::new(), Vec::new(), false);
        for &(before, after) in changes {
            // Every field is named, so that a new one does not compile until it is saved or passed over here.
            let ConversationState { conversation, inquiry, participants: all, inboxes: _, uncounted: _ } = after;
            let was = before.map(|before| &before.conversation);
            conversations.extend((was != Some(conversation)).then_some(conversation));
            keys_changed |=
                was.is_some_and(|was| (was.unique_key, &was.key) != (conversation.unique_key, &conversation.key));
            let was = before.and_then(|before| before.inquiry.as_ref());
            inquiries.extend(inquiry.iter().filter(|now| was != Some(now)).map(|now| (was, now)));
            for now in all.values() {
                let was = before.and_then(|before| before.participants.get(&now.user_id));
                if was == Some(now) {
                    continue;
                }
                participants.push(now);
                if now.departed {
                    have_left.push(now);
                } else if now.read_at != was.and_then(|was| was.read_at) {
                    have_read.push(now);
                }
            }
        }
        // Every send rewrites this row, and these two columns have an index each.
        let unchanged: &[_] =
            if keys_changed { &[] } else { &[conversation::Column::UniqueKey, conversation::Column::Key] };
        self.upsert_except(conversations, unchanged).await?;
        self.save_inquiries(&inquiries).await?;
        self.upsert(participants).await?;
        self.mark_notifications_reached(&have_read).await?;
        self.forget_notifications_of(&have_left).await
    }
}
