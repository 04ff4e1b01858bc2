//! The change log: each commit's events, under its number.

use dengon_entity::{change_log, head};
use sea_orm::sea_query::{ExprTrait, Order, Query};

use super::database::db::{Db, Tx};
use super::record::{Record, record};
use super::select::col;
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
        let select = Query::select().expr(col(head::Column::N)).from(head::Entity).take();
        Ok(self.rows(&select, |cells| cells.next()).await?.pop().unwrap_or(0))
    }

    pub async fn commits_after(&self, n: i64, limit: u64) -> Result<LoggedCommits> {
        let number = || col(change_log::Column::N);
        let select = Commit::select().and_where(number().gt(n)).order_by_expr(number(), Order::Asc).limit(limit).take();
        let rows: Vec<(i64, Option<String>)> = self.rows(&select, |cells| Ok((cells.next()?, cells.next()?))).await?;
        let read = |(n, events): &(i64, Option<String>)| {
            Some(Commit { n: *n, events: serde_json::from_str(events.as_deref().unwrap_or("[]")).ok()? })
        };
        let commits: Vec<Commit> = rows.iter().map_while(read).collect();
        Ok(match rows.first() {
            Some(&(first, _)) if first > n + 1 => LoggedCommits::LostThrough(self.head().await?),
            Some(&(first, _)) if commits.is_empty() => {
                tracing::warn!(commit = first, "the change log has an event that this version does not know");
                LoggedCommits::LostThrough(first)
            }
            _ => LoggedCommits::Commits(commits),
        })
    }
}

impl Tx {
    /// Every commit has a row, with events or without, so that a gap always means that some were missed.
    pub async fn commit(mut self, events: Vec<Event>) -> Result<Commit> {
        let commit = Commit { n: self.n, events };
        self.insert(vec![&commit]).await?;
        if self.n % PRUNE_EVERY == 0 {
            let old = col(change_log::Column::N).lte(self.n - KEPT);
            self.delete(change_log::Entity, old).await?;
        }
        self.finish().await.map(|()| commit)
    }
}
