//! What every write works with.

pub mod batch;
pub mod throttle;
pub mod writer;
