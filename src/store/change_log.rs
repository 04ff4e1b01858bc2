//! The change log: each commit's events, under its number.

use dengon_entity::{change_log, head};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::database::db::Db;
use super::database::tx::Tx;
use super::record::record;
use super::values::Stored;
use crate::domain::error::Result;
use crate::domain::event::Event;

/// A node that falls further behind than this many commits sends RESYNC.
const KEPT: i64 = 10_000;
const PRUNE_EVERY: i64 = 100;

#[derive(Debug)]
pub struct Commit {
    pub n: i64,
    pub events: Vec<Event>,
}

/// What the log has after some commit.
pub enum LoggedCommits {
    Commits(Vec<Commit>),
    /// What happened up to this one is not known: the log no longer holds it, or a later version wrote it.
    LostThrough(i64),
}

record!(Commit in change_log { n, events });

impl Db {
    /// The number of the latest commit.
    pub async fn head(&self) -> Result<i64> {
        Ok(head::Entity::find().one(self).await?.map_or(0, |head| head.n))
    }

    pub async fn commits_after(&self, n: i64, limit: u64) -> Result<LoggedCommits> {
        let later = change_log::Entity::find().filter(change_log::Column::N.gt(n)).order_by_asc(change_log::Column::N);
        let rows = later.limit(limit).all(self).await?;
        // Not through `Record`, since an event that this version does not know is no failure.
        let read =
            |row: &change_log::Model| Some(Commit { n: row.n, events: Stored::from_sql(row.events.clone()).ok()? });
        let commits: Vec<Commit> = rows.iter().map_while(read).collect();
        Ok(match rows.first().map(|row| row.n) {
            Some(first) if first > n + 1 => LoggedCommits::LostThrough(self.head().await?),
            Some(first) if commits.is_empty() => {
                tracing::warn!(commit = first, "the change log has an event that this version does not know");
                LoggedCommits::LostThrough(first)
            }
            _ => LoggedCommits::Commits(commits),
        })
    }
}

impl Tx {
    /// Every commit has a row, with events or without, so that a gap always means that some were missed.
    pub async fn commit(self, events: Vec<Event>) -> Result<Commit> {
        let commit = Commit { n: self.head.n, events };
        self.insert(vec![&commit]).await?;
        if self.head.n % PRUNE_EVERY == 0 {
            change_log::Entity::delete_many()
                .filter(change_log::Column::N.lte(self.head.n - KEPT))
                .exec(&self.db)
                .await?;
        }
        self.finish().await.map(|()| commit)
    }
}
