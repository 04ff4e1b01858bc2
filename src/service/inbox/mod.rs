//! Inboxes, their staff and their inquiries: status, handling, the log, broadcasts and the report.

mod assigning;
pub mod broadcasts;
pub mod handling;
pub mod inboxes;
pub mod inquiries;
mod labels;
mod saved_replies;
mod timers;
mod transfers;
