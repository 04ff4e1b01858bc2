//! Inboxes and their settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::settings::{InboxSettings, SettingsUpdate};
use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::{InboxId, UserId};
use crate::domain::people::identity::{Identity, SenderRole, Subject};
use crate::domain::text::{self, Metadata, Patch};
use crate::domain::time::Timestamp;
use crate::domain::tracked::Tracked;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inbox {
    pub id: InboxId,
    pub kind: InboxKind,
    pub name: String,
    pub avatar_url: Option<String>,
    pub metadata: Option<Metadata>,
    pub intake: IntakeMode,
    pub external_contact_url: Option<String>,
    pub supervisor_id: Option<InboxId>,
    /// It is the moderation inbox, as at most one is.
    pub receives_reports: bool,
    pub settings: InboxSettings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum InboxKind {
    Shop,
    Team,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum InboxRole {
    Agent,
    Manager,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum IntakeMode {
    OnSite,
    External,
    Closed,
}

/// The other inboxes that a team's staff may page through.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InboxList {
    ShopsOf(InboxId),
    TeamsBeside(InboxId),
}

pub type Staff = BTreeMap<UserId, InboxRole>;

/// An inbox with its current members.
#[derive(Clone, Debug, PartialEq)]
pub struct StaffedInbox {
    pub inbox: Inbox,
    pub staff: Staff,
}

impl StaffedInbox {
    /// Whether becoming `changed` alters who may do what, or stops timers, so that it takes a barrier.
    pub fn bears_on_others(&self, changed: &Self) -> bool {
        (&self.staff, &self.inbox.supervisor_id, self.inbox.receives_reports)
            != (&changed.staff, &changed.inbox.supervisor_id, changed.inbox.receives_reports)
            || !self.inbox.settings.limits_cleared_by(&changed.inbox.settings).is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub struct StaffedInboxes(pub Tracked<InboxId, Arc<StaffedInbox>>);

impl StaffedInboxes {
    /// Takes in inboxes as they are stored.
    pub fn load(&mut self, inboxes: impl IntoIterator<Item = Arc<StaffedInbox>>) {
        self.0.load(inboxes.into_iter().map(|staffed| (staffed.inbox.id.clone(), staffed)));
    }

    pub fn put(&mut self, inbox: Inbox, staff: Staff) {
        self.0.put(inbox.id.clone(), Arc::new(StaffedInbox { inbox, staff }));
    }

    pub fn get(&self, id: &InboxId) -> Result<&Arc<StaffedInbox>> {
        self.0.get(id).ok_or_else(|| Error::not_found("inbox"))
    }

    /// An inbox, then its supervisor if it has one.
    pub fn with_supervisor(&self, id: &InboxId) -> Vec<Arc<StaffedInbox>> {
        let staffed = self.0.get(id);
        let supervisor = staffed.and_then(|staffed| self.0.get(staffed.inbox.supervisor_id.as_ref()?));
        staffed.into_iter().chain(supervisor).cloned().collect()
    }

    pub fn role(&self, inbox: &InboxId, user: &UserId) -> Option<InboxRole> {
        self.0.get(inbox)?.staff.get(user).copied()
    }
}

#[derive(Clone, Debug)]
pub struct InboxUpdate {
    pub id: InboxId,
    pub kind: InboxKind,
    pub name: String,
    pub avatar_url: Patch<String>,
    pub metadata: Patch<Metadata>,
    pub supervisor_id: Patch<InboxId>,
}

impl InboxUpdate {
    pub fn new_supervisor(&self) -> Option<&InboxId> {
        self.supervisor_id.as_ref()?.as_ref()
    }

    /// `supervisor` is the stored inbox that `supervisor_id` names, if there is one.
    pub fn apply(self, stored: Option<&Inbox>, supervisor: Option<&Inbox>) -> Result<Inbox> {
        text::key("name", &self.name)?;
        text::optional("avatarUrl", self.avatar_url.iter().flatten().next(), text::web_url)?;
        if stored.is_some_and(|stored| stored.kind != self.kind) {
            return Err(Error::invalid("kind", "stay what the inbox was created with"));
        }
        if self.new_supervisor().is_some() {
            if self.kind != InboxKind::Shop {
                return Err(Error::invalid("supervisorId", "be set on a SHOP only"));
            }
            if supervisor.ok_or_else(|| Error::not_found("inbox").on("supervisorId"))?.kind != InboxKind::Team {
                return Err(Error::invalid("supervisorId", "name a TEAM inbox"));
            }
        }
        let mut inbox = stored.cloned().unwrap_or(Inbox {
            id: self.id,
            kind: self.kind,
            name: String::new(),
            avatar_url: None,
            metadata: None,
            intake: IntakeMode::OnSite,
            external_contact_url: None,
            supervisor_id: None,
            receives_reports: false,
            settings: InboxSettings::default(),
        });
        inbox.name = self.name;
        text::apply(&mut inbox.avatar_url, self.avatar_url);
        text::apply(&mut inbox.metadata, self.metadata);
        text::apply(&mut inbox.supervisor_id, self.supervisor_id);
        Ok(inbox)
    }
}

impl Inbox {
    pub fn identity(&self) -> Identity {
        let subject = Subject::Inbox(self.id.clone());
        Identity { subject, name: self.name.clone(), avatar_url: self.avatar_url.clone() }
    }

    pub fn set_intake(&mut self, intake: IntakeMode, url: Option<String>) -> Result<()> {
        match &url {
            Some(url) => drop(text::url("externalContactUrl", url, &["https", "http", "mailto", "tel"])?),
            None if intake == IntakeMode::External => {
                return Err(Error::invalid("externalContactUrl", "be given for EXTERNAL intake"));
            }
            None => {}
        }
        (self.intake, self.external_contact_url) = (intake, url);
        Ok(())
    }

    pub fn configure(&mut self, update: &SettingsUpdate, now: Timestamp) -> Result<()> {
        let settings = update.applied_to(&self.settings, now)?;
        if settings.escalate_after.is_some() && self.kind != InboxKind::Team {
            return Err(Error::invalid("escalateAfterSeconds", "be set on a TEAM only"));
        }
        self.settings = settings;
        Ok(())
    }

    pub fn require_open(&self) -> Result<()> {
        match self.intake {
            IntakeMode::OnSite => Ok(()),
            IntakeMode::External => Err(Error::forbidden(
                Reason::IntakeExternal,
                "This inbox takes new inquiries elsewhere. Use its `externalContactUrl`.",
            )),
            IntakeMode::Closed => {
                Err(Error::forbidden(Reason::IntakeClosed, "This inbox takes no new inquiries now. Try again later."))
            }
        }
    }
}

impl From<InboxRole> for SenderRole {
    fn from(role: InboxRole) -> Self {
        match role {
            InboxRole::Agent => Self::Agent,
            InboxRole::Manager => Self::Manager,
        }
    }
}
