//! The notification list, and whom a message notifies.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use crate::domain::conversation::state::ConversationState;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::message::{Extras, Message};
use crate::domain::people::identity::Subject;
use crate::domain::people::user::People;
use crate::domain::time::Timestamp;

/// A user has at most one of each kind per conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notification {
    pub user_id: UserId,
    pub conversation_id: ConversationId,
    pub kind: NotificationKind,
    /// So that it can go when its user stops staffing the inbox.
    pub inbox_id: Option<InboxId>,
    pub sequence: Option<i32>,
    pub read: bool,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum NotificationKind {
    Message,
    Mention,
    Assigned,
    Escalated,
}

impl NotificationKind {
    pub fn stands_for(self, user: &UserId, message: &Extras) -> bool {
        message.deleted_at.is_none() && (self != Self::Mention || message.still_mentions(user))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum NotificationLevel {
    All,
    Mentions,
    None,
}

impl NotificationLevel {
    pub fn admits(self, kind: NotificationKind) -> bool {
        match self {
            Self::All => true,
            Self::Mentions => kind != NotificationKind::Message,
            Self::None => false,
        }
    }
}

/// A replacement has an id of its own, so marking the one that was seen never marks a newer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotificationId {
    pub conversation_id: ConversationId,
    pub created_at: Timestamp,
}

impl NotificationId {
    pub fn parse(id: &str) -> Option<Self> {
        let (conversation, created_at) = id.strip_prefix("n_")?.split_once('_')?;
        let number = |digits| i64::from_str_radix(digits, 16).ok();
        Some(Self {
            conversation_id: ConversationId(number(conversation)?),
            created_at: Timestamp(number(created_at)?),
        })
    }
}

impl fmt::Display for NotificationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n_{:x}_{:x}", self.conversation_id.0, self.created_at.0)
    }
}

impl Notification {
    /// As it is once its user has read this far.
    pub fn read_up_to(self, last_read_sequence: i32) -> Self {
        Self { read: self.read || self.sequence.is_some_and(|sequence| sequence <= last_read_sequence), ..self }
    }

    pub fn id(&self) -> NotificationId {
        NotificationId { conversation_id: self.conversation_id, created_at: self.created_at }
    }
}

pub type Notified = BTreeMap<UserId, NotificationKind>;

pub fn for_message(state: &ConversationState, people: &People, message: &Message) -> Notified {
    let mut notified = Notified::new();
    let mut notify = |users: &mut dyn Iterator<Item = &UserId>, kind| {
        notified.extend(users.map(|user| (user.clone(), kind)));
    };
    match (&state.inquiry, &message.acting_as.subject) {
        (Some(inquiry), Subject::User(_)) => {
            notify(&mut state.staff_of(&inquiry.inbox_id).chain(&inquiry.assignee_id), NotificationKind::Message)
        }
        _ => notify(&mut state.members().map(|member| &member.user_id), NotificationKind::Message),
    }
    for mention in &message.extras.mentions {
        match &mention.subject {
            Subject::Inbox(inbox) => notify(&mut state.staff_of(inbox), NotificationKind::Mention),
            subject => notify(&mut subject.user_id().into_iter(), NotificationKind::Mention),
        }
    }
    notified.retain(|user, _| !is_kept_from(state, people, message, user));
    notified
}

/// Nobody is notified of their own message, or of one from someone whom they block.
fn is_kept_from(state: &ConversationState, people: &People, message: &Message, user: &UserId) -> bool {
    let blocked = |sender: &UserId| state.inquiry.is_none() && people.blocks(user, sender);
    message.sender.as_ref().is_some_and(|sender| sender.user_id == *user || blocked(&sender.user_id))
}

/// Moves each MESSAGE among `orphans`, whose own message is gone, to the newest earlier one that is unread and not
/// from someone blocked. `earlier` are undeleted, newest first. Returns those that moved, and those that go.
pub fn fall_back(
    state: &ConversationState,
    people: &People,
    mut orphans: Vec<Notification>,
    earlier: &[Arc<Message>],
) -> (Vec<Notification>, Vec<Notification>) {
    let mut moved = Vec::new();
    for message in earlier {
        let fits = |orphan: &mut Notification| {
            let reader = state.participants.get(&orphan.user_id);
            let last_read = reader.map_or(0, |reader| reader.last_read_sequence);
            orphan.kind == NotificationKind::Message
                && (last_read + 1..orphan.sequence.unwrap_or(0)).contains(&message.sequence)
                && reader.map_or(message.uncounted.is_none(), |reader| reader.counts(message.uncounted))
                && !is_kept_from(state, people, message, &orphan.user_id)
        };
        let fitting = orphans.extract_if(.., fits);
        moved.extend(fitting.map(|orphan| Notification { sequence: Some(message.sequence), ..orphan }));
        if orphans.is_empty() {
            break;
        }
    }
    (moved, orphans)
}
