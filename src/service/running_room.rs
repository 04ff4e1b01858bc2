//! What a running operation holds of its caller's share and of the node, and giving that up while it waits on another server.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::OwnedSemaphorePermit;

use super::shares::{Held, Resource};
use crate::domain::error::{Error, Reason, Result};

struct Slot {
    of_share: Held,
    of_node: Option<OwnedSemaphorePermit>,
    /// What it weighs while it only waits.
    weight: usize,
    /// It also holds one of the few rooms for a large answer, which it cannot give up.
    has_large_answer: bool,
}

tokio::task_local! {
    static LENT: Weak<Mutex<Slot>>;
}

fn current() -> Option<Arc<Mutex<Slot>>> {
    LENT.try_with(Weak::upgrade).ok().flatten()
}

/// Dropping it gives the room back.
pub struct RunningRoom(Arc<Mutex<Slot>>);

impl RunningRoom {
    pub fn new(of_share: Held, of_node: Option<OwnedSemaphorePermit>, weight: usize) -> Self {
        Self(Arc::new(Mutex::new(Slot { of_share, of_node, weight, has_large_answer: false })))
    }

    pub fn lent(&self) -> LentRoom {
        LentRoom(Arc::downgrade(&self.0))
    }

    /// Gives back the node's part.
    pub fn into_share(self) -> Held {
        self.0.lock().of_share.take_over()
    }

    /// For the operation that is running.
    pub fn note_large_answer() {
        if let Some(slot) = current() {
            slot.lock().has_large_answer = true;
        }
    }
}

/// It does not keep the room from being given back.
pub struct LentRoom(Weak<Mutex<Slot>>);

impl LentRoom {
    /// Lets `operation` call [`stepping_aside`].
    pub fn to<F: Future>(self, operation: F) -> impl Future<Output = F::Output> {
        LENT.scope(self.0, operation)
    }
}

/// Gives the operation's room to others during `wait`, and then queues for it again, in the usual order. Meanwhile it counts
/// among its caller's waiting requests, or else keeps their part of its room.
///
/// One with a large answer is refused. It would keep that room from everyone, and could then wait for ever behind
/// operations that wait for it.
pub(super) async fn stepping_aside<T>(wait: impl Future<Output = T>) -> Result<T> {
    let Some(slot) = current() else { return Ok(wait.await) };
    let (of_share, of_node) = {
        let mut slot = slot.lock();
        if slot.has_large_answer {
            let message =
                "The answer so far is too large to wait for the send check. Send this in a request of its own.";
            return Err(Error::bad_input(message).because(Reason::TooMany));
        }
        let waiting = slot.of_share.share().try_take(Resource::Waiting, slot.weight);
        let of_node = slot
            .of_node
            .take()
            .map(|permit| permit.semaphore().clone().acquire_many_owned(permit.num_permits() as u32));
        (waiting.map(|waiting| (waiting, slot.of_share.give_up())), of_node)
    };
    let outcome = wait.await;
    if let Some((_waiting, again)) = of_share {
        let held = again.await;
        slot.lock().of_share = held;
    }
    if let Some(again) = of_node {
        let permit = again.await.ok();
        slot.lock().of_node = permit;
    }
    Ok(outcome)
}
