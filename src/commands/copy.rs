//! `dengon copy`: every row into another database, and the files into another store.

use anyhow::{Context, anyhow};
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::config::Data;
use crate::progress::Stage;
use crate::stdout::print;
use crate::store::{DatabaseCopy, Location, Objects, Purpose, Store};

const FILES_AT_ONCE: usize = 8;

pub async fn run(data: &Data, to_database: &str, to_storage: Option<&str>) -> anyhow::Result<()> {
    let location: Location = to_database.parse().context("--to-database is wrong")?;
    let objects = to_storage.map(Objects::at).transpose().context("--to-storage is wrong")?;
    let source = data.open_existing_store(Purpose::Copy).await?;
    let target = Store::open(&location, Purpose::Copy).await.context("--to-database: cannot open the database")?;
    let copy = DatabaseCopy::begin(&source, &target).await?;

    let cut_short = "the copy is unfinished and cannot be served; run it again once this is mended";
    let mut summary = copy_rows(&copy).await.context(cut_short)?;
    summary += &match objects {
        Some(to) => format!("{:>10} files\n", copy_files(&copy, &data.open_objects()?, &to).await.context(cut_short)?),
        None => "The files are where they were: give the new server the same store.\n".into(),
    };
    copy.finish().await.context(cut_short)?;
    tokio::join!(source.close(), target.close());
    print(&format!(
        "Copied:\n{summary}Serve it with the same JWT secret and backend key. Search fills in after the start.\n"
    ))
}

/// Returns the summary.
async fn copy_rows(copy: &DatabaseCopy<'_>) -> anyhow::Result<String> {
    let mut counts = Vec::new();
    for table in &copy.tables {
        counts.push((table.name, copy.rows_in(table).await?));
    }
    let total = counts.iter().map(|(_, rows)| rows).sum();
    let stage = Stage::begin("Copying rows", total);
    for table in &copy.tables {
        copy.copy_rows(table, |rows| stage.advance(rows))
            .await
            .with_context(|| format!("in the table {}", table.name))?;
    }
    let named =
        [("account", "users"), ("inbox", "inboxes"), ("conversation", "conversations"), ("message", "messages")];
    let rows_in = |wanted| counts.iter().find(|(name, _)| *name == wanted).map_or(0, |(_, rows)| *rows);
    let lines = named.map(|(table, what)| (rows_in(table), what)).into_iter().chain([(total, "rows in all")]);
    Ok(lines.map(|(count, what)| format!("{count:>10} {what}\n")).collect())
}

async fn copy_files(copy: &DatabaseCopy<'_>, from: &Objects, to: &Objects) -> anyhow::Result<usize> {
    let stage = Stage::begin("Copying files", copy.file_count().await?);
    let (mut after, mut copied) = (None, 0);
    while let files = copy.files_after(after.as_ref()).await?
        && let Some(last) = files.last()
    {
        (after, copied) = (Some(last.key.clone()), copied + files.len());
        let copies = stream::iter(&files).map(async |file| {
            stage.advance(1);
            from.copy_to(to, file).await.map_err(|_| anyhow!("the file {} could not be copied whole", file.key))
        });
        copies.buffer_unordered(FILES_AT_ONCE).try_collect::<()>().await?;
    }
    Ok(copied)
}
