//! Running an operation within its caller's share of the node.

pub mod event_flow;
pub mod executor;
pub mod meter;
pub mod outcome;
pub mod room;
mod schemas;
pub mod sign_in;
