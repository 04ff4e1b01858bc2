//! Inboxes, their staff and their inquiries: status, handling, the log, broadcasts and the report.

pub mod broadcast;
pub mod handling;
pub mod inquiry;
pub mod log;
mod record;
pub mod report;
pub mod staffing;

pub use self::record::*;
