//! The table of jobs. A node leases one by moving its time ahead, so a dead node's jobs simply fall due again.

use std::collections::BTreeMap;

use dengon_entity::job::{Column, Entity};
use sea_orm::sea_query::extension::postgres::PgFunc;
use sea_orm::sea_query::{Expr, ExprTrait, Func, LockBehavior, LockType};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select};

use super::database::connect::Store;
use super::database::tx::Tx;
use super::record::record;
use super::select::col;
use crate::domain::error::Result;
use crate::domain::job::{Job, JobKind};
use crate::domain::time::Timestamp;

struct JobRow {
    kind: JobKind,
    key: String,
    run_at: Timestamp,
}

record!(JobRow in job { kind, key, run_at });

impl JobRow {
    fn new(job: &Job, run_at: Timestamp) -> Self {
        Self { kind: job.into(), key: job.key(), run_at }
    }
}

/// A job's row as this node last set it. The lease is lost when another node takes it, or a write schedules it again.
pub struct Lease(JobRow);

impl Lease {
    pub fn kind(&self) -> JobKind {
        self.0.kind
    }

    pub fn job(&self) -> Result<Job> {
        Job::with_key(self.0.kind, &self.0.key)
    }

    /// Matches the job's row for as long as the lease is held.
    fn is_held(&self) -> Expr {
        Column::Kind.eq(&self.0.kind).and(Column::Key.eq(&self.0.key)).and(Column::RunAt.eq(&self.0.run_at))
    }
}

impl Tx {
    pub async fn schedule(&self, jobs: &BTreeMap<Job, Timestamp>) -> Result<()> {
        let rows: Vec<JobRow> = jobs.iter().map(|(job, run_at)| JobRow::new(job, *run_at)).collect();
        self.upsert(rows.iter().collect()).await
    }
}

/// Each change here is one statement, outside any transaction. It takes at most one row that a write could, or passes over
/// those that are locked. So none can deadlock with a write.
impl Store {
    pub async fn schedule_at_once(&self, job: &Job) -> Result<()> {
        self.housekeeper.upsert(vec![&JobRow::new(job, Timestamp::AT_ONCE)]).await
    }

    pub async fn has_job(&self, kind: JobKind) -> Result<bool> {
        Ok(self.record::<JobRow>(Entity::find().filter(Column::Kind.eq(&kind))).await?.is_some())
    }

    /// Makes the erasures that are set for after `latest` due at once.
    pub async fn bring_back_erasures(&self, latest: Timestamp) -> Result<()> {
        let stranded = Column::Kind.eq(&JobKind::Erasure).and(Column::RunAt.gt(&latest));
        let moving = Entity::update_many().col_expr(Column::RunAt, Expr::val(&Timestamp::AT_ONCE)).filter(stranded);
        moving.exec(&self.housekeeper).await?;
        Ok(())
    }

    /// Takes the job of these kinds that has been due the longest. While none is due, it writes nothing.
    pub async fn lease_job(&self, kinds: &[JobKind], now: Timestamp, until: Timestamp) -> Result<Option<Lease>> {
        let due = Entity::find()
            .filter(Column::RunAt.lte(&now))
            .filter(self.among(Column::Kind, kinds))
            .order_by_asc(Column::RunAt);
        while let Some(mut lease) = self.record(due.clone()).await?.map(Lease) {
            self.move_job(&mut lease, until).await?;
            if lease.0.run_at == until {
                return Ok(Some(lease));
            }
        }
        Ok(None)
    }

    /// Takes more of a kind that are due, for a step that does many at once. Their leases are not renewed.
    pub async fn lease_jobs(&self, kind: JobKind, now: Timestamp, until: Timestamp, most: u64) -> Result<Vec<Job>> {
        let due = Entity::find().filter(Column::RunAt.lte(&now)).order_by_asc(Column::RunAt).limit(most);
        let moving = Entity::update_many().col_expr(Column::RunAt, Expr::val(&until)).filter(self.unlocked(kind, due));
        let keys: Vec<String> = self.housekeeper.tuples(moving.into_query().returning_col(Column::Key)).await?;
        keys.iter().map(|key| Job::with_key(kind, key)).collect()
    }

    /// For jobs from [`Self::lease_jobs`]. One that has been scheduled again stays.
    pub async fn finish_jobs(&self, kind: JobKind, jobs: &[Job], leased_until: Timestamp) -> Result<()> {
        let Some(done) = self.if_among(Column::Key, &Vec::from_iter(jobs.iter().map(Job::key))) else { return Ok(()) };
        let held = Entity::find().filter(done.and(Column::RunAt.eq(&leased_until)));
        Entity::delete_many().filter(self.unlocked(kind, held)).exec(&self.housekeeper).await?;
        Ok(())
    }

    /// Matches those of `rows` that are of this kind, and that nobody else is changing.
    fn unlocked(&self, kind: JobKind, rows: Select<Entity>) -> Expr {
        let keys = rows.filter(Column::Kind.eq(&kind)).select_only().column(Column::Key);
        let keys = keys.lock_with_behavior(LockType::Update, LockBehavior::SkipLocked).into_query();
        // With `IN`, PostgreSQL runs the subquery again for each row while its statistics know of no such jobs.
        Column::Kind.eq(&kind).and(match self.is_shared() {
            true => col(Column::Key).eq(PgFunc::any(Func::cust("ARRAY").arg(keys))),
            false => Column::Key.in_subquery(keys),
        })
    }

    /// Renews the lease, or postpones the job. Does nothing if the lease has been lost.
    pub async fn move_job(&self, lease: &mut Lease, run_at: Timestamp) -> Result<()> {
        let moving = Entity::update_many().col_expr(Column::RunAt, Expr::val(&run_at)).filter(lease.is_held());
        if moving.exec(&self.housekeeper).await?.rows_affected > 0 {
            lease.0.run_at = run_at;
        }
        Ok(())
    }

    /// Does nothing if the lease has been lost.
    pub async fn finish_job(&self, lease: Lease) -> Result<()> {
        Entity::delete_many().filter(lease.is_held()).exec(&self.housekeeper).await?;
        Ok(())
    }
}
