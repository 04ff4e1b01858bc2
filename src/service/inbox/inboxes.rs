//! Inboxes and their staff.

use std::collections::HashMap;
use std::sync::Arc;

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::inquiry::InquiryStatus;
use crate::domain::inbox::queue::Tally;
use crate::domain::inbox::settings::{CLOSED_MESSAGE, InboxSettings, SettingsUpdate, TimeLimit};
use crate::domain::inbox::staffing::{StaffChange, Staffing};
use crate::domain::inbox::{
    Inbox, InboxKind, InboxList, InboxRole, InboxUpdate, IntakeMode, Staff, StaffedInbox, managing,
};
use crate::domain::page::{Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::time::Timestamp;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;
use crate::service::Service;
use crate::service::write::writer::Write;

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

    pub async fn inbox_pages(&self, pages: &[(InboxList, PageRequest<InboxId>)]) -> Result<Vec<Page<Inbox>>> {
        Ok(pages.iter().zip(self.store.inbox_pages(pages).await?).map(|((_, page), found)| page.page(found)).collect())
    }

    /// For each inbox, the counts of what it lists.
    pub async fn queue_counts(&self, ids: &[InboxId]) -> Result<Vec<HashMap<Tally, i32>>> {
        let wanted = Vec::from_iter(InquiryStatus::ALL.map(Tally::Status).into_iter().chain([Tally::Snoozed]));
        let stored = self.store.tallies(ids, &wanted).await?;
        let count = |id: &InboxId, tally: &Tally| stored.get(&(id.clone(), tally.clone())).copied().unwrap_or(0);
        Ok(ids.iter().map(|id| wanted.iter().map(|tally| (tally.clone(), count(id, tally))).collect()).collect())
    }

    /// `staff`, when it is given, replaces the inbox's members.
    pub async fn upsert_inbox(&self, caller: &Caller, update: InboxUpdate, staff: Option<Staff>) -> Result<Inbox> {
        caller.require_backend()?;
        staff.iter().try_for_each(managing::require_within_limit)?;
        let scope = Scope::of(caller).barrier().users(staff.iter().flat_map(Staff::keys)).inbox(&update.id);
        let scope = update.new_supervisor().into_iter().fold(scope, Scope::inbox);
        self.writer.run(scope, |set| managing::upsert(&mut set.inboxes, &set.people, update, staff)).await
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
        let scope = Scope::of(caller).barrier().users([&user]).inbox(id);
        self.writer.run(scope, |set| managing::set_member(&mut set.inboxes, &set.people, id, user, role)).await
    }

    pub async fn set_intake(
        &self,
        caller: &Caller,
        id: &InboxId,
        intake: IntakeMode,
        url: Option<String>,
    ) -> Result<Inbox> {
        let scope = Scope::of(caller).changing_inbox(id);
        self.writer.run(scope, |set| managing::set_intake(&mut set.inboxes, &set.people, caller, id, intake, url)).await
    }

    /// Asks a question of an inbox's opening hours, which may take a count through a whole year.
    pub async fn by_the_hours(
        &self,
        caller: &Caller,
        inbox: Arc<Inbox>,
        question: impl FnOnce(&InboxSettings) -> Option<Timestamp> + Send + 'static,
    ) -> Result<Option<Timestamp>> {
        match inbox.settings.hours {
            Some(_) => self.compute(caller, move || question(&inbox.settings)).await,
            None => Ok(question(&inbox.settings)),
        }
    }

    pub async fn configure_inbox(&self, caller: &Caller, id: &InboxId, update: SettingsUpdate) -> Result<Inbox> {
        let message = update.new_closed_message()?;
        let screening =
            self.match_rules(caller, message.as_deref().map(|text| (CLOSED_MESSAGE, text)).as_slice()).await?;
        let configure =
            |set: &mut WorkingSet| managing::configure(&mut set.inboxes, &set.people, caller, id, &update, &screening);
        let scope = Scope::of(caller).changing_inbox(id);
        let mut write = self.writer.begin(scope.clone()).await?;
        let inbox = configure(&mut write.set)?;
        // Only clearing a limit holds up the other nodes.
        if write
            .set
            .inboxes
            .0
            .changes()
            .any(|(before, after)| before.is_some_and(|before| before.bears_on_others(after)))
        {
            drop(write);
            return self.writer.run(scope.barrier(), configure).await;
        }
        write.commit().await.map(|()| inbox)
    }
}

impl Write {
    /// Part of every commit: takes from former staff what they may no longer have, and stops the timers of a limit
    /// that is gone. Returns the inquiries whose assignment or escalation may have to end.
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
                tx.stop_escalating(&inbox.id).await?;
            }
            for limit in
                before.map(|before| before.inbox.settings.limits_cleared_by(&inbox.settings)).unwrap_or_default()
            {
                tx.stop_timers(&inbox.id, limit).await?;
                // Their queues show when replies are due.
                change.resync.extend(now.everyone().into_iter().filter(|_| limit == TimeLimit::Reply).cloned());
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
