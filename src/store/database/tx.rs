//! The two sorts of transaction: a write, which holds the write lock, and housekeeping, which does not.

use std::ops::Deref;

use dengon_entity::head;
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryTrait};

use super::connect::Store;
use super::db::Db;
use super::dialect;
use super::failure::log_as_internal;
use crate::domain::error::Result;

/// A transaction that holds the database's one write lock. Dropping it rolls it back.
pub struct Tx {
    pub(in crate::store) db: Db,
    /// As it was when the lock was taken. Its `n` is this commit's number, if it comes to be one.
    pub(in crate::store) head: head::Model,
}

/// A transaction for work that no decision depends on. It takes no commit number and not the write lock.
pub struct HousekeepingTx {
    pub(in crate::store) db: Db,
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

impl Store {
    /// Takes the write lock, by updating the one row of `head`.
    pub async fn begin(&self) -> Result<Tx> {
        let db = self.writer.begin().await?;
        let next = head::Column::N.into_expr().add(1);
        let mut lock =
            head::Entity::update_many().col_expr(head::Column::N, next).filter(head::Column::Id.eq(1)).into_query();
        let columns = <head::Column as sea_orm::Iterable>::iter().map(Expr::col);
        lock.returning(Query::returning().exprs(columns.chain(dialect::write_settings(db.get_database_backend()))));
        let head = head::Entity::find().from_raw_sql(db.get_database_backend().build(&lock)).one(&db).await?;
        Ok(Tx { db, head: head.ok_or_else(|| log_as_internal("the head row is missing"))? })
    }

    pub async fn begin_housekeeping(&self) -> Result<HousekeepingTx> {
        self.begin_housekeeping_with(None).await
    }

    /// Housekeeping that holds the lock of [`Tx::lock_outbox`].
    pub async fn begin_on_outbox(&self) -> Result<HousekeepingTx> {
        self.begin_housekeeping_with(dialect::outbox_lock(self.get_database_backend())).await
    }

    async fn begin_housekeeping_with(&self, lock: Option<Expr>) -> Result<HousekeepingTx> {
        let db = self.housekeeper.begin().await?;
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
    /// The last id that was given to anything.
    pub fn last_id(&self) -> i64 {
        self.head.last_id
    }

    pub async fn save_last_id(&self, last_id: i64) -> Result<()> {
        if last_id != self.head.last_id {
            self.set_in_head(head::Column::LastId, last_id.into()).await?;
        }
        Ok(())
    }

    pub(in crate::store) async fn set_in_head(&self, column: head::Column, value: Expr) -> Result<()> {
        head::Entity::update_many().col_expr(column, value).filter(head::Column::Id.eq(1)).exec(&self.db).await?;
        Ok(())
    }

    /// Comes before any change to deliveries that are queued already. Workers change those, and devices and webhooks,
    /// without the write lock, and two transactions that took such rows in different orders would deadlock.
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
