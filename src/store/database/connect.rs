//! Opening the database.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{anyhow, bail};
use sea_orm::IsolationLevel;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};
use sqlx::{ConnectOptions, SqlitePool};
use tokio::sync::OnceCell;

use super::db::Db;
use super::pool::{self, Pool, Use};
use super::turns::{self, Turns};
use super::{dialect, migrate, postgres_url};

pub const SQLITE_FILE: &str = "dengon.db";
/// How much is written to try the disk: more than a new database needs.
const TRIAL_BYTES: usize = 1 << 20;
const SQLITE_READERS: u32 = 4;
const POSTGRES_READERS: u32 = 8;
const POSTGRES_HOUSEKEEPERS: u32 = 3;

#[derive(Clone, Debug)]
pub enum Location {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres(Box<PgConnectOptions>),
}

impl Location {
    pub fn sqlite_in(directory: &Path) -> Self {
        Self::Sqlite(SqliteConnectOptions::new().filename(directory.join(SQLITE_FILE)).into())
    }

    /// Why the disk takes no writes, if it takes none. SQLite itself says only "disk I/O error".
    pub fn disk_trouble(&self) -> Option<anyhow::Error> {
        let Self::Sqlite(options) = self else { return None };
        let file = std::path::absolute(options.get_filename()).ok()?;
        let folder = file.parent()?;
        let trial = tempfile::tempfile_in(folder)
            .and_then(|mut trial| trial.write_all(&vec![1; TRIAL_BYTES]).and_then(|()| trial.sync_all()));
        let error = trial.err()?;
        let advice = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                "; the disk is full, or a quota is reached: make room"
            }
            _ => "",
        };
        Some(anyhow!("cannot write in {}: {error}{advice}", folder.display()))
    }

    /// False only for a SQLite file that is not there.
    pub fn may_exist(&self) -> bool {
        !matches!(self, Self::Sqlite(options) if !options.get_filename().exists())
    }

    pub fn require_existing(&self) -> anyhow::Result<()> {
        match self {
            Self::Sqlite(options) if !self.may_exist() => {
                bail!("there is no database at {}; check DENGON_DATA_DIR", options.get_filename().display())
            }
            _ => Ok(()),
        }
    }

    pub fn existing_file(&self) -> anyhow::Result<PathBuf> {
        self.require_existing()?;
        match self {
            Self::Sqlite(options) => Ok(options.get_filename().into()),
            Self::Postgres(_) => bail!("this is for SQLite; back up PostgreSQL with its own tools, such as pg_dump"),
        }
    }
}

impl FromStr for Location {
    type Err = anyhow::Error;

    fn from_str(url: &str) -> anyhow::Result<Self> {
        match url.split_once(':') {
            Some(("sqlite", rest)) if rest.contains(":memory:") || rest.contains("mode=memory") => {
                bail!("it must name a file: a database in memory would lose every message")
            }
            Some(("sqlite", _)) => Ok(Self::Sqlite(Box::new(url.parse()?))),
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(Box::new(postgres_url::parse(url)?))),
            _ => bail!("it must start with sqlite:// or postgres://"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Serve,
    /// Work that may go on beside a running server.
    Maintain,
    /// As that, but it migrates nothing.
    Inspect,
    /// It migrates nothing, and no server may run on SQLite meanwhile.
    Copy,
}

/// The database. It reads through its [`Db`], and writes through [`Store::begin`].
pub struct Store {
    reader: Db,
    /// A server has one connection for it, so that every write finds its statements prepared.
    pub(in crate::store) writer: Db,
    /// For housekeeping, leases and signals. On SQLite it is the writer's connection.
    pub(in crate::store) housekeeper: Db,
    /// A server's, on SQLite.
    pub(super) checkpointer: Option<SqlitePool>,
    /// The database's file, on SQLite.
    pub(in crate::store) file: Option<PathBuf>,
    /// The channel for signals, on PostgreSQL.
    pub(in crate::store) channel: OnceCell<String>,
    /// What a transaction has to ask for, at the price of a round trip, if the server's default will not do.
    pub(in crate::store) isolation: Option<IsolationLevel>,
    _sole_server: Option<File>,
}

impl Deref for Store {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.reader
    }
}

impl Store {
    /// Connects, and brings the tables up to date.
    pub async fn open(location: &Location, purpose: Purpose) -> anyhow::Result<Self> {
        Self::connect(location, purpose).await.map_err(|error| location.disk_trouble().unwrap_or(error))
    }

