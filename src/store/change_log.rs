//! The change log: each commit's events, under its number.

use std::collections::{BTreeMap, BTreeSet};

use dengon_entity::{change_log, head, roster};
use sea_orm::sea_query::{Expr, Query};
use sea_orm::{ColumnTrait, EntityTrait, Iterable, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use super::database::db::Db;
use super::database::deferred::{Rows, named};
use super::database::failure::log_as_internal;
use super::database::tx::{Tx, next_commit_number};
use super::record::record;
use super::values::Stored;
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::event::Event;
use crate::domain::roster::{OnRoster, Roster};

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

/// Whether the large audiences of logged events are loaded too. Without that, they are empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audiences {
    Load,
    Skip,
}

/// Each with its event's place in the commit.
type Rostered = Vec<(usize, OnRoster)>;

record!(Roster in roster { key, used_after, users });

/// `None` if a later version has written it, or one of its rosters is gone.
fn read(row: &change_log::Model, rostered: &Rostered, rosters: &[Roster]) -> Option<Commit> {
    let mut events: Vec<Event> = Stored::from_sql(row.events.clone()).ok()?;
    for (place, on_roster) in rostered {
        let Event::Conversation(event) = events.get_mut(*place)? else { return None };
        event.audience = on_roster.audience(rosters.iter().find(|roster| roster.key == on_roster.key())?)?;
    }
    Some(Commit { n: row.n, events })
}

impl Db {
    /// The number of the latest commit.
    pub async fn head(&self) -> Result<i64> {
        Ok(head::Entity::find().one(self).await?.map_or(0, |head| head.n))
    }

    pub async fn commits_after(&self, n: i64, limit: u64, audiences: Audiences) -> Result<LoggedCommits> {
        let later = change_log::Entity::find().filter(change_log::Column::N.gt(n)).order_by_asc(change_log::Column::N);
        let rows = later.limit(limit).all(self).await?;
        // Not through `Record`, since an event that this version does not know is no failure.
        let wanted = |row: &change_log::Model| row.rostered.clone().filter(|_| audiences == Audiences::Load);
        let rostered: Vec<Rostered> = rows.iter().map_while(|row| Stored::from_sql(wanted(row)).ok()).collect();
        let keys: BTreeSet<Digest> = rostered.iter().flatten().map(|(_, on_roster)| on_roster.key()).collect();
        let rosters = match self.if_among(roster::Column::Key, &Vec::from_iter(keys)) {
            Some(theirs) => self.frequent_records(theirs).await?,
            None => Vec::new(),
        };
        let commits: Vec<Commit> =
            rows.iter().zip(&rostered).map_while(|(row, rostered)| read(row, rostered, &rosters)).collect();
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
    pub async fn commit(self, mut events: Vec<Event>) -> Result<Commit> {
        let n_as_read = self.head()?.n;
        let (logged, rostered, rosters) = encode(&mut events, n_as_read);
        if n_as_read % PRUNE_EVERY == 0 {
            self.prune_log(n_as_read - KEPT).await?;
        }
        self.upsert_except(rosters.values().collect(), &[roster::Column::Users]).await?;

        let (mut row, mut insert) = (Query::select(), Query::insert());
        insert.into_table(change_log::Entity).columns(change_log::Column::iter());
        let n = if self.is_shared() {
            let mut with = self.take_changes().unwrap_or_default();
            with.cte(named("numbered".into(), next_commit_number().returning_col(head::Column::N).take()));
            row.column(head::Column::N).exprs([logged, rostered].map(Expr::val)).from("numbered");
            insert.with_cte(with).returning_col(change_log::Column::N).select_from(row).map_err(log_as_internal)?;
            self.tuples(&insert).await?.pop().ok_or_else(|| log_as_internal("the head row is missing"))?
        } else {
            insert.values([Expr::val(n_as_read + 1), logged.into(), rostered.into()]).map_err(log_as_internal)?;
            self.change(head::Entity, Rows::Apart, next_commit_number()).await?;
            self.change(change_log::Entity, Rows::Apart, insert).await?;
            n_as_read + 1
        };
        self.finish().await.map(|()| Commit { n, events })
    }

    async fn prune_log(&self, through: i64) -> Result<()> {
        let commits = change_log::Entity::delete_many().filter(change_log::Column::N.lte(through));
        self.change(change_log::Entity, Rows::Apart, commits.into_query()).await?;
        // Later, since other nodes may have committed between a write's look at `head` and its own commit.
        let rosters = roster::Entity::delete_many().filter(roster::Column::UsedAfter.lte(through - KEPT));
        Ok(self.change(roster::Entity, Rows::MayOverlap, rosters.into_query()).await?)
    }
}

/// The events without their large audiences, what stands for those, and their rosters. It leaves `events` as they were.
fn encode(events: &mut Vec<Event>, used_after: i64) -> (Option<String>, Option<String>, BTreeMap<Digest, Roster>) {
    let (mut rostered, mut rosters, mut audiences) = (Rostered::new(), BTreeMap::new(), Vec::new());
    for (place, event) in events.iter_mut().enumerate() {
        if let Event::Conversation(event) = event
            && let Some(on_roster) = OnRoster::of(&event.audience)
        {
            let (key, audience) = (on_roster.key(), std::mem::take(&mut event.audience));
            let users = audience.iter().map(|recipient| recipient.user.clone());
            rosters.entry(key).or_insert_with(|| Roster { key, used_after, users: users.collect() });
            rostered.push((place, on_roster));
            audiences.push((place, audience));
        }
    }
    let logged = events.to_sql();
    for (place, audience) in audiences {
        if let Some(Event::Conversation(event)) = events.get_mut(place) {
            event.audience = audience;
        }
    }
    (logged, rostered.to_sql(), rosters)
}
