//! Notifications, and the webhooks and pushes that carry them out.

// Records.
pub mod address;
pub mod device;
pub mod notification;
pub mod outbox;
pub mod webhook;

// Decisions.
pub mod notifying;
pub mod planning;
pub mod push;
pub mod webhook_body;
