//! `dengon backup`: a consistent copy of a SQLite database and its files, laid out as a data directory.

use std::fs;
use std::path::Path;
use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures_util::TryStreamExt;
use tokio_util::io::StreamReader;

use crate::config::{Data, FILES_FOLDER, create_data_dir};
use crate::domain::error::{Error, Result};
use crate::domain::message::attachment::File;
use crate::secrets;
use crate::stdout::print;
use crate::store::{Objects, Part, SQLITE_FILE, Snapshot};

const PROGRESS_EVERY: Duration = Duration::from_secs(2);

pub async fn run(data: &Data, target: &Path) -> anyhow::Result<()> {
    let source = data.location()?.existing_file()?;
    let empty = !target.exists() || fs::read_dir(target).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(empty, "{} is in use; choose a new or empty folder", target.display());
    create_data_dir(target)?;
    // It may have been there already, open to all.
    #[cfg(unix)]
    fs::set_permissions(target, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;

    print("Copying the database...\n")?;
    // It gets its name last, so that a backup that was cut short cannot pass for a whole one.
    let unfinished = target.join(SQLITE_FILE).with_added_extension("unfinished");
    let snapshot = Snapshot::take(&source, &unfinished).await.context("cannot copy the database")?;

    let (from, to) = (data.open_objects()?, Objects::in_folder(target.join(FILES_FOLDER))?);
    let (mut report_at, mut failed) = (Instant::now(), 0);
    for (done, file) in snapshot.files.iter().enumerate() {
        if report_at <= Instant::now() {
            report_at = Instant::now() + PROGRESS_EVERY;
            print(&format!("Copying files: {done} of {}...\n", snapshot.files.len()))?;
        }
        // One damaged file must not cost the backup of all the rest.
        if copy(&from, &to, file).await.is_err() {
            tracing::error!(file = %file.key, "a file could not be copied whole");
            failed += 1;
        }
    }
    if secrets::path(&data.data_dir).exists() {
        fs::copy(secrets::path(&data.data_dir), secrets::path(target))?;
        fs::File::open(secrets::path(target))?.sync_all()?;
    }
    fs::rename(&unfinished, target.join(SQLITE_FILE))?;
    #[cfg(unix)]
    fs::File::open(target)?.sync_all()?;
    ensure!(failed == 0, "the backup in {} lacks {failed} files, which are named above", target.display());
    print(&format!("The database and {} files are in {}.\n", snapshot.files.len(), target.display()))
}

async fn copy(from: &Objects, to: &Objects, file: &File) -> Result<()> {
    let thumbnail = file.thumbnail.as_ref().map(|thumbnail| (Part::Thumbnail, thumbnail.size));
    for (part, size) in thumbnail.into_iter().chain([(Part::File, file.size)]) {
        let mut copied = 0;
        let bytes = from.get(&file.key, part, 0..size).await?.inspect_ok(|chunk| copied += chunk.len() as u64);
        to.put(&file.key, part, StreamReader::new(pin!(bytes))).await?;
        if copied != size {
            return Err(Error::unavailable());
        }
    }
    Ok(())
}
