//! Keeps one caller's reads from filling the queue for connections, however many fields their documents have.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

tokio::task_local! {
    static RATION: Arc<Semaphore>;
}

/// Each read that `work` runs outside a transaction takes one of `permits` first.
pub fn rationing_reads<F: Future>(permits: Arc<Semaphore>, work: F) -> impl Future<Output = F::Output> {
    RATION.scope(permits, work)
}

/// `None` for work that is not rationed.
pub async fn permit() -> Option<OwnedSemaphorePermit> {
    RATION.try_with(Arc::clone).ok()?.acquire_owned().await.ok()
}
