//! Safety among strangers: reports, inboxes' blocks and content rules.

pub mod content_rules;
pub mod inbox_blocks;
pub mod reports;
