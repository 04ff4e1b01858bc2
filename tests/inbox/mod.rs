//! Inboxes, their staff and their inquiries: status, handling, the log, broadcasts and the report.

pub mod broadcasts;
mod handling;
mod inboxes;
mod notes;
mod rules_in_sql;
pub mod status;
