//! Carries committed changes to subscribers, on this node and from the others.

mod follow;
mod hub;
mod mailbox;

pub use follow::{follow, spread_typing};
pub use hub::{Hub, SessionWatch, Subscription};
pub use mailbox::{Interest, Notice};
