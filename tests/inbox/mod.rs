//! Inboxes, their staff and their inquiries: status, handling, the log, broadcasts and the report.

mod broadcasts;
mod handling;
mod inboxes;
pub mod status;
