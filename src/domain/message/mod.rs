//! Messages and what they hold: files, cards, replies, reactions, pins and stickers. Search too.

// Records.
pub mod attachment;
pub mod card;
pub mod content;
pub mod emoji;
pub mod fold;
mod record;
pub mod reply;
pub mod sticker;

// Decisions.
pub mod pin;
pub mod reaction;
pub mod revise;
pub mod search;
pub mod send;
pub mod sticker_choice;

pub use self::record::*;
