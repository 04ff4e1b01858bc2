//! `dengon backup`: a consistent copy of a SQLite database and its files, laid out as a data directory.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};

use super::folder;
use crate::config::{Data, FILES_FOLDER};
use crate::progress::Stage;
use crate::secrets;
use crate::stdout::print;
use crate::store::{Objects, SQLITE_FILE, Snapshot};

pub async fn run(data: &Data, target: &Path) -> anyhow::Result<()> {
    let source = data.location()?.existing_file()?;
    folder::claim(target)?;

    print("Copying the database...\n")?;
    // It gets its name last, so that a backup that was cut short cannot pass for a whole one.
    let unfinished = target.join(SQLITE_FILE).with_added_extension("unfinished");
    let snapshot = Snapshot::take(&source, &unfinished).await.context("cannot copy the database")?;

    let (from, to) = (data.open_objects()?, Objects::in_folder(target.join(FILES_FOLDER))?);
    let (stage, mut failed) = (Stage::begin("Copying files", snapshot.files.len() as u64), 0);
    for file in &snapshot.files {
        // One damaged file must not cost the backup of all the rest.
        if from.copy_to(&to, file).await.is_err() {
            tracing::error!(file = %file.key, "a file could not be copied whole");
            failed += 1;
        }
        stage.advance(1);
    }
    drop(stage);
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
