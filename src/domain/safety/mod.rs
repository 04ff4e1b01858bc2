//! Safety among strangers: reports, suspension, content rules and the send check.

// Records.
pub mod pattern;
pub mod report;
pub mod rules;
pub mod suspension;

// Decisions.
pub mod moderating;
pub mod reporting;
pub mod screening;
pub mod suspending;
