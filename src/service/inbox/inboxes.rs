//! Inboxes and their staff.

use std::collections::HashMap;
use std::sync::Arc;

use crate::domain::error::{About, Result};
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::staffing::{StaffChange, Staffing};
use crate::domain::inbox::{Inbox, InboxKind, InboxRole, InboxUpdate, IntakeMode, Staff, StaffedInbox};
use crate::domain::limits;
use crate::domain::page::{Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::policy::InboxAccess;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;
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
        let supervisor_id = update.supervisor_id.clone().flatten();
        let scope = Scope::of(caller).users(staff.iter().flat_map(Staff::keys)).inbox(&update.id);
        self.writer
            .run(supervisor_id.iter().fold(scope, Scope::inbox), |set| {
                let stored = set.inboxes.get(&update.id).ok();
                let supervisor = supervisor_id.as_ref().and_then(|id| set.inboxes.get(id).ok());
                let inbox =
                    update.apply(stored.map(|staffed| &staffed.inbox), supervisor.map(|staffed| &staffed.inbox))?;
                staff
                    .iter()
                    .flat_map(Staff::keys)
                    .try_for_each(|member| set.people.get(member).map(drop).about(member))?;
                let staff = staff.or_else(|| stored.map(|staffed| staffed.staff.clone())).unwrap_or_default();
                set.inboxes.put(inbox.clone(), staff);
                Ok(inbox)
            })
            .await
    }

    /// With no `role`, it removes the user.
    pub async fn set_inbox_member(
        &self,
        caller: &Caller,
        id: &InboxId,
        user: UserId,
        role: Option<InboxRole>,
    ) -> Result<Inbox> {
        caller.require_backend()?;
        self.writer
            .run(Scope::of(caller).users([&user]).inbox(id), |set| {
                let StaffedInbox { inbox, mut staff } = StaffedInbox::clone(set.inboxes.get(id)?);
                set.people.get(&user)?;
                match role {
                    Some(role) => staff.insert(user, role),
                    None => staff.remove(&user),
                };
                limits::at_most("members", staff.len(), limits::INBOX_MEMBERS)?;
                set.inboxes.put(inbox.clone(), staff);
                Ok(inbox)
            })
            .await
    }

    pub async fn set_intake(
        &self,
        caller: &Caller,
        id: &InboxId,
        intake: IntakeMode,
        url: Option<String>,
    ) -> Result<Inbox> {
        self.writer
            .run(Scope::of(caller).inbox(id), |set| {
                InboxAccess::judge_among(caller, id, &set.inboxes)?.require_manager()?;
                let StaffedInbox { mut inbox, staff } = StaffedInbox::clone(set.inboxes.get(id)?);
                inbox.set_intake(intake, url)?;
                set.inboxes.put(inbox.clone(), staff);
                Ok(inbox)
            })
            .await
    }
}

impl Write {
    /// Part of every commit: takes from former staff what they may no longer have. Returns the inquiries whose
    /// assignment or escalation may have to end.
    pub(in crate::service) async fn save_inboxes(&mut self) -> Result<Vec<ConversationId>> {
        let (WorkingSet { inboxes, effects, .. }, tx) = (&mut self.set, &self.tx);
        let mut affected = Vec::new();
        for (before, after) in inboxes.0.changes().collect::<Vec<_>>() {
            tx.save_inbox(before.map(Arc::as_ref), after).await?;
            let inbox = &after.inbox;
            let (earlier, now) =
                (before.map(|before| Staffing::of(before, inboxes)).unwrap_or_default(), Staffing::of(after, inboxes));
            let leaving: Vec<UserId> =
                earlier.members.keys().filter(|user| !now.members.contains_key(user)).cloned().collect();
            let supervised = match inbox.kind {
                InboxKind::Team if !leaving.is_empty() => tx.supervised(&inbox.id, &leaving).await?,
                _ => Default::default(),
            };
            let mut change = StaffChange::new(&inbox.id, &earlier, &now, &supervised);
            let former_team = before.and_then(|before| before.inbox.supervisor_id.as_ref());
            if let Some(team) = former_team.filter(|team| inbox.supervisor_id.as_ref() != Some(team)) {
                // Also those who are on the new team too, and so lose nothing but rows of the old one's queue.
                change.resync.extend(earlier.supervisors.into_keys());
                affected.extend(tx.escalated_from(&inbox.id, team).await?);
            }
            if !change.lost.is_empty() {
                let losers: Vec<UserId> = change.lost.keys().cloned().collect();
                tx.forget_staff_notifications(&losers).await?;
                affected.extend(tx.assigned_to(&losers).await?);
            }
            effects.events.extend(change.events());
        }
        Ok(affected)
    }
}
