//! Inboxes, their staff and their inquiries: status, handling, the log, broadcasts and the report.

pub mod broadcasts;
pub mod inboxes;
pub mod inquiries;
pub mod log;
pub mod queue;
