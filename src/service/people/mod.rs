//! Users, their identities and their blocks.

pub mod users;
