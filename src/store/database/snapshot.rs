//! A database that is being served, as of one moment, and the hold on the files that it names.

use std::fs::{self, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use dengon_entity::upload;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbBackend, DbErr, EntityTrait, IsolationLevel, QueryFilter, QuerySelect, Select,
    Statement,
};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use super::connect::Store;
use super::db::Db;
use super::dialect;
use super::pool::{self, Pool, Use};
use crate::domain::error::{Error, Result};
use crate::domain::message::attachment::File;

pub struct Snapshot {
    pub files: Vec<File>,
    /// While this is held the server deletes no file. A kill frees it.
    _hold: fs::File,
}

fn hold_beside(database: &Path) -> PathBuf {
    database.with_added_extension("backup-lock")
}

/// Selects those whose bytes are all there, in any format.
pub(in crate::store) fn ready_files() -> Select<upload::Entity> {
    upload::Entity::find().select_only().column(upload::Column::File).filter(upload::Column::Ready.into_expr())
}

fn hold_files(database: &Path) -> std::io::Result<fs::File> {
    let hold = fs::File::create(hold_beside(database))?;
    hold.lock_shared().map(|()| hold)
}

/// It reads as of its start, and while it lasts no server deletes a file.
pub struct Moment {
    pub db: Db,
    _holds: (Option<fs::File>, Option<Db>),
}

impl Snapshot {
    /// It migrates nothing, so that a newer dengon can take the backup before an upgrade.
    pub async fn take(source: &Path, copy: &Path) -> anyhow::Result<Self> {
        let hold = hold_files(source)?;
        let open = |path| SqliteConnectOptions::new().filename(path).disable_statement_logging();
        let mut live = open(source).connect().await?;
        let name = std::path::absolute(copy)?;
        sqlx::query("VACUUM INTO ?")
            .bind(name.to_str().context("the folder's name is not UTF-8")?)
            .execute(&mut live)
            .await?;
        live.close().await?;
        fs::OpenOptions::new().write(true).open(copy)?.sync_all()?;

        let copied =
            Db::over(Pool::local(pool::sqlite(1).connect_with(open(copy).read_only(true)).await?, Use::Reading));
        let files = ready_files().into_tuple().all(&copied).await.context("it holds no list of files")?;
        copied.pool.close().await?;
        Ok(Self { files, _hold: hold })
    }
}

impl Store {
    pub async fn moment(&self) -> anyhow::Result<Moment> {
        // First, so that a file is either held or gone before the moment.
        let holds = match &self.file {
            Some(file) => (Some(hold_files(file)?), None),
            None => {
                let hold = self.begin_reading().await?;
                hold.execute_unprepared(dialect::HOLD_FILES).await?;
                (None, Some(hold))
            }
        };
        Ok(Moment { db: self.begin_reading().await?, _holds: holds })
    }

    /// All of its statements see the database as the first did.
    pub(in crate::store) async fn begin_reading(&self) -> Result<Db, DbErr> {
        let db = Db::begin(self, self.is_shared().then_some(IsolationLevel::RepeatableRead)).await?;
        if db.is_shared() {
            db.execute_unprepared(dialect::READ_ONLY_FOR_LONG).await?;
        }
        Ok(db)
    }

    /// Ask after a file has been marked to go: a backup or an export that starts later than that does not need it.
    pub async fn are_files_held(&self) -> Result<bool> {
        let Some(path) = self.file.as_deref().map(hold_beside) else {
            let held = self.query_one_raw(Statement::from_string(DbBackend::Postgres, dialect::ARE_FILES_HELD)).await?;
            return Ok(held.map_or(Ok(true), |held| held.try_get_by_index(0))?);
        };
        // For reading only, since the backup may have made it as another user.
        match fs::File::open(&path).map_err(TryLockError::Error).and_then(|hold| hold.try_lock()) {
            Ok(()) => Ok(false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) if error.kind() == ErrorKind::NotFound => Ok(false),
            Err(TryLockError::Error(error)) => {
                tracing::warn!(%error, path = %path.display(), "no file is deleted until the backup's lock can be read");
                Err(Error::unavailable())
            }
        }
    }
}
