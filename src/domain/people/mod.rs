//! Users, their identities and their blocks.

pub mod identity;
pub mod user;
