//! DMs, arranged chats and groups, and what conversations of every kind share: members, reading and typing.

pub mod access;
pub mod members;
pub mod states;
