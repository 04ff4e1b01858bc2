//! What all kinds of conversation have in common.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::domain::digest::Digest;
use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::message::UnreadExemption;
use crate::domain::notify::notification::NotificationLevel;
use crate::domain::page::ListPosition;
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::text::Metadata;
use crate::domain::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conversation {
    pub id: ConversationId,
    pub kind: ConversationKind,
    /// What makes it the only one of its sort: a DM's pair, a key with whose it is, or a reporter and what they reported.
    pub unique_key: Option<Digest>,
    pub key: Option<String>,
    /// A group's own. The other kinds are titled by who is in them.
    pub title: Option<String>,
    pub avatar_url: Option<String>,
    pub metadata: Option<Metadata>,
    /// In an arranged chat, one of its two people, so that a pair is kept in one way.
    pub creator: Caller,
    /// In a DM or an arranged chat, the person who is not the `creator`.
    pub peer_id: Option<UserId>,
    /// An arranged chat's. An inquiry has its own.
    pub subject: Option<String>,
    /// Its key and metadata are the backend's, and not a user's.
    pub managed: bool,
    pub frozen: bool,
    /// The messages before it have expired.
    pub first_sequence: i32,
    pub last_sequence: i32,
    pub revision: i32,
    /// Of those that have not expired.
    pub deleted_count: i32,
    /// How many of its undeleted messages staff do not count as unread: broadcasts, and closed messages.
    pub broadcast_count: i32,
    pub pin: Option<Pin>,
    pub created_at: Timestamp,
    pub last_activity_at: Timestamp,
    /// No message, log entry or evidence in it is older. Retention finds its work by this, and no send changes it.
    pub kept_since: Timestamp,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, VariantNames, IntoStaticStr, Serialize, Deserialize,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ConversationKind {
    Direct,
    Group,
    Inquiry,
    Arranged,
}

impl ConversationKind {
    pub const ALL: [Self; 4] = [Self::Direct, Self::Group, Self::Inquiry, Self::Arranged];

    /// `allowed` holds the kinds that this server lets users start.
    pub fn require_startable(self, allowed: &[Self]) -> Result<()> {
        if allowed.contains(&self) {
            return Ok(());
        }
        Err(Error::forbidden(Reason::BackendOnly, "Users cannot start this kind of conversation on this server."))
    }
}

impl Conversation {
    pub fn new(id: ConversationId, kind: ConversationKind, creator: Caller, now: Timestamp) -> Self {
        Self {
            id,
            kind,
            unique_key: None,
            key: None,
            title: None,
            avatar_url: None,
            metadata: None,
            managed: creator == Caller::Backend,
            creator,
            peer_id: None,
            subject: None,
            frozen: false,
            first_sequence: 1,
            last_sequence: 0,
            revision: 0,
            deleted_count: 0,
            broadcast_count: 0,
            pin: None,
            created_at: now,
            last_activity_at: now,
            kept_since: now,
        }
    }

    /// The other person in a DM or an arranged chat.
    pub fn other_than(&self, user: &UserId) -> Option<&UserId> {
        let peer = self.peer_id.as_ref()?;
        if peer == user { self.creator.user_id() } else { Some(peer) }
    }

    /// Staff who have not read or written here have no row, and all that counts is unread for them.
    pub fn unread_for_new_staff(&self) -> i32 {
        self.messages_after(0) - self.deleted_count - self.broadcast_count
    }

    /// How many it still holds after this sequence.
    pub fn messages_after(&self, sequence: i32) -> i32 {
        self.last_sequence - sequence.max(self.first_sequence - 1)
    }

    pub fn has_uncounted(&self) -> bool {
        self.deleted_count + self.broadcast_count > 0
    }

    pub fn list_position(&self) -> ListPosition {
        (self.last_activity_at, self.id)
    }

    pub fn creation_position(&self) -> ListPosition {
        (self.created_at, self.id)
    }

    /// Its time in its members' lists. Only a group has one before it has a message.
    pub fn listed_at(&self) -> Option<Timestamp> {
        (self.kind == ConversationKind::Group || self.last_sequence > 0).then_some(self.last_activity_at)
    }
}

/// One person's state in one conversation. Staff get one only when they read or write, and it gives them no access.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Participant {
    pub conversation_id: ConversationId,
    pub user_id: UserId,
    /// `None` for staff, and for those who have left a group.
    pub role: Option<MemberRole>,
    /// Someone who left a group keeps the row, as the record of where their words may be.
    pub departed: bool,
    pub joined_at: Timestamp,
    /// A copy of the conversation's, so that a member's list is one index scan.
    pub listed_at: Option<Timestamp>,
    pub last_read_sequence: i32,
    /// `None` until they have read or written: there is no receipt before that.
    pub read_at: Option<Timestamp>,
    pub unread_count: i32,
    pub has_sent: bool,
    pub notification_level: NotificationLevel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum MemberRole {
    Member,
    Owner,
}

impl Participant {
    /// Whether a message is among this person's unread ones until they have read it.
    pub fn counts_as_unread(&self, uncounted: Option<UnreadExemption>) -> bool {
        match uncounted {
            None => true,
            Some(UnreadExemption::ForStaff) => self.role.is_some(),
            Some(UnreadExemption::Deleted) => false,
        }
    }

    pub fn staff(conversation: &Conversation, user_id: UserId, now: Timestamp) -> Self {
        Self {
            conversation_id: conversation.id,
            user_id,
            role: None,
            departed: false,
            joined_at: now,
            listed_at: None,
            last_read_sequence: 0,
            read_at: None,
            unread_count: conversation.unread_for_new_staff(),
            has_sent: false,
            notification_level: NotificationLevel::All,
        }
    }

    /// A new member starts at the last message.
    pub fn member(conversation: &Conversation, user_id: UserId, role: MemberRole, now: Timestamp) -> Self {
        Self {
            role: Some(role),
            listed_at: conversation.listed_at(),
            last_read_sequence: conversation.last_sequence,
            unread_count: 0,
            ..Self::staff(conversation, user_id, now)
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ConversationFilter {
    pub kinds: Option<BTreeSet<ConversationKind>>,
    pub unread_only: bool,
    pub key: Option<String>,
    pub inbox_id: Option<InboxId>,
    pub managed: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub sequence: i32,
    pub by: Subject,
    pub at: Timestamp,
}
