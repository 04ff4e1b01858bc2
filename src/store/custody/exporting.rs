//! Reading everything for an export, a page at a time.

use std::collections::BTreeMap;

use dengon_entity::{block, broadcast_opt_out, conversation, device, inbox_block, inquiry, log_entry, participant};
use sea_orm::sea_query::{Expr, ExprTrait, Order, Query};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use super::finding::{Participants, conversations_with};
use crate::domain::conversation::state::ConversationState;
use crate::domain::conversation::{Conversation, Participant};
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::inbox::log::LogEntry;
use crate::domain::notify::device::PushProvider;
use crate::domain::time::Timestamp;
use crate::store::database::db::Db;
use crate::store::select::col;

/// The tables that are pairs of ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairs {
    /// The blocker, and the blocked.
    Blocks,
    /// An inbox and a user, as is the next.
    InboxBlocks,
    OptOuts,
}

impl Db {
    /// With a `user`, those that are their own doing.
    pub async fn pairs_after(
        &self,
        table: Pairs,
        user: Option<&UserId>,
        after: Option<&(String, String)>,
        limit: u64,
    ) -> Result<Vec<(String, String)>> {
        let mut select = Query::select();
        let (columns, is_own) = match table {
            Pairs::Blocks => {
                select.from(block::Entity);
                (
                    [block::Column::BlockerId, block::Column::BlockedId].map(col),
                    user.map(|user| block::Column::BlockerId.eq(user)),
                )
            }
            Pairs::InboxBlocks => {
                select.from(inbox_block::Entity);
                ([inbox_block::Column::InboxId, inbox_block::Column::UserId].map(col), user.map(|_| Expr::val(false)))
            }
            Pairs::OptOuts => {
                use broadcast_opt_out::Column::{InboxId, UserId};
                select.from(broadcast_opt_out::Entity);
                ([InboxId, UserId].map(col), user.map(|user| UserId.eq(user)))
            }
        };
        let later = after.map(|(one, other)| Expr::tuple(columns.clone()).gt(Expr::tuple([one.into(), other.into()])));
        select.exprs(columns.clone()).and_where_option(is_own).and_where_option(later).limit(limit);
        for column in columns {
            select.order_by_expr(column, Order::Asc);
        }
        self.tuples(&select).await
    }

    pub async fn device_providers(&self, user: &UserId) -> Result<Vec<(PushProvider, Timestamp)>> {
        use device::Column::{Provider, RegisteredAt, UserId};
        Ok(device::Entity::find()
            .filter(UserId.eq(user))
            .select_only()
            .columns([Provider, RegisteredAt])
            .into_tuple()
            .all(self)
            .await?)
    }

    /// How many messages there are, without going through them.
    pub async fn message_count(&self) -> Result<u64> {
        let held = col(conversation::Column::LastSequence).sub(col(conversation::Column::FirstSequence)).add(1);
        let total: Option<Option<i64>> =
            conversation::Entity::find().select_only().expr(held.sum()).into_tuple().one(self).await?;
        Ok(total.flatten().unwrap_or(0) as u64)
    }

    /// In order of id, and without their inboxes. With a `user`, those in which they have or had any part.
    pub async fn conversations_after(
        &self,
        user: Option<&UserId>,
        after: ConversationId,
        limit: u64,
    ) -> Result<Vec<ConversationState>> {
        let later =
            conversation::Entity::find().filter(conversation::Column::Id.gt(&after)).apply_if(user, |all, user| {
                all.filter(conversation::Column::Id.in_subquery(conversations_with(user, Participants::All)))
            });
        let later =
            later.order_by_asc(conversation::Column::Id).limit(limit).select_only().column(conversation::Column::Id);
        let ids: Vec<ConversationId> = later.into_tuple().all(self).await?;
        let mut states = self.conversations_alone(&ids).await?;
        let present =
            self.among(participant::Column::ConversationId, &ids).and(col(participant::Column::Departed).not());
        for participant in self.frequent_records::<Participant>(present).await? {
            states.entry(participant.conversation_id).and_modify(|state| state.participants.put(participant));
        }
        Ok(states.into_values().collect())
    }

    /// With neither participants nor inboxes.
    pub async fn conversations_alone(
        &self,
        ids: &[ConversationId],
    ) -> Result<BTreeMap<ConversationId, ConversationState>> {
        let found = self.frequent_records::<Conversation>(self.among(conversation::Column::Id, ids)).await?;
        let mut states: BTreeMap<_, _> =
            found.into_iter().map(|found| (found.id, ConversationState::new(found))).collect();
        for inquiry in self.frequent_records::<Inquiry>(self.among(inquiry::Column::ConversationId, ids)).await? {
            states.entry(inquiry.conversation_id).and_modify(|state| state.inquiry = Some(inquiry));
        }
        Ok(states)
    }

    /// The entries of the logs from one conversation to another, after one of them.
    pub async fn log_entries_after(
        &self,
        after: (ConversationId, i32),
        through: ConversationId,
        limit: u64,
    ) -> Result<Vec<LogEntry>> {
        use log_entry::Column::{ConversationId, Position};
        let later =
            Expr::tuple([col(ConversationId), col(Position)]).gt(Expr::tuple([Expr::val(&after.0), after.1.into()]));
        let entries = log_entry::Entity::find().filter(later.and(ConversationId.lte(&through)));
        self.records(entries.order_by_asc(ConversationId).order_by_asc(Position).limit(limit)).await
    }
}
