//! Inboxes, their staff and their inquiries: status, handling, the log, broadcasts and the report.

// Records.
pub mod broadcast;
pub mod inquiry;
pub mod log;
mod record;
pub mod report;

// Decisions.
pub mod broadcasting;
pub mod handling;
pub mod logging;
pub mod managing;
pub mod opening;
pub mod staffing;
pub mod status;

pub use self::record::*;
