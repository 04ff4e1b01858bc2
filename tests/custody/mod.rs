//! What becomes of people's data: erasure.

pub mod erasure;
