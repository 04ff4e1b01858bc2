//! Inboxes and their staff.

use std::collections::HashMap;
use std::slice::from_ref;
use std::sync::Arc;

use crate::domain::error::{About, Result};
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::staffing::{StaffChange, Staffing};
use crate::domain::inbox::{Inbox, InboxKind, InboxRole, InboxUpdate, IntakeMode, Staff, StaffedInbox, StaffedInboxes};
use crate::domain::limits;
use crate::domain::page::{Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::policy::InboxAccess;
use crate::service::write::writer::Write;
use crate::service::{Service, StatusCounts};

impl Service {
    pub async fn inboxes(&self, ids: &[InboxId]) -> Result<HashMap<InboxId, Arc<Inbox>>> {
        Ok(self.store.inboxes(ids).await?.into_iter().map(|inbox| (inbox.id.clone(), Arc::new(inbox))).collect())
    }

    /// Each inbox with its members, followed by its supervisor with theirs.
    pub async fn staffed_inboxes(&self, ids: &[InboxId]) -> Result<Vec<Vec<Arc<StaffedInbox>>>> {
        let inboxes = self.store.staffed_inboxes(ids).await?;
        Ok(ids.iter().map(|id| inboxes.with_supervisor(id)).collect())
    }

    pub async fn roles(&self, pairs: &[(InboxId, UserId)]) -> Result<HashMap<(InboxId, UserId), InboxRole>> {
        self.store.roles(pairs).await
    }

    pub async fn inboxes_of(&self, user: &UserId, page: &PageRequest<InboxId>) -> Result<Page<Inbox>> {
        Ok(page.page(self.store.inboxes_of(user, Some(page)).await?))
    }

    pub async fn status_counts(&self, ids: &[InboxId]) -> Result<Vec<StatusCounts>> {
        let mut counts = self.store.status_counts(ids).await?;
        Ok(ids.iter().map(|id| counts.remove(id).unwrap_or_default()).collect())
    }

    /// `staff`, when it is given, replaces the inbox's members.
    pub async fn upsert_inbox(&self, caller: &Caller, update: InboxUpdate, staff: Option<Staff>) -> Result<Inbox> {
        caller.require_backend()?;
        limits::at_most("members", staff.as_ref().map_or(0, Staff::len), limits::INBOX_MEMBERS)?;
        let members: Vec<UserId> = staff.iter().flat_map(Staff::keys).cloned().collect();
        let write = self.writer.begin_as(caller, &members).await?;
        let supervisor_id = update.supervisor_id.clone().flatten();
        let ids: Vec<InboxId> = [update.id.clone()].into_iter().chain(supervisor_id.clone()).collect();
        let inboxes = write.tx.staffed_inboxes(&ids).await?;
        let stored = inboxes.get(&update.id).ok();
        let supervisor = supervisor_id.and_then(|id| inboxes.get(&id).ok());
        let inbox = update.apply(stored.map(|staffed| &staffed.inbox), supervisor.map(|staffed| &staffed.inbox))?;
        members.iter().try_for_each(|member| write.people.get(member).map(drop).about(member))?;
        let staff = staff.or_else(|| stored.map(|staffed| staffed.staff.clone())).unwrap_or_default();
        restaff(write, &inboxes, &inbox, staff).await.map(|()| inbox)
    }

    /// No role removes the user.
    pub async fn set_inbox_member(
        &self,
        caller: &Caller,
        id: &InboxId,
        user: UserId,
        role: Option<InboxRole>,
    ) -> Result<Inbox> {
        caller.require_backend()?;
        let write = self.writer.begin_as(caller, from_ref(&user)).await?;
        let inboxes = write.tx.staffed_inboxes(from_ref(id)).await?;
        let StaffedInbox { inbox, mut staff } = StaffedInbox::clone(inboxes.get(id)?);
        write.people.get(&user)?;
        match role {
            Some(role) => staff.insert(user, role),
            None => staff.remove(&user),
        };
        limits::at_most("members", staff.len(), limits::INBOX_MEMBERS)?;
        restaff(write, &inboxes, &inbox, staff).await.map(|()| inbox)
    }

    pub async fn set_intake(
        &self,
        caller: &Caller,
        id: &InboxId,
        intake: IntakeMode,
        url: Option<String>,
    ) -> Result<Inbox> {
        let mut write = self.writer.begin_as(caller, &[]).await?;
        let inboxes = write.tx.staffed_inboxes(from_ref(id)).await?;
        let mut inbox = inboxes.get(id)?.inbox.clone();
        InboxAccess::judge(caller, &inbox, |id| inboxes.role(id, caller.user_id()?))?.require_manager()?;
        inbox.set_intake(intake, url)?;
        write.tx.save_inbox(&inbox).await?;
        write.commit(&[]).await.map(|()| inbox)
    }
}

/// Stores an inbox with its new staff, and takes from everyone what they may no longer have.
/// `inboxes` holds the inbox as it was, and its old and new supervisors.
async fn restaff(mut write: Write, inboxes: &StaffedInboxes, inbox: &Inbox, staff: Staff) -> Result<()> {
    let staff_of = |id: Option<&InboxId>| {
        id.and_then(|id| inboxes.0.get(id)).map(|staffed| staffed.staff.clone()).unwrap_or_default()
    };
    let stored = inboxes.0.get(&inbox.id).map(|staffed| &staffed.inbox);
    let former_team = stored.and_then(|stored| stored.supervisor_id.as_ref());
    let before = Staffing { members: staff_of(Some(&inbox.id)), supervisors: staff_of(former_team) };
    let after = Staffing { members: staff, supervisors: staff_of(inbox.supervisor_id.as_ref()) };
    if stored != Some(inbox) {
        write.tx.save_inbox(inbox).await?;
    }
    write.tx.save_staff(&inbox.id, &before.members, &after.members).await?;

    let leaving: Vec<UserId> =
        before.members.keys().filter(|user| !after.members.contains_key(user)).cloned().collect();
    let supervised = match inbox.kind {
        InboxKind::Team if !leaving.is_empty() => write.tx.supervised(&inbox.id, &leaving).await?,
        _ => Default::default(),
    };
    let mut change = StaffChange::new(&inbox.id, &before, &after, &supervised);
    let mut affected = match former_team.filter(|team| inbox.supervisor_id.as_ref() != Some(team)) {
        Some(team) => {
            // Also those who are on the new team too, and so lose nothing but rows of the old one's queue.
            change.resync.extend(before.supervisors.keys().cloned());
            write.tx.escalated_from(&inbox.id, team).await?
        }
        None => Vec::new(),
    };
    if !change.lost.is_empty() {
        let losers: Vec<UserId> = change.lost.keys().cloned().collect();
        write.tx.forget_staff_notifications(&losers).await?;
        affected.extend(write.tx.assigned_to(&losers).await?);
    }
    write.effects.events.extend(change.events());
    write.commit_handover(affected).await
}
