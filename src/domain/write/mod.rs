//! What every write works with: what it asks for, what it then holds, and what it brings about.

// Decisions work with these, so they may use the policy too.
pub mod effects;
pub mod locks;
pub mod scope;
pub mod turns;
pub mod working_set;
