//! A copy of a SQLite database that is being served, and the hold on the files that it names.

use std::fs::{self, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use dengon_entity::upload;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Sqlite};

use super::connect::Store;
use super::db::Db;
use super::pool::{self, Pool};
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

impl Snapshot {
    /// It migrates nothing, so that a newer dengon can take the backup before an upgrade.
    pub async fn take(source: &Path, copy: &Path) -> anyhow::Result<Self> {
        let hold = fs::File::create(hold_beside(source))?;
        hold.lock_shared()?;
        let open = |path| SqliteConnectOptions::new().filename(path).disable_statement_logging();
        let mut live = open(source).connect().await?;
        let name = std::path::absolute(copy)?;
        sqlx::query("VACUUM INTO ?")
            .bind(name.to_str().context("the folder's name is not UTF-8")?)
            .execute(&mut live)
            .await?;
        live.close().await?;
        fs::OpenOptions::new().write(true).open(copy)?.sync_all()?;

        let copied = Db::over(Pool::local(pool::options::<Sqlite>(1).connect_with(open(copy).read_only(true)).await?));
        let ready =
            upload::Entity::find().select_only().column(upload::Column::File).filter(upload::Column::Ready.into_expr());
        let files = ready.into_tuple().all(&copied).await.context("it holds no list of files")?;
        copied.pool.get().close().await?;
        Ok(Self { files, _hold: hold })
    }
}

impl Store {
    /// Ask after a file has been marked to go: a backup that starts later than that does not need it.
    pub fn is_being_backed_up(&self) -> Result<bool> {
        let Some(path) = self.file.as_deref().map(hold_beside) else { return Ok(false) };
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
