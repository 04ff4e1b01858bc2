//! The write path: lock and load a scope, decide in memory, save what changed, and announce it.

pub mod batch;
mod commit;
mod load;
pub mod own_thread;
pub mod throttle;
pub mod writer;
