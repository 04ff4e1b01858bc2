//! What becomes of people's data: erasure, retention, deletion, import, export and copy.

pub mod copying;
pub mod erasures;
pub mod exporting;
pub mod finding;
pub mod imported;
pub mod purging;
pub mod scratch;
