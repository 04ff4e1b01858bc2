//! The limit on each user's writes, on this node.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering};

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use crate::domain::error::{Error, Result};
use crate::domain::ids::UserId;
use crate::domain::people::identity::Caller;
use crate::service::Service;

const BURST_SECONDS: u32 = 5;
/// Users who have gone quiet are forgotten once in this many writes.
const TIDY_EVERY: usize = 10_000;

pub struct Throttle {
    limiter: DefaultKeyedRateLimiter<UserId>,
    writes: AtomicUsize,
}

impl Throttle {
    pub fn new(per_second: u32) -> Option<Self> {
        let burst = NonZeroU32::new(per_second.saturating_mul(BURST_SECONDS))?;
        let quota = Quota::per_second(NonZeroU32::new(per_second)?).allow_burst(burst);
        Some(Self { limiter: RateLimiter::keyed(quota), writes: AtomicUsize::new(0) })
    }
}

impl Service {
    /// Counts one write against the caller's allowance. The backend has no limit.
    pub fn count_write(&self, caller: &Caller) -> Result<()> {
        let (Some(Throttle { limiter, writes }), Caller::User(user)) = (&self.throttle, caller) else { return Ok(()) };
        if writes.fetch_add(1, Ordering::Relaxed).is_multiple_of(TIDY_EVERY) {
            limiter.retain_recent();
        }
        limiter.check_key(user).map_err(|until| Error::rate_limited(until.wait_time_from(limiter.clock().now())))
    }
}
