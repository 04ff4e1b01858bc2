//! Running statements, and what their failures mean to a caller.

use std::ops::Deref;
use std::sync::Arc;

use dengon_entity::head;
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict, Query, QueryStatementBuilder, SelectStatement};
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, EntityTrait, IdenStatic, Iterable, PrimaryKeyToColumn,
    QueryResult, QueryTrait, RuntimeErr, Statement, TransactionTrait,
};

use super::connect::Store;
use super::dialect;
use super::pool::Pool;
use super::statement::write_out;
use crate::domain::error::{Error, Result};
use crate::domain::time::Timestamp;
use crate::store::record::{Cells, Record};

/// Both databases take a little over 32,000 in one statement.
const MAX_PARAMETERS: usize = 16_000;

pub struct Db {
    pub(in crate::store) pool: Arc<Pool>,
    transaction: Option<DatabaseTransaction>,
}

impl Db {
    pub(in crate::store) fn over(pool: Arc<Pool>) -> Self {
        Self { pool, transaction: None }
    }

    pub(in crate::store) fn backend(&self) -> DbBackend {
        self.pool.backend()
    }

    async fn query(&self, statement: Statement) -> Result<Vec<QueryResult>> {
        log(&statement);
        match &self.transaction {
            Some(tx) => self.pool.bounded(tx.query_all_raw(statement)).await,
            None => self.pool.bounded(self.pool.get().query_all_raw(statement)).await,
        }
    }

    pub(in crate::store) async fn rows<T>(
        &self,
        statement: &impl QueryStatementBuilder,
        read: impl Fn(&mut Cells) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.raw_rows(write_out(self.backend(), statement), read).await
    }

    pub(in crate::store) async fn raw_rows<T>(
        &self,
        statement: Statement,
        read: impl Fn(&mut Cells) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.query(statement).await?.iter().map(|row| read(&mut Cells::new(row))).collect()
    }

    pub(in crate::store) async fn records<R: Record>(&self, select: &SelectStatement) -> Result<Vec<R>> {
        self.rows(select, R::read).await
    }
}

/// A transaction that holds the database's one write lock. Dropping it rolls it back.
pub struct Tx {
    db: Db,
    /// This commit's number, if it comes to be one.
    pub(in crate::store) n: i64,
    last_id: i64,
    pub(in crate::store) has_webhooks: bool,
    pub(in crate::store) has_devices: bool,
    took_ids: bool,
    wrote: bool,
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

async fn begin_unlocked(pool: &Arc<Pool>) -> Result<Tx> {
    let db = Db { pool: pool.clone(), transaction: Some(pool.bounded(pool.get().begin()).await?) };
    Ok(Tx { db, n: 0, last_id: 0, has_webhooks: false, has_devices: false, took_ids: false, wrote: false })
}

impl Store {
    pub async fn begin(&self) -> Result<Tx> {
        use head::Column::{HasDevices, HasWebhooks, Id, LastId, N};
        let mut tx = begin_unlocked(&self.writer).await?;
        let returned = [N, LastId, HasWebhooks, HasDevices]
            .map(Expr::col)
            .into_iter()
            .chain(dialect::write_settings(tx.backend()));
        let mut lock = Query::update();
        lock.table(head::Entity)
            .value(N, Expr::col(N).add(1))
            .and_where(Expr::col(Id).eq(1))
            .returning(Query::returning().exprs(returned));
        let head =
            tx.rows(&lock, |cells| Ok((cells.next()?, cells.next()?, cells.next()?, cells.next()?))).await?.pop();
        (tx.n, tx.last_id, tx.has_webhooks, tx.has_devices) = head.ok_or_else(|| corrupt("the head row is missing"))?;
        Ok(tx)
    }

    pub async fn begin_housekeeping(&self) -> Result<HousekeepingTx> {
        self.begin_housekeeping_with(None).await
    }

    /// An aside that holds the lock of [`Tx::lock_outbox`].
    pub async fn begin_on_outbox(&self) -> Result<HousekeepingTx> {
        self.begin_housekeeping_with(dialect::outbox_lock(self.backend())).await
    }

    async fn begin_housekeeping_with(&self, lock: Option<Expr>) -> Result<HousekeepingTx> {
        let tx = begin_unlocked(&self.helper).await?;
        if self.is_shared() {
            tx.rows(Query::select().exprs(dialect::write_settings(tx.backend())).exprs(lock), |_| Ok(())).await?;
        }
        Ok(HousekeepingTx(tx))
    }
}

/// A transaction for housekeeping, which no decision depends on. It takes no commit number and not the write lock.
pub struct HousekeepingTx(pub(in crate::store) Tx);

impl HousekeepingTx {
    pub async fn commit(self) -> Result<()> {
        self.0.finish().await
    }
}

impl Tx {
    /// Ids rise with the clock, so that they say nothing of how much else has been written.
    pub fn new_id(&mut self, now: Timestamp) -> i64 {
        self.took_ids = true;
        self.last_id = Ord::max(now.0, self.last_id + 1);
        self.last_id
    }

