//! Safety among strangers: reports, suspension, inboxes' blocks and content rules.

pub mod content_rules;
pub mod reports;
pub mod sanctions;
