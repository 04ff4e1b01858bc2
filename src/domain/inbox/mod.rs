//! Inboxes, their staff and their inquiries: status, handling, the log and notes, broadcasts and the report.

// Records.
pub mod broadcast;
pub mod inquiry;
pub mod log;
pub mod log_page;
mod record;
pub mod report;

// Decisions.
pub mod broadcasting;
pub mod handling;
pub mod logging;
pub mod managing;
pub mod notes;
pub mod opening;
pub mod staffing;
pub mod status;

pub use self::record::*;
