//! The connection that every statement goes through: a pool, or one transaction.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sea_orm::prelude::async_trait::async_trait;
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, ExecResult, QueryResult, Statement, TransactionTrait,
};

use super::pool::Pool;
use super::statement;

/// SeaORM runs its queries on this, which adds a deadline and a line in the log to each.
pub struct Db {
    pub(super) pool: Arc<Pool>,
    transaction: Option<DatabaseTransaction>,
    changed_rows: AtomicBool,
}

impl Db {
    pub(super) fn over(pool: Arc<Pool>) -> Self {
        Self { pool, transaction: None, changed_rows: AtomicBool::new(false) }
    }

    pub(super) async fn begin(&self) -> Result<Self, DbErr> {
        let transaction = Some(self.pool.bounded(self.pool.get().begin()).await?);
        Ok(Self { transaction, ..Self::over(self.pool.clone()) })
    }

    /// Returns once the transaction is on disk.
    pub(super) async fn commit(self) -> Result<(), DbErr> {
        let Some(transaction) = self.transaction else { return Ok(()) };
        self.pool.bounded(transaction.commit()).await
    }

    /// A statement that returns rows is not counted.
    pub fn has_changed_rows(&self) -> bool {
        self.changed_rows.load(Ordering::Relaxed)
    }

    /// Whether other nodes can be writing to this database.
    pub fn is_shared(&self) -> bool {
        self.pool.backend() == DbBackend::Postgres
    }
}

#[async_trait]
impl ConnectionTrait for Db {
    fn get_database_backend(&self) -> DbBackend {
        self.pool.backend()
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        let statement = finished(statement);
        let result = match &self.transaction {
            Some(tx) => self.pool.bounded(tx.execute_raw(statement)).await,
            None => self.pool.bounded(self.pool.get().execute_raw(statement)).await,
        }?;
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
        let statement = finished(statement);
        match &self.transaction {
            Some(tx) => self.pool.bounded(tx.query_all_raw(statement)).await,
            None => self.pool.bounded(self.pool.get().query_all_raw(statement)).await,
        }
    }
}

/// Only the text is logged, since the values hold people's words.
fn finished(statement: Statement) -> Statement {
    let statement = statement::with_limits_written_out(statement);
    tracing::debug!(target: "dengon::sql", "{}", statement.sql);
    statement
}
