//! Inboxes, their staff and their inquiries: status, handling, labels, hours, timers, the log, broadcasts and the report.

// Records.
pub mod broadcast;
pub mod deadlines;
pub mod hours;
pub mod inquiry;
pub mod label;
pub mod log;
pub mod log_page;
pub mod queue;
mod record;
pub mod report;
pub mod saved_reply;
pub mod settings;

// Decisions.
pub mod assigning;
pub mod broadcasting;
pub mod handling;
pub mod labelling;
pub mod logging;
pub mod managing;
pub mod notes;
pub mod opening;
pub mod rating;
pub mod receiving;
pub mod snoozing;
pub mod staffing;
pub mod status;
pub mod timers;
pub mod transferring;

pub use self::record::*;
