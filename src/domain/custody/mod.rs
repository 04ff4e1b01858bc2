//! What becomes of people's data: erasure.

// Records.
pub mod erasure;

// Decisions.
pub mod erasing;
