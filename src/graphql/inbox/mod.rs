//! Inboxes, their staff and their inquiries: status, handling, labels, settings, the log, broadcasts and the report.

pub mod broadcasts;
pub mod handling;
pub mod inboxes;
pub mod inquiries;
pub mod labels;
pub mod ratings;
pub mod report;
pub mod saved_replies;
pub mod settings;
