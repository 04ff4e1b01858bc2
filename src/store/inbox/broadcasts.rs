//! Broadcasts, those whom they have yet to reach, and those who have opted out.

use std::collections::{BTreeSet, HashSet};

use dengon_entity::{account, broadcast, broadcast_opt_out, broadcast_recipient, inbox_block, inquiry};
use sea_orm::sea_query::{Expr, ExprTrait, Func, Query};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{BroadcastId, ConversationId, InboxId, UserId};
use crate::domain::inbox::broadcast::Broadcast;
use crate::domain::outcome::Switch;
use crate::domain::page::PageRequest;
use crate::store::database::db::Db;
use crate::store::database::failure::log_as_internal;
use crate::store::database::tx::Tx;
use crate::store::record::record;
use crate::store::select::{col, literal};
use crate::store::values::Stored;

struct OptOut {
    inbox_id: InboxId,
    user_id: UserId,
}

record!(OptOut in broadcast_opt_out { inbox_id, user_id });
record!(Broadcast in broadcast {
    id, inbox_id, request_key, fingerprint, client_id, acting_as, sender, sender_id, body, extras, sticker_id, metadata,
    recipient_count, delivered_count, created_at, finished_at,
});

/// The user has opted out, or the inbox has blocked them.
fn is_left_out(inbox: &InboxId, user: Expr) -> Expr {
    let opt_out =
        broadcast_opt_out::Column::InboxId.eq(inbox).and(col(broadcast_opt_out::Column::UserId).eq(user.clone()));
    let block = inbox_block::Column::InboxId.eq(inbox).and(col(inbox_block::Column::UserId).eq(user));
    Expr::exists(broadcast_opt_out::Entity::find().select_only().expr(literal(1)).filter(opt_out).into_query())
        .or(Expr::exists(inbox_block::Entity::find().select_only().expr(literal(1)).filter(block).into_query()))
}

impl Db {
    pub async fn broadcast_requested(&self, request_key: Digest) -> Result<Option<Broadcast>> {
        self.record(broadcast::Entity::find().filter(broadcast::Column::RequestKey.eq(&request_key))).await
    }

    pub async fn broadcasts(&self, inbox: &InboxId, page: &PageRequest<BroadcastId>) -> Result<Vec<Broadcast>> {
        let newest = broadcast::Entity::find()
            .filter(broadcast::Column::InboxId.eq(inbox))
            .apply_if(page.after, |all, after| all.filter(broadcast::Column::Id.lt(&after)))
            .order_by_desc(broadcast::Column::Id);
        self.records(newest.limit(page.limit())).await
    }

    pub async fn broadcasts_by(&self, sender: &UserId) -> Result<Vec<Broadcast>> {
        self.records(broadcast::Entity::find().filter(broadcast::Column::SenderId.eq(sender))).await
    }

    pub async fn oldest_unfinished_broadcast(&self) -> Result<Option<Broadcast>> {
        let unfinished = broadcast::Entity::find().filter(broadcast::Column::FinishedAt.is_null());
        self.record(unfinished.order_by_asc(broadcast::Column::Id)).await
    }

    /// Those of the pairs that have opted out, and perhaps other pairs of the same inboxes and users.
    pub async fn opt_outs(&self, pairs: &[(InboxId, UserId)]) -> Result<HashSet<(InboxId, UserId)>> {
        let theirs = broadcast_opt_out::Entity::find()
            .filter(self.among(broadcast_opt_out::Column::InboxId, pairs.iter().map(|(inbox, _)| inbox)))
            .filter(self.among(broadcast_opt_out::Column::UserId, pairs.iter().map(|(_, user)| user)));
        Ok(self.records::<OptOut>(theirs).await?.into_iter().map(|row| (row.inbox_id, row.user_id)).collect())
    }
}

impl Tx {
    pub async fn save_broadcasts(&self, broadcasts: Vec<&Broadcast>) -> Result<()> {
        self.upsert(broadcasts).await
    }

    /// Lists the inbox's active requesters who are not left out, or `only` these of them. Returns how many.
    pub async fn list_recipients(&self, broadcast: &Broadcast, only: Option<&BTreeSet<UserId>>) -> Result<i32> {
        let requester = || col(inquiry::Column::RequesterId);
        let mut select = Query::select();
        select
            .distinct()
            .exprs([Expr::val(&broadcast.id), requester()])
            .from(inquiry::Entity)
            .inner_join(account::Entity, col(account::Column::Id).eq(requester()).and(col(account::Column::Active)))
            .and_where(inquiry::Column::InboxId.eq(&broadcast.inbox_id))
            .and_where_option(only.map(|only| self.among(inquiry::Column::RequesterId, only)))
            .and_where(is_left_out(&broadcast.inbox_id, requester()).not());
        let mut insert = Query::insert();
        insert
            .into_table(broadcast_recipient::Entity)
            .columns([broadcast_recipient::Column::BroadcastId, broadcast_recipient::Column::UserId]);
        Ok(self.execute(insert.select_from(select).map_err(log_as_internal)?).await?.rows_affected() as i32)
    }

    /// The next on the list, each with their newest inquiry, or `None` if they have opted out or been blocked since.
    pub async fn next_recipients(
        &self,
        broadcast: &Broadcast,
        limit: u64,
    ) -> Result<Vec<(UserId, Option<ConversationId>)>> {
        let user = broadcast_recipient::Column::UserId;
        let newest_inquiry = inquiry::Entity::find()
            .select_only()
            .expr(Func::max(col(inquiry::Column::ConversationId)))
            .filter(inquiry::Column::InboxId.eq(&broadcast.inbox_id))
            .filter(col(inquiry::Column::RequesterId).eq(col(user)));
        let next = broadcast_recipient::Entity::find()
            .select_only()
            .column(user)
            .expr(newest_inquiry.into_query())
            .expr(is_left_out(&broadcast.inbox_id, col(user)))
            .filter(broadcast_recipient::Column::BroadcastId.eq(&broadcast.id))
            .order_by_asc(user);
        let rows: Vec<(UserId, Option<ConversationId>, bool)> = next.limit(limit).into_tuple().all(&self.db).await?;
        Ok(rows.into_iter().map(|(user, inquiry, left_out)| (user, inquiry.filter(|_| !left_out))).collect())
    }

    pub async fn cross_off_recipients(&self, broadcast: &Broadcast, through: &UserId) -> Result<()> {
        let listed = broadcast_recipient::Column::BroadcastId.eq(&broadcast.id);
        self.delete(broadcast_recipient::Entity, listed.and(broadcast_recipient::Column::UserId.lte(through))).await
    }

    pub async fn add_opt_outs(&self, pairs: Vec<(InboxId, UserId)>) -> Result<()> {
        self.insert_if_missing(&Vec::from_iter(
            pairs.into_iter().map(|(inbox_id, user_id)| OptOut { inbox_id, user_id }),
        ))
        .await
    }

    pub async fn set_opt_out(&self, inbox: &InboxId, user: &UserId, opted_out: Switch) -> Result<()> {
        if opted_out == Switch::On {
            return self.add_opt_outs(vec![(inbox.clone(), user.clone())]).await;
        }
        broadcast_opt_out::Entity::delete_by_id((inbox.to_sql(), user.to_sql())).exec(&self.db).await?;
        Ok(())
    }
}
