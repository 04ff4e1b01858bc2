//! A pool of connections that cannot hang for long.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use sea_orm::{ConnAcquireErr, DatabaseConnection, DbBackend, DbErr};
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::{Postgres, Sqlite};
use tokio::time::{Instant, timeout};

use super::turns::Turns;

/// Longer than a frozen node can keep its locks.
const DEADLINE: Duration = Duration::from_secs(8);
const ACQUIRE: Duration = Duration::from_secs(4);

pub struct Pool {
    /// With the time at which it was made.
    current: RwLock<(DatabaseConnection, Instant)>,
    /// How to make it again. A local file needs no deadline, and has none.
    remote: Option<(PgConnectOptions, u32)>,
}

pub fn options<D: sqlx::Database>(connections: u32) -> PoolOptions<D> {
    // A ping before every use would double the round trips; only a connection that has rested gets one.
    let options = PoolOptions::<D>::new().max_connections(connections).acquire_timeout(ACQUIRE);
    options.test_before_acquire(false).before_acquire(|connection, state| {
        Box::pin(async move {
            if state.idle_for > Duration::from_secs(1) {
                sqlx::Connection::ping(connection).await?;
            }
            Ok(true)
        })
    })
}

/// A server's one connection for writing to SQLite, which it does not use while an import has its turn.
pub fn after_imports(turns: Arc<Turns>) -> PoolOptions<Sqlite> {
    options(1).before_acquire(move |_, _| {
        let turns = turns.clone();
        Box::pin(async move {
            turns.wait_for_import().await;
            Ok(true)
        })
    })
}

impl Pool {
    pub fn local(pool: impl Into<DatabaseConnection>) -> Arc<Self> {
        Arc::new(Self { current: RwLock::new((pool.into(), Instant::now())), remote: None })
    }

    pub fn remote(server: PgConnectOptions, connections: u32) -> Arc<Self> {
        let pool = options::<Postgres>(connections).connect_lazy_with(server.clone());
        Arc::new(Self { current: RwLock::new((pool.into(), Instant::now())), remote: Some((server, connections)) })
    }

    pub fn backend(&self) -> DbBackend {
        if self.remote.is_some() { DbBackend::Postgres } else { DbBackend::Sqlite }
    }

    pub fn server(&self) -> Option<&PgConnectOptions> {
        self.remote.as_ref().map(|(server, _)| server)
    }

    pub fn get(&self) -> DatabaseConnection {
        self.current.read().0.clone()
    }

    /// Gives `work` a deadline. Whoever gets an error from this must drop the transaction that it was part of.
    pub async fn bounded<T>(&self, work: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
        let Some((server, connections)) = &self.remote else { return work.await };
        let outcome = timeout(DEADLINE, work).await.unwrap_or(Err(DbErr::ConnectionAcquire(ConnAcquireErr::Timeout)));
        if matches!(outcome, Err(DbErr::ConnectionAcquire(ConnAcquireErr::Timeout))) {
            // After a failover, connections can stay open and never answer, and the driver would keep them for good.
            let mut current = self.current.write();
            if current.1.elapsed() > ACQUIRE {
                *current = (options::<Postgres>(*connections).connect_lazy_with(server.clone()).into(), Instant::now());
            }
        }
        outcome
    }
}
