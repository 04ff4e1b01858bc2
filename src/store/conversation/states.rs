//! Conversations and their participants: loaded in bulk for a write, and saved with one statement per table.

use std::collections::HashMap;

use dengon_entity::{account, conversation, inquiry, participant};
use sea_orm::sea_query::{Expr, ExprTrait, Order, Query};

use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Conversation, ConversationKind, MemberRole, Participant};
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::page::PageRequest;
use crate::store::database::db::{Db, Tx};
use crate::store::record::{Record, Stored};
use crate::store::select::{col, is, literal};

impl Db {
    pub async fn conversation_with(&self, unique_key: Digest) -> Result<Option<ConversationId>> {
        let select = Query::select()
            .expr(col(conversation::Column::Id))
            .from(conversation::Entity)
            .and_where(is(conversation::Column::UniqueKey, &unique_key))
            .take();
        Ok(self.rows(&select, |cells| cells.next()).await?.pop())
    }

    pub async fn states(&self, ids: &[ConversationId]) -> Result<HashMap<ConversationId, ConversationState>> {
        let select = Conversation::select().and_where(self.among(col(conversation::Column::Id), ids)).take();
        let conversations: Vec<Conversation> = self.records(&select).await?;
        let mut states: HashMap<_, _> =
            conversations.into_iter().map(|found| (found.id, ConversationState::new(found))).collect();

        let present = col(participant::Column::Departed).not();
        let select = Participant::select()
            .and_where(self.among(col(participant::Column::ConversationId), ids).and(present))
            .take();
        for participant in self.records::<Participant>(&select).await? {
            if let Some(state) = states.get_mut(&participant.conversation_id) {
                state.participants.insert(participant.user_id.clone(), participant);
            }
        }

        if states.values().any(|state| state.conversation.kind == ConversationKind::Inquiry) {
            let select = Inquiry::select().and_where(self.among(col(inquiry::Column::ConversationId), ids)).take();
            let inquiries: Vec<Inquiry> = self.records(&select).await?;
            let inboxes: Vec<InboxId> = inquiries.iter().map(|inquiry| inquiry.inbox_id.clone()).collect();
            let inboxes = self.staffed_inboxes(&inboxes).await?;
            for inquiry in inquiries {
                if let Some(state) = states.get_mut(&inquiry.conversation_id) {
                    state.inboxes = inboxes.with_supervisor(&inquiry.inbox_id);
                    state.inquiry = Some(inquiry);
                }
            }
        }
        Ok(states)
    }

    /// The groups, made by users, that have any of these as a member and have no active owner.
    pub async fn ownerless_groups_of(&self, users: &[UserId]) -> Result<Vec<ConversationId>> {
        use participant::Column::{ConversationId, ListedAt, Role, UserId};
        if users.is_empty() {
            return Ok(Vec::new());
        }
        let active_owners = Query::select()
            .expr(literal(1))
            .from_as(participant::Entity, "owner")
            .inner_join(account::Entity, col(account::Column::Id).equals(("owner", UserId)))
            .and_where(Expr::col(("owner", ConversationId)).eq(col(conversation::Column::Id)))
            .and_where(Expr::col(("owner", Role)).eq(MemberRole::Owner.value()).and(col(account::Column::Active)))
            .take();
        let select = Query::select()
            .expr(col(ConversationId))
            .from(participant::Entity)
            .inner_join(conversation::Entity, col(conversation::Column::Id).eq(col(ConversationId)))
            .and_where(self.among(col(UserId), users).and(col(ListedAt).is_not_null()))
            .and_where(is(conversation::Column::Kind, &ConversationKind::Group))
            .and_where(col(conversation::Column::CreatorId).is_not_null().and(Expr::exists(active_owners).not()))
            .take();
        self.rows(&select, |cells| cells.next()).await
    }

    /// For each request, a page of a conversation's members by id.
    pub async fn members(&self, pages: &[(ConversationId, &PageRequest<UserId>)]) -> Result<Vec<Vec<Participant>>> {
        let user = || col(participant::Column::UserId);
        let query = |(id, page): &(ConversationId, &PageRequest<UserId>)| {
            Participant::select()
                .and_where(is(participant::Column::ConversationId, id))
                .and_where(col(participant::Column::Role).is_not_null())
                .and_where_option(page.after.as_ref().map(|after| user().gt(after.value())))
                .order_by_expr(user(), Order::Asc)
                .limit(page.limit())
                .take()
        };
        let mut pages = self.each(pages.iter().map(query).collect(), Participant::read).await?;
        pages.iter_mut().for_each(|members| members.sort_by(|a, b| a.user_id.cmp(&b.user_id)));
        Ok(pages)
    }

    /// For each conversation, those who have a receipt: the furthest few, or all of them.
    pub async fn readers(&self, wanted: &[(ConversationId, Option<usize>)]) -> Result<Vec<Vec<Participant>>> {
        let query = |(id, furthest): &(ConversationId, Option<usize>)| {
            let mut select = Participant::select();
            select.and_where(is(participant::Column::ConversationId, id));
            select.and_where(col(participant::Column::ReadAt).is_not_null());
            if let Some(furthest) = furthest {
                select.order_by_expr(col(participant::Column::LastReadSequence), Order::Desc);
                select.order_by_expr(col(participant::Column::ReadAt), Order::Asc).limit(*furthest as u64);
            }
            select
        };
        self.each(wanted.iter().map(query).collect(), Participant::read).await
    }
}

impl Tx {
    /// Saves what differs between each room as it was loaded (`None` for a new one) and as it is now.
    pub async fn save_states(&mut self, states: &[(Option<&ConversationState>, &ConversationState)]) -> Result<()> {
        let (mut conversations, mut inquiries, mut participants) = (Vec::new(), Vec::new(), Vec::new());
        let (mut have_read, mut have_left) = (Vec::new(), Vec::new());
        for &(before, after) in states {
            if before.is_none_or(|before| before.conversation != after.conversation) {
                conversations.push(&after.conversation);
            }
            let was = before.and_then(|before| before.inquiry.as_ref());
            inquiries.extend(after.inquiry.iter().filter(|now| was != Some(now)).map(|now| (was, now)));
            for now in after.participants.values() {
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
        use conversation::Column::{
            AvatarUrl, BroadcastCount, DeletedCount, LastActivityAt, LastSequence, Metadata, Pin, Revision, Title,
        };
        let changeable =
            vec![Title, AvatarUrl, Metadata, LastSequence, Revision, DeletedCount, BroadcastCount, Pin, LastActivityAt];
        self.upsert_only(conversations, changeable).await?;
        self.save_inquiries(&inquiries).await?;
        self.upsert(participants).await?;
        self.mark_notifications_reached(&have_read).await?;
        self.forget_notifications_of(&have_left).await
    }
}
