//! `dengon import`: checks a whole file, and then stores it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};

use crate::config::{Data, Keeping};
use crate::domain::custody::summary::Summary;
use crate::service::{Files, Findings, Holdings, ImportFolder, Importer, Intake, check_import};
use crate::stdout::{print, warn};
use crate::store::{Purpose, Scratch, Vintage};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Dry,
    Real,
}

pub async fn run(data: &Data, keeping: &Keeping, source: &Path, run: Run) -> anyhow::Result<()> {
    let (rules, retention, folder) = (keeping.files()?, keeping.retention()?, ImportFolder::open(source)?);
    let objects = data.open_objects()?;
    // Until the file is known to be sound, the database is neither made nor migrated.
    let store = if data.location()?.may_exist() { Some(data.open_store(Purpose::Inspect).await?) } else { None };
    let holdings = match &store {
        Some(store) => match store.vintage().await? {
            Vintage::Current => Holdings::Current(store),
            Vintage::Older => Holdings::OlderFormat(store),
            Vintage::NoTables => Holdings::Nothing,
        },
        None => Holdings::Nothing,
    };
    let scratch = Scratch::create(&data.data_dir).await.context("cannot make a temporary file in DENGON_DATA_DIR")?;
    let (findings, scratch) =
        check_import(&folder, &rules, holdings, scratch).await.context("cannot check the file")?;
    if let Some(store) = store {
        store.close().await;
    }
    report(&findings, &folder.path)?;
    if run == Run::Dry {
        return print(&format!("The file is sound, and nothing was stored. It holds:\n{}", findings.contents));
    }

    let (store, mut summary) = (Arc::new(data.open_store(Purpose::Maintain).await?), Summary::default());
    let intake = Intake { folder, files: Files::new(objects, data.data_dir.clone()), rules };
    let outcome = Importer::new(store.clone(), intake, retention)?.run(scratch, findings.lines, &mut summary).await;
    store.close().await;
    print(&format!("{}:\n{summary}", if outcome.is_ok() { "Imported" } else { "Imported so far" }))?;
    outcome.context("the import has stopped; run it again to go on from here")
}

fn report(findings: &Findings, file: &Path) -> anyhow::Result<()> {
    for (field, line) in &findings.ignored {
        warn(&format!("warning: the field {field:?} is unknown, and is ignored (first on line {line})\n"));
    }
    if let Some((line, count)) = findings.in_future {
        warn(&format!(
            "warning: {count} of the messages are dated in the future (first on line {line}), and whatever is sent after them will be too; check their offsets\n"
        ));
    }
    if findings.lines + findings.fault_count == 0 {
        warn("warning: the file is empty\n");
    }
    for (line, cause) in &findings.faults {
        // A cause can quote the file.
        warn(&format!(
            "line {line}: {}\n",
            String::from_iter(cause.chars().take(700).map(|c| if c.is_control() { ' ' } else { c }))
        ));
    }
    match (findings.fault_count, findings.faults.len() as u64) {
        (0, _) => Ok(()),
        (1, _) => bail!("{} has a fault, and nothing was stored", file.display()),
        (all, named) if all == named => bail!("{} has {all} faults, and nothing was stored", file.display()),
        (all, named) => {
            bail!("{} has {all} faults, of which these are the first {named}, and nothing was stored", file.display())
        }
    }
}
