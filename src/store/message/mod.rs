//! Messages and what they hold: files, replies, reactions, pins and stickers. Search too.

pub mod messages;
pub mod objects;
pub mod pages;
pub mod search;
pub mod search_index;
pub mod shown;
pub mod stickers;
pub mod uploads;
