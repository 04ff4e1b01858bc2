//! Safety among strangers: reports, suspension, inboxes' blocks, content rules and the send check.

pub mod content_rules;
pub mod inbox_blocks;
pub mod reports;
pub mod screening;
pub mod suspensions;
