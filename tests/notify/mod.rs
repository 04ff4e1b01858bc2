//! Notifications, and the webhooks and pushes that carry them out.

mod log_webhooks;
pub mod notifications;
mod push;
pub mod webhooks;
