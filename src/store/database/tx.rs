//! The two sorts of transaction: a write, which takes locks and a commit number, and housekeeping, which does not.

use std::ops::{Deref, Range};

use dengon_entity::head;
use sea_orm::sea_query::{Expr, ExprTrait, Query, UpdateStatement};
use sea_orm::{ConnectionTrait, EntityName};

use super::connect::Store;
use super::db::Db;
use super::dialect;
use super::failure::log_as_internal;
use crate::domain::error::Result;
use crate::domain::time::Timestamp;
use crate::domain::write::locks::{Lock, Locks, Mode};
use crate::store::record::record;

/// One write. Dropping it rolls it back.
pub struct Tx {
    pub(in crate::store) db: Db,
    /// Another connection, for reserving ids. Not under a stricter isolation level, where that would fail whenever it waited.
    aside: Option<Db>,
    /// Counted on SQLite too, which needs none, so that a write that lacks one fails on both databases.
    pub locks: Locks,
    /// It comes with the first rows that are loaded.
    pub(in crate::store) head: Option<Head>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::store) struct Head {
    id: i32,
    /// An earlier commit's number: on SQLite, that of the one just before.
    pub n: i64,
    last_id: i64,
    pub has_webhooks: bool,
    pub has_devices: bool,
}

record!(Head in head { id, n, last_id, has_webhooks, has_devices });

/// A transaction for work that no decision depends on. It takes no commit number and none of a write's locks.
pub struct HousekeepingTx {
    pub(in crate::store) db: Db,
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

fn set_in_head(column: head::Column, value: Expr) -> UpdateStatement {
    Query::update().table(head::Entity).value(column, value).and_where(Expr::col(head::Column::Id).eq(1)).take()
}

/// It returns nothing yet.
pub(in crate::store) fn next_commit_number() -> UpdateStatement {
    set_in_head(head::Column::N, Expr::col(head::Column::N).add(1))
}

impl Store {
    pub async fn begin(&self) -> Result<Tx> {
        let db = self.writer.begin_write(self.isolation).await?;
        let aside = self.isolation.is_none().then(|| Db::over(self.housekeeper.pool.clone()));
        Ok(Tx { db, aside, locks: Locks::default(), head: None })
    }

    pub async fn begin_housekeeping(&self) -> Result<HousekeepingTx> {
        self.begin_housekeeping_with(None).await
    }

    /// Housekeeping that holds the lock of [`Tx::lock_outbox`].
    pub async fn begin_on_outbox(&self) -> Result<HousekeepingTx> {
        self.begin_housekeeping_with(dialect::outbox_lock(self.get_database_backend())).await
    }

    async fn begin_housekeeping_with(&self, lock: Option<Expr>) -> Result<HousekeepingTx> {
        let db = self.housekeeper.begin(self.isolation).await?;
        if db.is_shared() {
            db.query_all(Query::select().exprs(dialect::write_settings(db.get_database_backend())).exprs(lock)).await?;
        }
        Ok(HousekeepingTx { db })
    }
}

impl HousekeepingTx {
    pub async fn commit(self) -> Result<()> {
        Ok(self.db.commit().await?)
    }
}

impl Tx {
    /// Takes those that it does not hold yet. They come before any change, since whoever holds `head` must wait for nobody.
    pub async fn lock(&mut self, wanted: impl IntoIterator<Item = (Lock, Mode)>) -> Result<()> {
        let new = self.locks.add(wanted).map_err(|_| log_as_internal("a write takes its locks out of order"))?;
        if new.is_empty() || !self.is_shared() {
            return Ok(());
        }
        if self.has_changed_rows() {
            return Err(log_as_internal("a write takes a lock after a change"));
        }
        let settings = dialect::write_settings(self.get_database_backend());
        self.query_all(Query::select().exprs(settings).expr(dialect::advisory_locks(&new))).await?;
        Ok(())
    }

    pub(in crate::store) fn head(&self) -> Result<Head> {
        self.head.ok_or_else(|| log_as_internal("the head row is missing"))
    }

    /// Whether a message may call for webhook calls or pushes.
    pub fn has_delivery_targets(&self) -> bool {
        self.head.is_some_and(|head| head.has_webhooks || head.has_devices)
    }

    /// Ids that no node has given out. They rise with the clock, so that they say nothing of how much else has been written.
    pub async fn reserve_ids(&self, count: usize, now: Timestamp) -> Result<Range<i64>> {
        let (count, last) = (count as i64, || Expr::col(head::Column::LastId));
        if count == 0 {
            return Ok(0..0);
        }
        let from: Expr = Expr::case(last().lt(now.0), now.0).finally(last()).into();
        let reserve = set_in_head(head::Column::LastId, from.add(count)).returning_col(head::Column::LastId).take();
        // In a transaction of its own if it can be, so that `head` is not held for the rest of this one.
        let db = self.aside.as_ref().filter(|_| !self.db.holds_head()).unwrap_or(&self.db);
        let rows = db.query_tables(&[head::Entity.table_name()], db.get_database_backend().build(&reserve)).await?;
        let last: i64 = rows.first().ok_or_else(|| log_as_internal("the head row is missing"))?.try_get_by_index(0)?;
        Ok(last + 1 - count..last + 1)
    }

    /// Not deferred, since the commit's own statement changes that row.
    pub(in crate::store) async fn raise_flag(&self, flag: head::Column) -> Result<()> {
        self.execute(&set_in_head(flag, true.into())).await?;
        Ok(())
    }

    /// Comes before any change to deliveries that are queued already. Workers change those, and devices and webhooks,
    /// without holding `head`, and two transactions that took such rows in different orders would deadlock. Unless the
    /// write is a barrier, it also comes before every other change.
    pub(in crate::store) async fn lock_outbox(&self) -> Result<()> {
        if let Some(lock) = dialect::outbox_lock(self.get_database_backend()) {
            self.query_all(Query::select().expr(lock)).await?;
        }
        Ok(())
    }

    /// Returns once the commit is on disk.
    pub(in crate::store) async fn finish(self) -> Result<()> {
        Ok(self.db.commit().await?)
    }
}
