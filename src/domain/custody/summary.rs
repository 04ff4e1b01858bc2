//! The counts with which an import or an export ends.

use std::collections::BTreeMap;
use std::fmt;

use strum::IntoStaticStr;

use super::format::Line;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
pub enum Counted {
    #[strum(serialize = "users")]
    Users,
    #[strum(serialize = "inboxes")]
    Inboxes,
    #[strum(serialize = "conversations")]
    Conversations,
    #[strum(serialize = "messages")]
    Messages,
    #[strum(serialize = "notes")]
    Notes,
    #[strum(serialize = "files")]
    Files,
    #[strum(serialize = "read positions")]
    Reads,
    #[strum(serialize = "blocks")]
    Blocks,
    #[strum(serialize = "other lines")]
    Others,
    #[strum(serialize = "of the messages became tombstones, since their senders are erased")]
    Erased,
    #[strum(serialize = "of the inquiries are unassigned, since their assignees are not active staff")]
    Unassigned,
    #[strum(serialize = "conversations were merged into another with the same people and key")]
    Merged,
    #[strum(serialize = "read lines were for conversations that exist, where positions only move forward")]
    ReadsOfExisting,
    #[strum(serialize = "skipped: there already")]
    Existing,
    #[strum(serialize = "skipped: past retention")]
    PastRetention,
    #[strum(serialize = "skipped: older than the last message in their conversation")]
    TooOld,
    #[strum(serialize = "skipped: their conversation has been deleted")]
    Deleted,
    #[strum(serialize = "skipped: read lines of people who are not members")]
    NotMembers,
}

impl Counted {
    pub fn of(line: &Line) -> Self {
        match line {
            Line::User(_) => Self::Users,
            Line::Inbox(_) => Self::Inboxes,
            Line::Conversation(_) => Self::Conversations,
            Line::Message(_) => Self::Messages,
            Line::Note(_) => Self::Notes,
            Line::Read(_) => Self::Reads,
            Line::Block(_) | Line::InboxBlock(_) => Self::Blocks,
            Line::Device(_) | Line::BroadcastOptOut(_) | Line::StickerSet(_) | Line::LogEntry(_) => Self::Others,
        }
    }
}

#[derive(Debug, Default)]
pub struct Summary(BTreeMap<Counted, usize>);

impl Summary {
    pub fn add(&mut self, what: Counted, count: usize) {
        if count > 0 {
            *self.0.entry(what).or_default() += count;
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(what, count)| self.add(what, count));
    }
}

/// A line for each count. That of messages is there even if it is 0.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts = self.0.clone();
        counts.entry(Counted::Messages).or_default();
        counts.into_iter().try_for_each(|(what, count)| writeln!(f, "{count:>10} {}", <&str>::from(what)))
    }
}
