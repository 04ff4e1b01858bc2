//! Broadcasts, those whom they have yet to reach, and those who have opted out.

use std::collections::{BTreeSet, HashSet};

use dengon_entity::{account, broadcast, broadcast_opt_out, broadcast_recipient, inquiry};
use sea_orm::sea_query::{Expr, ExprTrait, Func, OnConflict, Order, Query};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{BroadcastId, ConversationId, InboxId, UserId};
use crate::domain::inbox::broadcast::Broadcast;
use crate::domain::page::PageRequest;
use crate::store::database::db::{Db, Tx, corrupt};
use crate::store::record::{Record, Stored, record};
use crate::store::select::{col, is, literal};

struct OptOut {
    inbox_id: InboxId,
    user_id: UserId,
}

record!(OptOut in broadcast_opt_out { inbox_id, user_id });

fn has_opted_out(inbox: &InboxId, user: Expr) -> Expr {
    let row = is(broadcast_opt_out::Column::InboxId, inbox).and(col(broadcast_opt_out::Column::UserId).eq(user));
    Expr::exists(Query::select().expr(literal(1)).from(broadcast_opt_out::Entity).and_where(row).take())
}

impl Db {
    pub async fn broadcast_requested(&self, request_key: Digest) -> Result<Option<Broadcast>> {
        Ok(self.records(Broadcast::select().and_where(is(broadcast::Column::RequestKey, &request_key))).await?.pop())
    }

    pub async fn broadcasts(&self, inbox: &InboxId, page: &PageRequest<BroadcastId>) -> Result<Vec<Broadcast>> {
        let mut select = Broadcast::select();
        select.and_where(is(broadcast::Column::InboxId, inbox));
        select.and_where_option(page.after.map(|after| col(broadcast::Column::Id).lt(after.value())));
        self.records(select.order_by_expr(col(broadcast::Column::Id), Order::Desc).limit(page.limit())).await
    }

    pub async fn oldest_unfinished_broadcast(&self) -> Result<Option<Broadcast>> {
        let mut select = Broadcast::select();
        select
            .and_where(col(broadcast::Column::FinishedAt).is_null())
            .order_by_expr(col(broadcast::Column::Id), Order::Asc);
        Ok(self.records(select.limit(1)).await?.pop())
    }

    /// Those of the pairs that have opted out.
    pub async fn opt_outs(&self, pairs: &[(InboxId, UserId)]) -> Result<HashSet<(InboxId, UserId)>> {
        let mut select = OptOut::select();
        select.and_where(self.among(col(broadcast_opt_out::Column::InboxId), pairs.iter().map(|(inbox, _)| inbox)));
        select.and_where(self.among(col(broadcast_opt_out::Column::UserId), pairs.iter().map(|(_, user)| user)));
        Ok(self.records::<OptOut>(&select).await?.into_iter().map(|row| (row.inbox_id, row.user_id)).collect())
    }
}

impl Tx {
    pub async fn save_broadcasts(&mut self, broadcasts: Vec<&Broadcast>) -> Result<()> {
        self.upsert(broadcasts).await
    }

    /// Lists the inbox's active requesters who have not opted out, or `only` these of them. Returns how many.
    pub async fn list_recipients(&mut self, broadcast: &Broadcast, only: Option<&BTreeSet<UserId>>) -> Result<i32> {
        let requester = || col(inquiry::Column::RequesterId);
        let mut select = Query::select();
        select
            .distinct()
            .exprs([Expr::val(broadcast.id.value()), requester()])
            .from(inquiry::Entity)
            .inner_join(account::Entity, col(account::Column::Id).eq(requester()).and(col(account::Column::Active)))
            .and_where(is(inquiry::Column::InboxId, &broadcast.inbox_id))
            .and_where_option(only.map(|only| self.among(requester(), only)))
            .and_where(has_opted_out(&broadcast.inbox_id, requester()).not());
        let mut insert = Query::insert();
        insert
            .into_table(broadcast_recipient::Entity)
            .columns([broadcast_recipient::Column::BroadcastId, broadcast_recipient::Column::UserId]);
        Ok(self.run(insert.select_from(select).map_err(corrupt)?).await? as i32)
    }

    /// Takes up to `limit` off the list. For each, their newest inquiry, or `None` if they have opted out since.
    pub async fn take_recipients(&mut self, broadcast: &Broadcast, limit: u64) -> Result<Vec<Option<ConversationId>>> {
        let (user, own) =
            (|| col(broadcast_recipient::Column::UserId), is(broadcast_recipient::Column::BroadcastId, &broadcast.id));
        let mut newest = Query::select();
        newest.expr(Func::max(col(inquiry::Column::ConversationId))).from(inquiry::Entity);
        newest
            .and_where(is(inquiry::Column::InboxId, &broadcast.inbox_id))
            .and_where(col(inquiry::Column::RequesterId).eq(user()));
        let mut select = Query::select();
        select
            .expr(user())
            .expr(newest)
            .expr(has_opted_out(&broadcast.inbox_id, user()))
            .from(broadcast_recipient::Entity);
        select.and_where(own.clone()).order_by_expr(user(), Order::Asc).limit(limit);
        let rows: Vec<(UserId, Option<ConversationId>, bool)> =
            self.rows(&select, |cells| Ok((cells.next()?, cells.next()?, cells.next()?))).await?;
        if let Some((last, ..)) = rows.last() {
            self.delete(broadcast_recipient::Entity, own.and(user().lte(last.value()))).await?;
        }
        Ok(rows.into_iter().map(|(_, inquiry, opted_out)| inquiry.filter(|_| !opted_out)).collect())
    }

    pub async fn set_opt_out(&mut self, inbox: &InboxId, user: &UserId, on: bool) -> Result<()> {
        if on {
            let row = OptOut { inbox_id: inbox.clone(), user_id: user.clone() };
            return self.insert_or(vec![&row], Some(OnConflict::new().do_nothing().to_owned())).await;
        }
        let row = is(broadcast_opt_out::Column::InboxId, inbox).and(is(broadcast_opt_out::Column::UserId, user));
        self.delete(broadcast_opt_out::Entity, row).await.map(drop)
    }
}
