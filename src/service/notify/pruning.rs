//! The job that deletes deliveries that failed long ago.

use std::time::Duration;

use crate::clock::now;
use crate::domain::error::Result;
use crate::domain::job::NextStep;
use crate::domain::notify::outbox::FAILED_KEPT;
use crate::service::Service;

const PRUNE_EVERY: Duration = Duration::from_secs(3600);

impl Service {
    pub(in crate::service) async fn prune_outbox(&self) -> Result<NextStep> {
        let tx = self.store.begin_on_outbox().await?;
        tx.prune_deliveries(now().minus(FAILED_KEPT)).await?;
        tx.commit().await.map(|()| NextStep::After(PRUNE_EVERY))
    }
}
