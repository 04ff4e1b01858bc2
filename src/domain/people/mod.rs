//! Users, their identities and their blocks.

// Records.
pub mod identity;
mod loaded;
pub mod user;

pub use self::loaded::People;
