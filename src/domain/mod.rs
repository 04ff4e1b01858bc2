//! The rules, as pure functions: no async, database, GraphQL, clock or randomness.

pub mod conversation;
pub mod custody;
pub mod digest;
pub mod error;
pub mod event;
pub mod ids;
pub mod inbox;
pub mod job;
pub mod limits;
pub mod message;
pub mod notify;
pub mod outcome;
pub mod page;
pub mod people;
pub mod policy;
pub mod roster;
pub mod safety;
pub mod text;
pub mod time;
pub mod tracked;
pub mod visibility;
pub mod write;

#[cfg(test)]
mod tests;
