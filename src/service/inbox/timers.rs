//! Running inquiries' timers. They go through the batches, so that thousands can fall due together while sends pass.

use futures_util::future::join_all;

use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::ids::ConversationId;
use crate::domain::inbox::timers;
use crate::domain::job::{Job, JobKind, NextStep};
use crate::domain::time::Timestamp;
use crate::domain::write::scope::Scope;
use crate::service::Service;

/// With the job's own inquiry, they leave room in a batch for other writes.
const TAKEN_ALONG: u64 = 100;

impl Service {
    /// It takes others that are due along, leased `until` then.
    pub(in crate::service) async fn run_timers(&self, id: ConversationId, until: Timestamp) -> Result<NextStep> {
        let leased = self.store.lease_jobs(JobKind::Timers, now(), until, TAKEN_ALONG).await?;
        let others = leased.into_iter().map(async |job| match job {
            Job::Timers(other) => self.run_timers_of(other).await.ok().map(|()| job),
            _ => None,
        });
        let (own, done) = tokio::join!(self.run_timers_of(id), join_all(others));
        self.store.finish_jobs(JobKind::Timers, &Vec::from_iter(done.into_iter().flatten()), until).await?;
        own.map(|()| NextStep::Never)
    }

    async fn run_timers_of(&self, id: ConversationId) -> Result<()> {
        self.batcher
            .run(Scope::default().conversation(id), move |set| {
                // It may have been deleted.
                if let Ok(state) = set.conversations.get_mut(id) {
                    timers::run(state, &mut set.effects);
                }
                Ok(())
            })
            .await
    }
}
