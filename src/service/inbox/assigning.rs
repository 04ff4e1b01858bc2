//! Assigning automatically. It is part of the commit, so that a send loads an inbox's members only when one must be chosen.

use std::collections::BTreeSet;

use crate::domain::error::Result;
use crate::domain::ids::ConversationId;
use crate::domain::inbox::assigning::{self, Workloads};
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::inbox::queue::Tally;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;
use crate::service::write::writer::Write;

impl Write {
    pub(in crate::service) async fn assign_automatically(&mut self) -> Result<()> {
        let asked = std::mem::take(&mut self.set.effects.to_assign);
        if asked.is_empty() {
            return Ok(());
        }
        self.load(&Scope::default().users(self.inquiries(&asked).filter_map(|inquiry| inquiry.assignee_id.as_ref())))
            .await?;
        let needy = self.inquiries(&asked).filter(|inquiry| assigning::needs_assignee(inquiry, &self.set.people));
        let inboxes = BTreeSet::from_iter(needy.map(|inquiry| inquiry.inbox_id.clone()));
        if inboxes.is_empty() {
            return Ok(());
        }
        let staffed = inboxes.iter().filter_map(|id| self.set.inboxes.0.get(id));
        let members = BTreeSet::from_iter(staffed.flat_map(|staffed| staffed.staff.keys().cloned()));
        self.load(&Scope::default().users(&members)).await?;
        let counters = Vec::from_iter(members.into_iter().map(Tally::AssignedTo));
        let stored = self.tx.tallies(&Vec::from_iter(inboxes), &counters).await?;

        let WorkingSet { conversations, people, effects, .. } = &mut self.set;
        let mut workloads = Workloads(stored);
        for (before, after) in conversations.0.changes() {
            workloads.count(before.and_then(|before| before.inquiry.as_ref()), -1);
            workloads.count(after.inquiry.as_ref(), 1);
        }
        for id in asked {
            assigning::assign(conversations.get_mut(id)?, people, &mut workloads, effects);
        }
        Ok(())
    }

    fn inquiries(&self, ids: &[ConversationId]) -> impl Iterator<Item = &Inquiry> {
        ids.iter().filter_map(|id| self.set.conversations.0.get(id)?.inquiry.as_ref())
    }
}
