//! A pool of connections that cannot hang for long.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::RwLock;
use sea_orm::{ConnAcquireErr, ConnectionTrait, DatabaseConnection, DbBackend, DbErr, QueryResult, Statement};
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::{Postgres, Sqlite};
use tokio::time::{Instant, timeout};

use super::dialect;
use super::kept::Kept;
use super::turns::Turns;

/// Longer than a frozen node can keep its locks.
const DEADLINE: Duration = Duration::from_secs(8);
const ACQUIRE: Duration = Duration::from_secs(4);

pub struct Pool {
    current: RwLock<Arc<Connections>>,
    /// How to make it again. A local file needs no deadline, and has none.
    remote: Option<(PgConnectOptions, u32)>,
}

struct Connections {
    all: DatabaseConnection,
    kept: Option<Readers>,
    made_at: Instant,
}

enum Readers {
    Sqlite(Kept<Sqlite>),
    Postgres(Kept<Postgres>),
}

/// Whether a pool serves reads outside transactions, and little else.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Reading,
    Writing,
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

pub fn sqlite(connections: u32) -> PoolOptions<Sqlite> {
    options(connections).after_connect(|connection, _| Box::pin(dialect::prepare_sqlite_connection(connection)))
}

/// A server's one connection for writing to SQLite, which it does not use while an import has its turn.
pub fn after_imports(turns: Arc<Turns>) -> PoolOptions<Sqlite> {
    sqlite(1).before_acquire(move |_, _| {
        let turns = turns.clone();
        Box::pin(async move {
            turns.wait_for_import().await;
            Ok(true)
        })
    })
}

impl Connections {
    fn new(all: impl Into<DatabaseConnection>, usage: Use) -> Arc<Self> {
        let all = all.into();
        let kept = (usage == Use::Reading).then(|| match all.get_database_backend() {
            DbBackend::Postgres => Readers::Postgres(Kept::new(all.get_postgres_connection_pool().clone())),
            _ => Readers::Sqlite(Kept::new(all.get_sqlite_connection_pool().clone())),
        });
        Arc::new(Self { all, kept, made_at: Instant::now() })
    }
}

impl Pool {
    pub fn local(pool: sqlx::SqlitePool, usage: Use) -> Arc<Self> {
        Arc::new(Self { current: RwLock::new(Connections::new(pool, usage)), remote: None })
    }

    pub fn remote(server: PgConnectOptions, connections: u32, usage: Use) -> Arc<Self> {
        let pool = options::<Postgres>(connections).connect_lazy_with(server.clone());
        Arc::new(Self { current: RwLock::new(Connections::new(pool, usage)), remote: Some((server, connections)) })
    }

    pub fn backend(&self) -> DbBackend {
        if self.remote.is_some() { DbBackend::Postgres } else { DbBackend::Sqlite }
    }

    pub fn server(&self) -> Option<&PgConnectOptions> {
        self.remote.as_ref().map(|(server, _)| server)
    }

    pub fn get(&self) -> DatabaseConnection {
        self.current.read().all.clone()
    }

    /// Outside any transaction.
    pub async fn fetch(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        let current = self.current.read().clone();
        match &current.kept {
            Some(Readers::Sqlite(kept)) => kept.fetch(statement).boxed().await,
            Some(Readers::Postgres(kept)) => self.bounded(kept.fetch(statement).boxed()).await,
            None => self.bounded(current.all.query_all_raw(statement)).await,
        }
    }

    pub async fn close(&self) -> Result<(), DbErr> {
        let current = self.current.read().clone();
        match &current.kept {
            Some(Readers::Sqlite(kept)) => kept.give_back(),
            Some(Readers::Postgres(kept)) => kept.give_back(),
            None => {}
        }
        current.all.close_by_ref().await
    }

    /// Gives `work` a deadline. Whoever gets an error from this must drop the transaction that it was part of.
    pub async fn bounded<T>(&self, work: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
        let Some((server, connections)) = &self.remote else { return work.await };
        let outcome = timeout(DEADLINE, work).await.unwrap_or(Err(DbErr::ConnectionAcquire(ConnAcquireErr::Timeout)));
        if matches!(outcome, Err(DbErr::ConnectionAcquire(ConnAcquireErr::Timeout))) {
            // After a failover, connections can stay open and never answer, and the driver would keep them for good.
            let mut current = self.current.write();
            if current.made_at.elapsed() > ACQUIRE {
                let usage = if current.kept.is_some() { Use::Reading } else { Use::Writing };
                *current = Connections::new(options::<Postgres>(*connections).connect_lazy_with(server.clone()), usage);
            }
        }
        outcome
    }
}
