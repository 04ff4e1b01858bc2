//! The connection that every statement goes through: a pool, or one transaction.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use dengon_entity::head;
use parking_lot::Mutex;
use sea_orm::prelude::async_trait::async_trait;
use sea_orm::sea_query::{LockType, Query, SubQueryStatement, WithClause};
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, EntityName, ExecResult, IsolationLevel, QueryResult,
    SqliteTransactionMode, Statement, StatementBuilder, TransactionOptions, TransactionTrait,
};

use super::deferred::{Deferred, Rows, STATEMENTS_PER_CALL};
use super::pool::Pool;
use super::{ration, statement};

/// SeaORM runs its queries on this, which adds a deadline and a line in the log to each.
pub struct Db {
    pub(in crate::store) pool: Arc<Pool>,
    transaction: Option<DatabaseTransaction>,
    changed_rows: AtomicBool,
    /// Only in a write.
    deferred: Option<Mutex<Deferred>>,
}

impl Db {
    pub(super) fn over(pool: Arc<Pool>) -> Self {
        Self { pool, transaction: None, changed_rows: AtomicBool::new(false), deferred: None }
    }

    pub(in crate::store) async fn begin(&self, level: Option<IsolationLevel>) -> Result<Self, DbErr> {
        self.begin_with(TransactionOptions { isolation_level: level, ..Default::default() }).await
    }

    async fn begin_with(&self, options: TransactionOptions) -> Result<Self, DbErr> {
        let transaction = Some(self.pool.bounded(self.pool.get().begin_with_options(options)).await?);
        Ok(Self { transaction, ..Self::over(self.pool.clone()) })
    }

    pub(super) async fn begin_write(&self, level: Option<IsolationLevel>) -> Result<Self, DbErr> {
        // One that reads before it has SQLite's lock would fail if the housekeeping of another process came in between.
        let mode = (!self.is_shared()).then_some(SqliteTransactionMode::Immediate);
        let options = TransactionOptions { isolation_level: level, sqlite_transaction_mode: mode, access_mode: None };
        Ok(Self { deferred: Some(Deferred::new(mode.is_some()).into()), ..self.begin_with(options).await? })
    }

    /// Returns once the transaction is on disk.
    pub(in crate::store) async fn commit(self) -> Result<(), DbErr> {
        self.send_changes_if(|deferred| !deferred.is_empty()).await?;
        let Some(transaction) = self.transaction else { return Ok(()) };
        self.pool.bounded(transaction.commit()).await
    }

    /// A statement that returns rows is not counted, and a deferred one always is.
    pub fn has_changed_rows(&self) -> bool {
        self.changed_rows.load(Ordering::Relaxed)
    }

    /// Whether other nodes can be writing to this database.
    pub fn is_shared(&self) -> bool {
        self.pool.backend() == DbBackend::Postgres
    }

    /// Runs a change now or, in a write, along with the next statement that needs it to have run.
    pub(in crate::store) async fn change(
        &self,
        table: impl EntityName,
        rows: Rows,
        statement: impl StatementBuilder + Into<SubQueryStatement>,
    ) -> Result<(), DbErr> {
        let Some(deferred) = &self.deferred else { return self.execute(&statement).await.map(drop) };
        let must_go_first = |earlier: &Deferred| match self.is_shared() {
            true => rows == Rows::MayOverlap && earlier.changes(table.table_name()),
            false => earlier.len() >= STATEMENTS_PER_CALL,
        };
        self.send_changes_if(must_go_first).await?;
        deferred.lock().add(table.table_name(), statement.into());
        self.changed_rows.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Whether all other writes are waiting for this one's commit: on PostgreSQL from its first change, on SQLite always.
    pub(super) fn holds_head(&self) -> bool {
        self.deferred.as_ref().is_none_or(|deferred| deferred.lock().holds_head)
    }

    pub(in crate::store) fn take_changes(&self) -> Option<WithClause> {
        self.deferred.as_ref()?.lock().take()
    }

    /// A query that reads these tables alone, so that changes to the others can stay deferred.
    pub(in crate::store) async fn query_tables(
        &self,
        tables: &[&str],
        query: Statement,
    ) -> Result<Vec<QueryResult>, DbErr> {
        self.send_changes_of(tables).await?;
        self.fetch(query).await
    }

    async fn send_changes_of(&self, tables: &[&str]) -> Result<(), DbErr> {
        self.send_changes_if(|deferred| tables.iter().any(|table| deferred.changes(table))).await
    }

    async fn send_changes_if(&self, needed: impl Fn(&Deferred) -> bool) -> Result<(), DbErr> {
        match self.deferred.as_ref().filter(|deferred| needed(&deferred.lock())) {
            Some(deferred) => Box::pin(self.send_changes(deferred)).await,
            None => Ok(()),
        }
    }

    async fn send_changes(&self, deferred: &Mutex<Deferred>) -> Result<(), DbErr> {
        if !self.is_shared() {
            let changes = deferred.lock().take_each();
            return self.run(statement::in_series(changes.into_iter().map(finished))).await.map(drop);
        }
        let mut lock = Query::select().column(head::Column::N).from(head::Entity).lock(LockType::Update).take();
        if let Some(changes) = self.take_changes() {
            lock.with_cte(changes);
        }
        self.fetch(self.pool.backend().build(&lock)).await.map(drop)
    }

    async fn run(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        match &self.transaction {
            Some(tx) => self.pool.bounded(tx.execute_raw(statement)).await,
            None => self.pool.bounded(self.pool.get().execute_raw(statement)).await,
        }
    }

    async fn fetch(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        let statement = finished(statement);
        match &self.transaction {
            Some(tx) => self.pool.bounded(tx.query_all_raw(statement)).await,
            None => self.pool.fetch(statement).await,
        }
    }
}

#[async_trait]
impl ConnectionTrait for Db {
    fn get_database_backend(&self) -> DbBackend {
        self.pool.backend()
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        self.send_changes_if(|deferred| !deferred.is_empty() || !deferred.holds_head).await?;
        let result = self.run(finished(statement)).await?;
        self.changed_rows.fetch_or(result.rows_affected() > 0, Ordering::Relaxed);
        Ok(result)
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        self.execute_raw(Statement::from_string(self.pool.backend(), sql)).await
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        Ok(self.query_all_raw(statement).await?.into_iter().next())
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        // Not for a write, which others are waiting for.
        let _permit = if self.transaction.is_none() { ration::permit().await } else { None };
        self.send_changes_if(|deferred| !deferred.is_empty()).await?;
        self.fetch(statement).await
    }
}

/// Only the text is logged, since the values hold people's words.
fn finished(statement: Statement) -> Statement {
    let statement = statement::with_limits_written_out(statement);
    tracing::debug!(target: "dengon::sql", "{}", statement.sql);
    statement
}
