//! DMs, arranged chats and groups, and what conversations of every kind share: members, reading and typing.

pub mod arranged;
pub mod conversations;
pub mod direct;
pub mod groups;
pub mod reading;
pub mod typing;
