//! What every write works with: what it asks for, what it then holds, and what it brings about.

// Decisions.
pub mod effects;
pub mod scope;
pub mod working_set;
