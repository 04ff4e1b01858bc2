//! Notifications, and the webhooks and pushes that carry them out.

pub mod devices;
pub mod notifications;
pub mod pruning;
pub mod webhooks;