    async fn connect(location: &Location, purpose: Purpose) -> anyhow::Result<Self> {
        let store = match location {
            Location::Sqlite(options) => {
                let sole_server = match purpose {
                    Purpose::Serve | Purpose::Copy => Some(
                        turns::lock_for_serving(
                            options.get_filename(),
                            if purpose == Purpose::Serve {
                                "stop it, or use PostgreSQL for several nodes"
                            } else {
                                "stop it first"
                            },
                        )
                        .await?,
                    ),
                    Purpose::Maintain | Purpose::Inspect => None,
                };
                let mut options = dialect::sqlite_options((**options).clone()).disable_statement_logging();
                // The mode is kept in the file, so setting it is a change.
                if matches!(purpose, Purpose::Serve | Purpose::Maintain) {
                    options = options.journal_mode(SqliteJournalMode::Wal);
                }
                // Switching a new file to WAL fails at once if another process is doing the same.
                let turn = File::create(options.get_filename().with_added_extension("opening"))?;
                turn.lock()?;
                let writer = match purpose {
                    Purpose::Serve => {
                        pool::after_imports(Arc::new(Turns::beside(options.get_filename())?))
                            .connect_with(dialect::sqlite_writer_options(options.clone()))
                            .await?
                    }
                    _ => pool::sqlite(1).connect_with(dialect::sqlite_bulk_options(options.clone())).await?,
                };
                let file = Some(options.get_filename().into());
                let checkpointer =
                    (purpose == Purpose::Serve).then(|| pool::options(1).connect_lazy_with(options.clone()));
                let reader = pool::sqlite(SQLITE_READERS).connect_lazy_with(options.read_only(true));
                let writer = Pool::local(writer, Use::Writing);
                Self {
                    reader: Db::over(Pool::local(reader, Use::Reading)),
                    housekeeper: Db::over(writer.clone()),
                    writer: Db::over(writer),
                    checkpointer,
                    file,
                    channel: OnceCell::new(),
                    isolation: None,
                    _sole_server: sole_server,
                }
            }
            Location::Postgres(options) => {
                // PgBouncer refuses that start-up parameter, and no float is stored.
                let options = (**options).clone().extra_float_digits(None).disable_statement_logging();
                // A pool would hide the reason for a failure behind its timeout.
                let mut first = options.connect().await?;
                let isolation = dialect::needed_isolation(&mut first).await?;
                sqlx::Connection::close(first).await?;
                let reader = Db::over(Pool::remote(options.clone(), POSTGRES_READERS, Use::Reading));
                let writers = if purpose == Purpose::Maintain { 2 } else { 1 };
                Self {
                    reader,
                    housekeeper: Db::over(Pool::remote(options.clone(), POSTGRES_HOUSEKEEPERS, Use::Writing)),
                    writer: Db::over(Pool::remote(
                        options.statement_cache_capacity(dialect::WRITER_STATEMENTS),
                        writers,
                        Use::Writing,
                    )),
                    checkpointer: None,
                    file: None,
                    channel: OnceCell::new(),
                    isolation,
                    _sole_server: None,
                }
            }
        };
        if matches!(purpose, Purpose::Serve | Purpose::Maintain) {
            // On PostgreSQL that leaves the writer's connection to be opened by the thread that uses it.
            migrate::run(store.housekeeper.pool.get()).await?;
        }
        Ok(store)
    }

    /// For [`Purpose::Maintain`]: whether a write can be loaded while the one before it commits. Under a stricter isolation
    /// level it would hold `head` from when it reserves ids.
    pub fn can_overlap_writes(&self) -> bool {
        self.is_shared() && self.isolation.is_none()
    }

    /// `None` on PostgreSQL, whose locks are fair.
    pub fn turns(&self) -> anyhow::Result<Option<Turns>> {
        self.file.as_deref().map(Turns::beside).transpose()
    }

    /// On SQLite this folds the write-ahead log into the database file.
    pub async fn close(&self) {
        if let Some(checkpointer) = &self.checkpointer {
            checkpointer.close().await;
        }
        for db in [&self.reader, &self.writer, &self.housekeeper] {
            if let Err(error) = db.pool.close().await {
                tracing::warn!(%error, "the database did not close cleanly");
            }
        }
    }
}
