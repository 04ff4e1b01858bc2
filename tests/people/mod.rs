//! Users, their identities and their blocks.

mod identity_provider;
mod sessions;
mod tokens;
mod upserts;
