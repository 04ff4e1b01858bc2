//! Conversations and their participants, saved with one statement per table.
//!
//! Most writes change only the few columns that a send or a read moves on, and then only those are sent.

use dengon_entity::conversation::Column;
use dengon_entity::{conversation, participant};
use sea_orm::Iterable;
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};

use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Conversation, Participant};
use crate::domain::error::Result;
use crate::domain::notify::notification::Notification;
use crate::store::database::tx::Tx;
use crate::store::record::record;
use crate::store::select::col;
use crate::store::values::Stored;

record!(Conversation in conversation {
    id, kind, unique_key, key, title, avatar_url, metadata, peer_id, last_sequence, revision, deleted_count,
    broadcast_count, pin, created_at, last_activity_at, subject, managed, frozen,
    first_sequence, kept_since; creator = creator_id
});
record!(Participant in participant {
    conversation_id, user_id, role, departed, joined_at, listed_at, last_read_sequence, read_at, unread_count,
    has_sent, notification_level,
});

impl Tx {
    /// Saves what differs between each conversation as it was loaded (`None` for a new one) and as it is now.
    /// `notified` are the notifications that this write has saved.
    pub async fn save_conversations(
        &self,
        changes: &[(Option<&ConversationState>, &ConversationState)],
        notified: &[&Notification],
    ) -> Result<()> {
        let (mut conversations, mut inquiries, mut participants) = (Vec::new(), Vec::new(), Vec::new());
        let (mut have_read, mut have_left) = (Vec::new(), Vec::new());
        for &(before, after) in changes {
            // Every field is named, so that a new one does not compile until it is saved or passed over here.
            let ConversationState { conversation, inquiry, participants: all, inboxes: _, uncounted: _ } = after;
            let was = before.map(|before| &before.conversation);
            conversations.extend((was != Some(conversation)).then_some((was, conversation)));
            let was = before.and_then(|before| before.inquiry.as_ref());
            inquiries.extend(inquiry.iter().filter(|now| was != Some(now)).map(|now| (was, now)));
            for now in all.values() {
                let was = before.and_then(|before| before.participants.get(&now.user_id));
                if was == Some(now) {
                    continue;
                }
                participants.push((was, now));
                if now.departed {
                    have_left.extend(was.map(|_| now));
                } else if now.read_at != was.and_then(|was| was.read_at) {
                    have_read.push(now);
                }
            }
        }
        self.save_conversation_rows(&conversations).await?;
        self.save_inquiries(&inquiries).await?;
        self.save_participants(&participants).await?;
        self.mark_notifications_reached(&have_read, notified).await?;
        self.forget_notifications_of(&have_left).await
    }

    async fn save_conversation_rows(&self, changes: &[(Option<&Conversation>, &Conversation)]) -> Result<()> {
        use Column::{
            CreatedAt, CreatorId, KeptSince, Key, Kind, LastActivityAt, LastSequence, PeerId, Revision, UniqueKey,
        };
        let advanced = |&(was, now): &(Option<&Conversation>, &Conversation)| {
            let Conversation { id, last_sequence, revision, last_activity_at, .. } = *now;
            let is_all = *now == Conversation { last_sequence, revision, last_activity_at, ..was?.clone() };
            is_all.then(|| [id.value(), last_sequence.value(), revision.value(), last_activity_at.value()])
        };
        if let Some(rows) = changes.iter().map(advanced).collect() {
            let columns = [LastSequence, Revision, LastActivityAt];
            return self.update_columns::<conversation::Entity, _>(&columns, rows).await;
        }
        // These are indexed. The first four never change.
        let unchanged = [Kind, CreatorId, PeerId, CreatedAt, UniqueKey, Key, KeptSince];
        let all_stay =
            changes.iter().all(|(was, now)| was.is_none_or(|was| seldom_changed(was) == seldom_changed(now)));
        let rows = changes.iter().map(|(_, now)| *now).collect();
        self.upsert_except(rows, if all_stay { &unchanged } else { &unchanged[..4] }).await
    }

    async fn save_participants(&self, changes: &[(Option<&Participant>, &Participant)]) -> Result<()> {
        use participant::Column::{ConversationId, HasSent, LastReadSequence, ListedAt, ReadAt, UnreadCount, UserId};
        let advanced = |&(was, now): &(Option<&Participant>, &Participant)| {
            let Participant { conversation_id, listed_at, last_read_sequence, read_at, unread_count, .. } = *now;
            // The flag is never cleared: a row that would clear it is left to the upsert.
            let has_sent = now.has_sent || was?.has_sent;
            let is_all =
                *now == Participant { listed_at, last_read_sequence, read_at, unread_count, has_sent, ..was?.clone() };
            let (id, user, position) = (conversation_id.value(), now.user_id.value(), last_read_sequence.value());
            is_all.then(|| {
                [id, user, listed_at.value(), position, read_at.value(), unread_count.value(), has_sent.value()]
            })
        };
        if let Some(rows) = changes.iter().map(advanced).collect() {
            let columns = [ListedAt, LastReadSequence, ReadAt, UnreadCount, HasSent];
            return self.update_columns::<participant::Entity, _>(&columns, rows).await;
        }
        let overwritten =
            participant::Column::iter().filter(|column| !matches!(column, ConversationId | UserId | HasSent));
        let mut replace = OnConflict::columns([ConversationId, UserId]);
        // Someone who rejoins a group comes as a new row, since no write loads the old one, but has still written there.
        replace.update_columns(overwritten).value(HasSent, col(HasSent).or(Expr::col(("excluded", HasSent))));
        self.insert_or(changes.iter().map(|(_, now)| *now).collect(), Some(replace)).await
    }
}

fn seldom_changed(conversation: &Conversation) -> impl PartialEq {
    (conversation.unique_key, &conversation.key, conversation.kept_since)
}
