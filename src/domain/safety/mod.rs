//! Safety among strangers: reports, suspension, content rules and the send check.

// Records.
mod literals;
pub mod normal_form;
pub mod pattern;
pub mod report;
pub mod rules;
pub mod suspension;

// Decisions.
pub mod moderating;
pub mod reporting;
pub mod screening;
pub mod suspending;
