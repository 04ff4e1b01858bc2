//! Users, their identities and their blocks.

// Records.
pub mod identity;
pub mod user;
