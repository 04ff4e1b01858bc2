//! What becomes of people's data: erasure.

mod erasure;
