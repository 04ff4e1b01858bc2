//! The outbox's rows. A worker leases one by moving its time ahead, so a dead node's rows simply fall due again.

use dengon_entity::outbox::{Column, Entity};
use sea_orm::sea_query::{Asterisk, Expr, ExprTrait, Func, Order, Query};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::notify::outbox::{Delivery, Lane};
use crate::domain::time::Timestamp;
use crate::store::database::db::{Db, HousekeepingTx, Tx};
use crate::store::record::{Record, Stored};
use crate::store::select::{col, is};

#[derive(Clone, Copy, Debug, Default)]
pub struct Backlog {
    pub pending: i64,
    pub failed: i64,
}

impl Db {
    /// For each lane, up to so many of its deliveries that are due, less those to the `busy` devices.
    pub async fn due_deliveries(
        &self,
        lanes: &[(Lane, usize)],
        busy: &[Digest],
        now: Timestamp,
    ) -> Result<Vec<Delivery>> {
        let free = col(Column::Device).is_null().or(self.among(col(Column::Device), busy).not());
        let due = |(lane, free): &(Lane, usize)| {
            let mut due = Delivery::select();
            due.and_where(is(Column::Lane, lane))
                .and_where(col(Column::DueAt).lte(now.value()))
                .and_where(free.clone());
            due.order_by_expr(col(Column::DueAt), Order::Asc)
                .order_by_expr(col(Column::Id), Order::Asc)
                // Rounded down, so that few distinct statements need preparing.
                .limit(free.checked_ilog2().map_or(0, |bits| 1 << bits))
                .take()
        };
        Ok(self.each(lanes.iter().map(due).collect(), Delivery::read).await?.concat())
    }

    /// How many deliveries are still to be made, and since when the oldest has been.
    pub async fn outbox_depth(&self) -> Result<(i64, Option<Timestamp>)> {
        let mut select = Query::select();
        select
            .expr(Func::count(Expr::col(Asterisk)))
            .expr(Func::min(col(Column::Since)))
            .from(Entity)
            .and_where(col(Column::DueAt).is_not_null());
        Ok(self.rows(&select, |cells| Ok((cells.next()?, cells.next()?))).await?.pop().unwrap_or_default())
    }

    pub async fn backlogs(&self, lanes: &[Lane]) -> Result<Vec<Backlog>> {
        let count = |lane| {
            let mut count = Query::select();
            count
                .expr_as(Func::count(col(Column::DueAt)), "pending")
                .expr_as(Func::count(Expr::col(Asterisk)), "total");
            count.from(Entity).and_where(is(Column::Lane, lane)).take()
        };
        let counts =
            self.each(lanes.iter().map(count).collect(), |cells| Ok((cells.next()?, cells.next::<i64>()?))).await?;
        Ok(counts.concat().into_iter().map(|(pending, total)| Backlog { pending, failed: total - pending }).collect())
    }
}

impl Tx {
    pub async fn queue_deliveries(&mut self, deliveries: &[Delivery]) -> Result<()> {
        self.insert(deliveries.iter().collect()).await
    }

    pub async fn requeue_failed(&mut self, lane: &Lane, now: Timestamp) -> Result<()> {
        self.lock_outbox().await?;
        let mut update = Query::update();
        update
            .table(Entity)
            .value(Column::Attempts, 0)
            .value(Column::Since, now.value())
            .value(Column::DueAt, now.value());
        self.run(update.and_where(is(Column::Lane, lane)).and_where(col(Column::DueAt).is_null())).await.map(drop)
    }
}

impl HousekeepingTx {
    /// Returns the ids of those that no other node has taken meanwhile.
    pub async fn lease(&mut self, ids: &[i64], now: Timestamp, until: Timestamp) -> Result<Vec<i64>> {
        let mut update = Query::update();
        update.table(Entity).value(Column::DueAt, until.value()).returning_col(Column::Id);
        update.and_where(self.0.among(col(Column::Id), ids)).and_where(col(Column::DueAt).lte(now.value()));
        self.0.rows(&update, |cells| cells.next()).await
    }

    pub async fn drop_deliveries(&mut self, ids: &[i64]) -> Result<()> {
        self.0.delete(Entity, self.0.among(col(Column::Id), ids)).await.map(drop)
    }

    /// An update, so that it cannot bring back a row that has been dropped meanwhile.
    pub async fn reschedule(&mut self, delivery: &Delivery) -> Result<()> {
        let mut update = Query::update();
        update.table(Entity).value(Column::Attempts, delivery.attempts).value(Column::DueAt, delivery.due_at.value());
        self.0.run(update.and_where(is(Column::Id, &delivery.id))).await.map(drop)
    }

    /// Whatever is this old has long since run out of attempts, or is for a provider that is no longer set up.
    pub async fn prune_deliveries(&mut self, before: Timestamp) -> Result<()> {
        let abandoned = col(Column::DueAt).is_null().or(col(Column::Device).is_not_null());
        self.0.delete(Entity, col(Column::Since).lt(before.value()).and(abandoned)).await.map(drop)
    }
}
