//! Runs the jobs that are due. Every node does, with one job of each kind at a time, so that no kind holds up another.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use strum::VariantArray;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::{Service, in_background};
use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::job::{Job, JobKind, NextStep};
use crate::store::Lease;

/// Short, so that a dead node's job is soon taken up. A lease only saves work: if a step outlasts it and another node
/// joins in, both go by the state that they find under the write lock.
const LEASE: Duration = Duration::from_secs(1);
/// For jobs whose time comes, and for those that other nodes have left.
const POLL: Duration = Duration::from_millis(500);
const RETRY_AFTER: Duration = Duration::from_secs(2);

impl Service {
    /// One step of a job, small enough for other writes to pass in between.
    async fn step(&self, job: &Job) -> Result<NextStep> {
        match job {
            Job::Broadcasts => self.continue_broadcasts().await,
            Job::Erasure(user) => self.continue_erasure(user).await,
            Job::Sweep => self.sweep().await,
            Job::PruneOutbox => self.prune_outbox().await,
        }
    }

    /// A failure has been logged where it happened.
    async fn work_on(&self, lease: &Lease) -> Result<()> {
        loop {
            let stepped = AssertUnwindSafe(self.step(&lease.job)).catch_unwind().await;
            match stepped.ok().and_then(Result::ok).unwrap_or(NextStep::After(RETRY_AFTER)) {
                NextStep::Now if now() < lease.until => {}
                // It is due again by now, behind the jobs that have waited longer.
                NextStep::Now => return Ok(()),
                NextStep::After(wait) => return self.store.postpone_job(lease, now().plus(wait)).await,
                NextStep::Never => return self.store.finish_job(lease).await,
            }
        }
    }
}

/// Runs until it is dropped.
pub async fn run(service: Arc<Service>) {
    let (mut idle, mut running) = (JobKind::VARIANTS.to_vec(), JoinSet::new());
    loop {
        while let Ok(Some(lease)) = service.store.lease_job(&idle, now(), now().plus(LEASE)).await {
            let (service, kind) = (service.clone(), JobKind::from(&lease.job));
            idle.retain(|other| *other != kind);
            running.spawn(in_background(async move {
                // If the outcome cannot be recorded, the lease runs out and the job is run again.
                service.work_on(&lease).await.ok();
                kind
            }));
        }
        tokio::select! {
            Some(finished) = running.join_next() => idle.extend(finished),
            _ = timeout(POLL, service.writer.wakers.jobs.notified()) => {}
        }
    }
}
