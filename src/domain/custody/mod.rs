//! What becomes of people's data: erasure, retention, import and export.

// Records.
pub mod erasure;
pub mod format;
pub mod imported;
pub mod parsing;
pub mod spelling;
pub mod summary;

// Decisions.
pub mod access_request;
pub mod erasing;
pub mod expiring;
pub mod exporting;
pub mod import;
