//! DMs and groups, and what conversations of every kind share: members, reading and typing.

mod access;
mod direct;
pub mod groups;
mod paging;
mod reading;
