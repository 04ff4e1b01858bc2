//! Inboxes, their staff and their inquiries: status, handling, the log, broadcasts and the report.

pub mod broadcasts;
pub mod handling;
pub mod inboxes;
pub mod inquiries;
pub mod report;
