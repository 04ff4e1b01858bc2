//! How a subscription's events reach its resolvers. Each waits for room in its user's share. One whose fields could not
//! be loaded is held back and resolved again, so that an outage loses none.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;

use super::room::Room;
use crate::service::Share;

const PAUSE: Duration = Duration::from_millis(500);

/// Shared by a subscription's resolver and the task that runs it, which take turns.
pub struct EventFlow {
    share: Arc<Share>,
    points: usize,
    /// For the answer that is being made.
    room: Mutex<Option<Room>>,
    started: AtomicBool,
    repeat: AtomicBool,
}

impl EventFlow {
    /// `room` is for the operation's start. Each event takes `points`.
    pub fn new(share: Arc<Share>, points: usize, room: Room) -> Self {
        Self { share, points, room: Mutex::new(Some(room)), started: false.into(), repeat: false.into() }
    }

    pub fn take_room(&self) -> Option<Room> {
        self.room.lock().take()
    }

    /// Asks for the last event again. False until a subscription has started, as when its guard fails.
    pub fn repeat(&self) -> bool {
        let started = self.started.load(Ordering::Relaxed);
        self.repeat.store(started, Ordering::Relaxed);
        started
    }

    pub fn of<T: Clone>(self: Arc<Self>, events: impl Stream<Item = T>) -> impl Stream<Item = T> {
        self.started.store(true, Ordering::Relaxed);
        self.take_room();
        stream::unfold((self, Box::pin(events), None::<T>), |(own, mut events, last)| async move {
            let event = match last.filter(|_| own.repeat.swap(false, Ordering::Relaxed)) {
                Some(last) => {
                    Box::pin(tokio::time::sleep(PAUSE)).await;
                    last
                }
                None => events.next().await?,
            };
            let room = Room::for_event(&own.share, own.points).await;
            own.share.wait_turn().await;
            *own.room.lock() = Some(room);
            Some((event.clone(), (own, events, Some(event))))
        })
    }
}
