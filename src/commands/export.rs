//! `dengon export`: everything, or one person's data, as of one moment.

use std::path::Path;
use std::slice::from_ref;

use anyhow::{bail, ensure};

use super::folder;
use crate::config::Data;
use crate::domain::ids::UserId;
use crate::service::Exporter;
use crate::stdout::print;
use crate::store::{Purpose, Vintage};

pub async fn run(data: &Data, target: &Path, user: Option<&str>) -> anyhow::Result<()> {
    let user = user.map(|id| UserId::parse("--user", id)).transpose()?;
    let store = data.open_existing_store(Purpose::Inspect).await?;
    match store.vintage().await? {
        Vintage::NoTables => bail!("the database has no tables of dengon's; check DENGON_DATABASE_URL"),
        // Migrating it here would pull the tables from under an older server.
        Vintage::Older => bail!("the database has an older format; upgrade the server, or run `dengon migrate`, first"),
        Vintage::Current => {}
    }
    if let Some(user) = &user {
        ensure!(!store.existing_users(from_ref(user)).await?.is_empty(), "there is no user {:?}", user.0);
    }
    folder::claim(target)?;
    let (objects, moment) = (data.open_objects()?, store.moment().await?);
    let summary = Exporter::new(&moment.db, &objects, user, target)?.run().await?;
    drop(moment);
    store.close().await;
    print(&format!("Exported to {}:\n{summary}", target.display()))
}
