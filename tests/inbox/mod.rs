//! Inboxes, their staff and their inquiries: status, handling, labels, hours, timers, the log, broadcasts and the report.

mod assigning;
pub mod broadcasts;
mod filters;
mod handling;
mod hours;
mod inboxes;
mod labels;
mod notes;
mod ratings;
mod rules_in_sql;
mod saved_replies;
mod snoozing;
pub mod status;
mod timers;
mod transfers;
