//! Messages and what they hold: files, replies, reactions, pins and stickers. Search too.

pub mod attachment;
pub mod content;
pub mod emoji;
pub mod fold;
pub mod pin;
pub mod reaction;
mod record;
pub mod reply;
pub mod revise;
pub mod search;
pub mod send;
pub mod sticker;

pub use self::record::*;
