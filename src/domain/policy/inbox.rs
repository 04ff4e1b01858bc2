//! Who may work an inbox.

use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::InboxId;
use crate::domain::inbox::{Inbox, InboxKind, InboxRole, StaffedInboxes};
use crate::domain::people::identity::Caller;
use crate::domain::safety::suspension::Standing;

pub(super) fn staff_only() -> Error {
    Error::forbidden(Reason::StaffOnly, "Only this inbox's staff can do this.")
}

pub(super) fn managers_only() -> Error {
    Error::forbidden(Reason::StaffOnly, "Only this inbox's managers can do this.")
}

/// The right to work one inbox: for its staff, its supervising team and the backend.
#[derive(Clone, Debug)]
pub struct InboxAccess {
    caller: Caller,
    inbox_id: InboxId,
    kind: InboxKind,
    own_role: Option<InboxRole>,
    supervises: bool,
}

impl InboxAccess {
    pub fn judge(caller: &Caller, inbox: &Inbox, role_in: impl Fn(&InboxId) -> Option<InboxRole>) -> Result<Self> {
        let own_role = role_in(&inbox.id);
        let supervises = inbox.supervisor_id.as_ref().and_then(role_in).is_some();
        if own_role.is_none() && !supervises && *caller != Caller::Backend {
            return Err(staff_only());
        }
        Ok(Self { caller: caller.clone(), inbox_id: inbox.id.clone(), kind: inbox.kind, own_role, supervises })
    }

    /// For a write, which has loaded the inbox and its supervisor with all their staff.
    pub fn judge_among(caller: &Caller, id: &InboxId, inboxes: &StaffedInboxes) -> Result<Self> {
        Self::judge(caller, &inboxes.get(id)?.inbox, |id| inboxes.role(id, caller.user_id()?))
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn inbox_id(&self) -> &InboxId {
        &self.inbox_id
    }

    pub fn kind(&self) -> InboxKind {
        self.kind
    }

    pub fn own_role(&self) -> Option<InboxRole> {
        self.own_role
    }

    /// Whether the caller sees what is for the team alone in its inquiries.
    pub fn is_team(&self) -> bool {
        self.kind == InboxKind::Team || self.supervises || self.caller == Caller::Backend
    }

    pub fn require_member(&self, standing: Standing) -> Result<()> {
        if self.own_role.is_some() || self.caller == Caller::Backend {
            return standing.require_good();
        }
        Err(Error::forbidden(Reason::StaffOnly, "Only this inbox's own members can do this."))
    }

    pub fn require_manager(&self, standing: Standing) -> Result<()> {
        if self.own_role == Some(InboxRole::Manager) || self.caller == Caller::Backend {
            return standing.require_good();
        }
        Err(managers_only())
    }
}
