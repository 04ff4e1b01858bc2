//! What a running operation holds of the room that the node has for all its callers.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::OwnedSemaphorePermit;

type Slot = Mutex<Option<OwnedSemaphorePermit>>;

tokio::task_local! {
    static HELD: Weak<Slot>;
}

/// Dropping it gives the room back. The default holds none.
#[derive(Default)]
pub struct NodeRoom(Option<Arc<Slot>>);

impl NodeRoom {
    pub fn new(permit: OwnedSemaphorePermit) -> Self {
        Self(Some(Arc::new(Mutex::new(Some(permit)))))
    }

    pub fn lent(&self) -> LentRoom {
        LentRoom(self.0.as_ref().map(Arc::downgrade).unwrap_or_default())
    }
}

/// It does not keep the room from being given back.
pub struct LentRoom(Weak<Slot>);

impl LentRoom {
    /// Lets `operation` call [`stepping_aside`].
    pub fn to<F: Future>(self, operation: F) -> impl Future<Output = F::Output> {
        HELD.scope(self.0, operation)
    }
}

/// Gives the operation's room to others while it waits on another server, and then queues for it again. It keeps its
/// caller's own share.
pub(super) async fn stepping_aside<T>(wait: impl Future<Output = T>) -> T {
    let slot = HELD.try_with(Weak::upgrade).ok().flatten();
    let permit = slot.as_ref().and_then(|slot| slot.lock().take());
    let given_up = permit.map(|permit| (permit.semaphore().clone(), permit.num_permits() as u32));
    let outcome = wait.await;
    if let Some((slot, (room, amount))) = slot.zip(given_up) {
        let permit = room.acquire_many_owned(amount).await.ok();
        *slot.lock() = permit;
    }
    outcome
}