    /// Comes before any change to deliveries that are queued already. Workers change those, and devices and webhooks,
    /// without the write lock, and two transactions that took such rows in different orders would deadlock.
    pub(in crate::store) async fn lock_outbox(&self) -> Result<()> {
        let Some(lock) = dialect::outbox_lock(self.backend()) else { return Ok(()) };
        self.rows(Query::select().expr(lock), |_| Ok(())).await.map(drop)
    }

    pub fn wrote(&self) -> bool {
        self.wrote
    }

    /// Returns the number of rows changed.
    pub(in crate::store) async fn run(&mut self, statement: &impl QueryStatementBuilder) -> Result<u64> {
        let statement = write_out(self.backend(), statement);
        log(&statement);
        let tx = self.db.transaction.as_ref().ok_or_else(|| corrupt("a write outside a transaction"))?;
        let changed = self.pool.bounded(tx.execute_raw(statement)).await?.rows_affected();
        self.wrote |= changed > 0;
        Ok(changed)
    }

    pub(in crate::store) async fn delete(&mut self, entity: impl EntityTrait, rows: Expr) -> Result<u64> {
        self.run(Query::delete().from_table(entity).and_where(rows)).await
    }

    pub(in crate::store) async fn insert<'a, R: Record + 'a>(&mut self, records: Vec<&'a R>) -> Result<()> {
        self.insert_or(records, None).await
    }

    /// Inserts the records, or overwrites the rows that have their keys.
    pub(in crate::store) async fn upsert<'a, R: Record + 'a>(&mut self, records: Vec<&'a R>) -> Result<()> {
        let is_key = |column: &Column<R>| key_columns::<R>().any(|key| key.as_str() == column.as_str());
        self.upsert_only(records, Column::<R>::iter().filter(|column| !is_key(column)).collect()).await
    }

    /// An upsert that overwrites `columns` alone, and so spares the indexes of the others.
    pub(in crate::store) async fn upsert_only<'a, R: Record + 'a>(
        &mut self,
        records: Vec<&'a R>,
        columns: Vec<Column<R>>,
    ) -> Result<()> {
        let conflict = OnConflict::columns(key_columns::<R>()).update_columns(columns).to_owned();
        self.insert_or(records, Some(conflict)).await
    }

    pub(in crate::store) async fn insert_or<'a, R: Record + 'a>(
        &mut self,
        records: Vec<&'a R>,
        conflict: Option<OnConflict>,
    ) -> Result<()> {
        for chunk in records.chunks(MAX_PARAMETERS / R::COLUMNS.len()) {
            let mut insert = R::Entity::insert_many(chunk.iter().map(|record| record.to_model())).into_query();
            if let Some(conflict) = &conflict {
                insert.on_conflict(conflict.clone());
            }
            self.run(&insert).await?;
        }
        Ok(())
    }

    /// Returns once the commit is on disk.
    pub(in crate::store) async fn finish(mut self) -> Result<()> {
        if self.took_ids {
            let mut save = Query::update().table(head::Entity).value(head::Column::LastId, self.last_id).take();
            self.run(save.and_where(Expr::col(head::Column::Id).eq(1))).await?;
        }
        let Some(tx) = self.db.transaction else { return Ok(()) };
        self.db.pool.bounded(tx.commit()).await
    }
}

/// The text alone: the values hold people's words.
fn log(statement: &Statement) {
    tracing::debug!(target: "dengon::sql", "{}", statement.sql);
}

type Column<R> = <<R as Record>::Entity as EntityTrait>::Column;

fn key_columns<R: Record>() -> impl Iterator<Item = Column<R>> {
    <R::Entity as EntityTrait>::PrimaryKey::iter().map(PrimaryKeyToColumn::into_column)
}

/// The detail goes to the log. The caller learns only whether a retry may help.
pub(in crate::store) fn failure(error: DbErr) -> Error {
    let passing = match &error {
        DbErr::ConnectionAcquire(_) | DbErr::Conn(_) => true,
        DbErr::Exec(RuntimeErr::SqlxError(cause)) | DbErr::Query(RuntimeErr::SqlxError(cause)) => is_passing(cause),
        _ => false,
    };
    if passing {
        tracing::warn!(%error, "the database is unavailable");
        Error::unavailable()
    } else {
        corrupt(error)
    }
}

fn is_passing(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls, WorkerCrashed};
    let Database(refusal) = error else {
        return matches!(error, Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed);
    };
    let code = refusal.code().unwrap_or_default();
    if refusal.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
        // Busy, locked, out of memory, read-only, I/O error, disk full, cannot open.
        return code.parse::<i32>().is_ok_and(|code| matches!(code & 0xff, 5 | 6 | 7 | 8 | 10 | 13 | 14));
    }
    // Connection, transaction state, login, no database, rollback, resources, lock, shutdown, I/O.
    matches!(code.get(..2), Some("08" | "25" | "28" | "3D" | "40" | "53" | "55" | "57" | "58"))
}

pub(in crate::store) fn corrupt(detail: impl std::fmt::Display) -> Error {
    tracing::error!(%detail, "a database operation failed");
    Error::internal()
}
