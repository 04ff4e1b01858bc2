//! DMs and groups, and what conversations of every kind share: members, reading and typing.

pub mod conversations;
pub mod groups;
pub mod typing;
