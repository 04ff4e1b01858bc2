//! Labels, and the names that each inbox has come to know.

use serde::{Deserialize, Serialize};

use crate::domain::digest::{Digest, Digester};
use crate::domain::error::Result;
use crate::domain::ids::InboxId;
use crate::domain::message::fold;
use crate::domain::time::Timestamp;
use crate::domain::visibility::Visibility;
use crate::domain::{limits, text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    pub team_only: bool,
}

impl Label {
    pub fn visibility(&self) -> Visibility {
        if self.team_only { Visibility::Team } else { Visibility::Staff }
    }

    pub fn key(&self) -> Digest {
        key_of(&self.name)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.team_only == other.team_only && self.key() == other.key()
    }
}

pub fn parse_name(field: &'static str, name: &str) -> Result<String> {
    let name = name.trim();
    text::not_blank(field, name)?;
    text::within(field, name, limits::LABEL_NAME).map(|()| name.into())
}

/// The same for all the spellings of one name.
pub fn key_of(name: &str) -> Digest {
    Digester::new("label").with("name", fold::without_case(name)).finish()
}

/// A name that has been used in an inbox, in its first spelling there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownLabel {
    pub inbox_id: InboxId,
    pub key: Digest,
    pub name: String,
    /// When one of the inbox's own members last applied it. Without that, it is not suggested.
    pub applied_at: Option<Timestamp>,
}
