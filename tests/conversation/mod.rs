//! DMs, arranged chats and groups, and what conversations of every kind share: members, reading and typing.

mod access;
mod arranged;
mod direct;
mod freezing;
pub mod groups;
mod paging;
mod reading;
