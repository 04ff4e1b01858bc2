//! An event whose fields could not be loaded is held back and resolved again, so that an outage loses none.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};

const PAUSE: Duration = Duration::from_millis(500);

/// Shared by a subscription's resolver and the task that runs it, which take turns.
#[derive(Default)]
pub struct Redelivery {
    offered: AtomicBool,
    wanted: AtomicBool,
}

impl Redelivery {
    /// False until a subscription has started, as when its guard fails: there is no event to repeat then.
    pub fn is_possible(&self) -> bool {
        self.offered.load(Ordering::Relaxed)
    }

    /// Asks for the last event again.
    pub fn request(&self) {
        self.wanted.store(true, Ordering::Relaxed);
    }

    pub fn of<T: Clone>(self: Arc<Self>, events: impl Stream<Item = T>) -> impl Stream<Item = T> {
        self.offered.store(true, Ordering::Relaxed);
        stream::unfold((self, Box::pin(events), None::<T>), |(own, mut events, last)| async move {
            let event = match last.filter(|_| own.wanted.swap(false, Ordering::Relaxed)) {
                Some(last) => {
                    Box::pin(tokio::time::sleep(PAUSE)).await;
                    last
                }
                None => events.next().await?,
            };
            Some((event.clone(), (own, events, Some(event))))
        })
    }
}
