//! Notifications, and the webhooks and pushes that carry them out.

pub mod address;
pub mod device;
pub mod notification;
pub mod outbox;
pub mod push;
pub mod webhook;
