//! DMs, arranged chats and groups, and what conversations of every kind share: members, reading and typing.

// Records.
pub mod participants;
mod record;
pub mod typing;

// Decisions, and the state that they work on.
pub mod arranged;
pub mod direct;
pub mod freezing;
pub mod group;
pub mod reading;
pub mod state;

pub use self::record::*;
