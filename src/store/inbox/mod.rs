//! Inboxes, their staff and their inquiries: status, handling, the log, broadcasts and the report.

pub mod broadcasts;
pub mod inboxes;
pub mod inquiries;
mod labels;
pub mod log;
mod marks;
pub mod queue;
mod report;
pub mod runs;
mod saved_replies;
mod tallies;
