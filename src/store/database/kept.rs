//! Keeps a busy reader's connections out of their pool, which pings each one that comes back. That was a second round
//! trip for every statement.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sea_orm::{ConnAcquireErr, DbErr, QueryResult, RuntimeErr, Statement, Values};
use sea_query_sqlx::SqlxValues;
use sqlx::pool::PoolConnection;
use sqlx::{AssertSqlSafe, Database, Executor, IntoArguments};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until, timeout};

/// Then it goes back, so that the pool still checks it, retires it, and can lend it for a transaction.
const KEPT_FOR: Duration = Duration::from_millis(250);

/// With the time at which it goes back.
type Borrowed<D> = (PoolConnection<D>, Instant);

pub struct Kept<D: Database> {
    pool: sqlx::Pool<D>,
    /// One for each connection. Statements queue here, since the pool does not know when a kept one is free.
    places: Semaphore,
    /// The last that was used is taken first, while its caches are warm.
    free: Arc<Mutex<Vec<Borrowed<D>>>>,
}

impl<D: Database> Kept<D>
where
    SqlxValues: IntoArguments<D>,
    QueryResult: From<D::Row>,
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    pub fn new(pool: sqlx::Pool<D>) -> Self {
        Self { places: Semaphore::new(pool.options().get_max_connections() as usize), pool, free: Arc::default() }
    }

    /// A connection whose statement fails, or is given up, goes back at once.
    pub async fn fetch(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        let place = timeout(self.pool.options().get_acquire_timeout(), self.places.acquire()).await;
        let _place = place.map_err(|_| DbErr::ConnectionAcquire(ConnAcquireErr::Timeout))?;
        let free = self.free.lock().pop();
        let (mut connection, until) = match free {
            Some(free) => free,
            None => Box::pin(self.acquire()).await?,
        };
        let values = SqlxValues(statement.values.unwrap_or(Values(Vec::new())));
        let rows = sqlx::query_with(AssertSqlSafe(statement.sql), values).fetch_all(&mut *connection).await;
        let rows = rows.map_err(|error| DbErr::Query(RuntimeErr::SqlxError(error.into())))?;
        let mut free = self.free.lock();
        if Instant::now() < until {
            free.push((connection, until));
        }
        drop(free);
        Ok(rows.into_iter().map(Into::into).collect())
    }

    async fn acquire(&self) -> Result<Borrowed<D>, DbErr> {
        let connection = self.pool.acquire().await.map_err(|error| match error {
            sqlx::Error::PoolTimedOut => DbErr::ConnectionAcquire(ConnAcquireErr::Timeout),
            error => DbErr::Conn(RuntimeErr::SqlxError(error.into())),
        })?;
        let (until, free) = (Instant::now() + KEPT_FOR, self.free.clone());

        tokio::spawn(async move {
            sleep_until(until).await;
            free.lock().retain(|(_, own)| *own > until);
        });
        Ok((connection, until))
    }

    pub fn give_back(&self) {
        self.free.lock().clear();
    }
}
