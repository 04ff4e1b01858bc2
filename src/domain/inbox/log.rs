//! An inquiry's log: notes and handling history, for staff. It is numbered apart from the messages, so that the
//! requester sees no gap. Team-only entries are numbered apart again, so that the shop sees none.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::inquiry::{InquirySnapshot, InquiryStatus};
use crate::domain::digest::Digest;
use crate::domain::error::{Error, Result};
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::people::identity::Actor;
use crate::domain::text;
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogEntry {
    pub conversation_id: ConversationId,
    /// From 1, without gaps. Team-only entries count down from -1.
    pub position: i32,
    pub kind: LogEntryKind,
    pub actor: Actor,
    /// A copy of the actor's id in a column of its own, by which an erasure finds the entry. It then clears this.
    pub actor_id: Option<UserId>,
    pub after_sequence: i32,
    pub body: Option<String>,
    pub status: Option<InquiryStatus>,
    pub assignee_id: Option<UserId>,
    pub request_key: Option<Digest>,
    /// The inbox, on an entry that sets SOLVED, so that its report can find those.
    pub solved_in: Option<InboxId>,
    pub created_at: Timestamp,
    /// On a team-only entry: how long the rest of the log was then.
    pub team_only_after: Option<i32>,
    pub deleted_at: Option<Timestamp>,
    pub label: Option<String>,
    /// The end of a snooze.
    pub until: Option<Timestamp>,
    /// Where it was transferred to.
    pub inbox_id: Option<InboxId>,
}

/// A new entry as the webhooks will tell of it, with the inquiry as it stood then.
#[derive(Clone, Debug)]
pub struct NewEntry {
    pub id: LogEntryId,
    pub visibility: Visibility,
    pub actor: Actor,
    pub at: Timestamp,
    pub inquiry: InquirySnapshot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum LogEntryKind {
    Note,
    StatusChanged,
    Assigned,
    Escalated,
    Deescalated,
    MessageDeleted,
    MessageRemoved,
    Labelled,
    Unlabelled,
    Snoozed,
    SnoozeEnded,
    Rated,
    Transferred,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogEntryId {
    pub conversation_id: ConversationId,
    pub position: i32,
}

impl LogEntryId {
    /// An id that dengon cannot have made is simply not found.
    pub fn parse(field: &'static str, id: &str) -> Result<Self> {
        text::label(field, id)?;
        let recognise = || {
            let (conversation, position) = id.strip_prefix("l_")?.split_once('_')?;
            let conversation_id = ConversationId(i64::from_str_radix(conversation, 16).ok()?);
            Some(Self { conversation_id, position: position.parse().ok()? })
        };
        recognise().filter(|parsed| parsed.to_string() == id).ok_or_else(|| Error::not_found("note"))
    }
}

impl fmt::Display for LogEntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "l_{:x}_{}", self.conversation_id.0, self.position)
    }
}

/// Where an entry stands in its log, as its cursor says. It is the same for every viewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum LogPlace {
    Shared(i32),
    /// After the shared entry at that position. They are numbered from 1.
    TeamOnly {
        after: i32,
        number: i32,
    },
}

impl LogEntry {
    pub fn id(&self) -> LogEntryId {
        LogEntryId { conversation_id: self.conversation_id, position: self.position }
    }

    pub fn place(&self) -> LogPlace {
        match self.team_only_after {
            Some(after) => LogPlace::TeamOnly { after, number: -self.position },
            None => LogPlace::Shared(self.position),
        }
    }

    /// Takes the next shared entry out of that numbering. `earlier` is how many team-only entries the log has had.
    pub fn make_team_only(&mut self, earlier: i32) {
        (self.position, self.team_only_after) = (-earlier - 1, Some(self.position - 1));
    }

    pub fn visibility(&self) -> Visibility {
        if self.team_only_after.is_some() { Visibility::Team } else { Visibility::Staff }
    }
}
