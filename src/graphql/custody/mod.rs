//! What becomes of people's data: finding it, erasure, deletion, and shutting sessions out.

pub mod deletion;
pub mod erasure;
pub mod finding;
pub mod sessions;
