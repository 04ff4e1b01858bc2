//! Who is calling, and the names under which things are said.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::{InboxId, UserId};
use crate::domain::visibility::Visibility;

/// Whom a credential stands for. It is stored as a user's id, or as null for the backend.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Caller {
    User(UserId),
    Backend,
}

impl Caller {
    pub fn user_id(&self) -> Option<&UserId> {
        match self {
            Self::User(id) => Some(id),
            Self::Backend => None,
        }
    }

    pub fn is(&self, user: &UserId) -> bool {
        self.user_id() == Some(user)
    }

    pub fn require_user(&self) -> Result<&UserId> {
        self.user_id().ok_or_else(|| Error::forbidden(Reason::UserOnly, "Call this with a user's token."))
    }

    pub fn require_backend(&self) -> Result<()> {
        match self {
            Self::Backend => Ok(()),
            Self::User(_) => Err(Error::forbidden(Reason::BackendOnly, "Call this with the backend key.")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum IdentityType {
    User,
    Inbox,
    System,
}

/// What an identity stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    User(UserId),
    Inbox(InboxId),
    System,
}

impl Subject {
    /// `None` when the type and the id do not go together, and so name nobody.
    pub fn parse(kind: IdentityType, id: Option<&str>) -> Result<Option<Self>> {
        Ok(match (kind, id.filter(|id| !id.is_empty())) {
            (IdentityType::User, Some(id)) => Some(Self::User(UserId::parse("subjectId", id)?)),
            (IdentityType::Inbox, Some(id)) => Some(Self::Inbox(InboxId::parse("subjectId", id)?)),
            (IdentityType::System, None) => Some(Self::System),
            _ => None,
        })
    }

    pub fn kind(&self) -> IdentityType {
        match self {
            Self::User(_) => IdentityType::User,
            Self::Inbox(_) => IdentityType::Inbox,
            Self::System => IdentityType::System,
        }
    }

    pub fn id(&self) -> Option<&str> {
        match self {
            Self::User(id) => Some(&id.0),
            Self::Inbox(id) => Some(&id.0),
            Self::System => None,
        }
    }

    pub fn user_id(&self) -> Option<&UserId> {
        match self {
            Self::User(id) => Some(id),
            _ => None,
        }
    }

    pub fn inbox_id(&self) -> Option<&InboxId> {
        match self {
            Self::Inbox(id) => Some(id),
            _ => None,
        }
    }

    /// Who may know the person who writes under this name.
    pub fn author_visibility(&self) -> Visibility {
        if matches!(self, Self::Inbox(_)) { Visibility::Staff } else { Visibility::Everyone }
    }

    /// One string per subject, for digests and keys.
    pub fn to_key(&self) -> String {
        format!("{}:{}", <&str>::from(self.kind()), self.id().unwrap_or_default())
    }
}

/// A subject with the name and picture that it had at some moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub subject: Subject,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub avatar_url: Option<String>,
}

impl Identity {
    pub fn system() -> Self {
        Self { subject: Subject::System, name: "System".into(), avatar_url: None }
    }
}

/// Who did something: the one type that messages, broadcasts and log entries record, and that events are made with.
///
/// The backend and the server are both stored, and shown, as nobody. What the server did reads back as the backend's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Actor {
    User(Sender),
    Backend,
    /// Acting by itself: in a job, or to keep a rule after some other change.
    #[default]
    Server,
}

impl Actor {
    pub fn user(&self) -> Option<&Sender> {
        match self {
            Self::User(user) => Some(user),
            Self::Backend | Self::Server => None,
        }
    }

    pub fn user_id(&self) -> Option<&UserId> {
        self.user().map(|user| &user.user_id)
    }

    pub fn is(&self, user: &UserId) -> bool {
        self.user_id() == Some(user)
    }
}

/// The real person behind something, with the name and role that they had then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sender {
    pub user_id: UserId,
    pub name: String,
    pub role: SenderRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr, VariantNames)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum SenderRole {
    Member,
    Owner,
    Requester,
    Agent,
    Manager,
}
