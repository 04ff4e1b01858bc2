//! Messages and what they hold: files, replies, reactions, pins and stickers. Search too.

pub mod attachments;
pub mod cards;
pub mod messages;
pub mod pins;
pub mod reactions;
pub mod replies;
pub mod revising;
pub mod search;
pub mod sending;
pub mod stickers;
