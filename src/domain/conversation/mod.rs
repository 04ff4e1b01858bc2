//! DMs and groups, and what conversations of every kind share: members, reading and typing.

pub mod direct;
pub mod group;
pub mod reading;
mod record;
pub mod state;
pub mod typing;

pub use self::record::*;
