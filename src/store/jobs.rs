//! The table of jobs. A node leases one by moving its time ahead, so a dead node's jobs simply fall due again.

use std::collections::BTreeMap;

use dengon_entity::job::{Column, Entity};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::database::connect::Store;
use super::database::tx::Tx;
use super::record::record;
use crate::domain::error::Result;
use crate::domain::job::{Job, JobKind};
use crate::domain::time::Timestamp;

struct JobRow {
    kind: JobKind,
    key: String,
    run_at: Timestamp,
}

record!(JobRow in job { kind, key, run_at });

/// A job that this node has taken. The lease is lost when another node takes it, or a write schedules it again.
pub struct Lease {
    pub job: Job,
    pub until: Timestamp,
}

impl Lease {
    /// Matches the job's row for as long as the lease is held.
    fn is_held(&self) -> Expr {
        let job = Column::Kind.eq(&JobKind::from(&self.job)).and(Column::Key.eq(self.job.key()));
        job.and(Column::RunAt.eq(&self.until))
    }
}

impl Tx {
    pub async fn schedule(&self, jobs: &BTreeMap<Job, Timestamp>) -> Result<()> {
        let row = |(job, &run_at): (&Job, _)| JobRow { kind: job.into(), key: job.key(), run_at };
        self.upsert(jobs.iter().map(row).collect::<Vec<_>>().iter().collect()).await
    }
}

/// Each change here is one statement on one row, outside any transaction, so none can deadlock with a write.
impl Store {
    /// Takes the job of these kinds that has been due the longest. While none is due, it writes nothing.
    pub async fn lease_job(&self, kinds: &[JobKind], now: Timestamp, until: Timestamp) -> Result<Option<Lease>> {
        let due = Entity::find()
            .filter(Column::RunAt.lte(&now))
            .filter(self.among(Column::Kind, kinds))
            .order_by_asc(Column::RunAt);
        while let Some(JobRow { kind, key, run_at }) = self.record(due.clone()).await? {
            let expired = Lease { job: Job::with_key(kind, key), until: run_at };
            let take = Entity::update_many().col_expr(Column::RunAt, Expr::val(&until)).filter(expired.is_held());
            if take.exec(&self.housekeeper).await?.rows_affected > 0 {
                return Ok(Some(Lease { until, ..expired }));
            }
        }
        Ok(None)
    }

    /// Does nothing if the lease has been lost.
    pub async fn postpone_job(&self, lease: &Lease, run_at: Timestamp) -> Result<()> {
        Entity::update_many()
            .col_expr(Column::RunAt, Expr::val(&run_at))
            .filter(lease.is_held())
            .exec(&self.housekeeper)
            .await?;
        Ok(())
    }

    /// Does nothing if the lease has been lost.
    pub async fn finish_job(&self, lease: &Lease) -> Result<()> {
        Entity::delete_many().filter(lease.is_held()).exec(&self.housekeeper).await?;
        Ok(())
    }
}
