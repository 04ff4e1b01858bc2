//! Notifications, and the webhooks and pushes that carry them out.

pub mod notifications;
mod push;
pub mod webhooks;
