//! Messages and what they hold: files, replies, reactions, pins and stickers. Search too.

pub mod files;
pub mod indexer;
pub mod messages;
pub mod revising;
pub mod search;
pub mod sending;
pub mod spool;
pub mod stickers;
pub mod sweep;
