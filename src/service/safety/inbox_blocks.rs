//! An inbox's block of a user.

use std::slice::from_ref;

use crate::domain::error::Result;
use crate::domain::event::Event;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::Inbox;
use crate::domain::outcome::Switch;
use crate::domain::page::{Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::domain::policy::InboxAccess;
use crate::domain::safety::suspension::Standing;
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;

impl Service {
    pub async fn set_inbox_block(
        &self,
        caller: &Caller,
        id: &InboxId,
        user: &UserId,
        blocked: Switch,
    ) -> Result<Inbox> {
        // Also before the barrier, so that only a manager can hold up all the nodes with it.
        let inboxes = self.store.staffed_inboxes(from_ref(id)).await?;
        InboxAccess::judge_among(caller, id, &inboxes)?.require_manager(Standing::Good)?;

        let mut write = self.writer.begin(Scope::of(caller).barrier().inbox(id).users([user])).await?;
        let Write { set, tx, .. } = &mut write;
        InboxAccess::judge_among(caller, id, &set.inboxes)?.require_manager(set.people.standing(caller))?;
        set.people.get(user)?;
        let staffed = set.inboxes.get(id)?.clone();
        if Switch::from(set.people.inbox_blocks(id, user)) != blocked {
            tx.set_inbox_block(id, user, blocked).await?;
            // For the staff alone: an event to the user would tell them the moment of the block.
            set.effects.events.push(Event::Resync { users: staffed.staff.keys().cloned().collect() });
        }
        write.commit().await.map(|()| staffed.inbox.clone())
    }

    /// For each inbox, a page of the users whom it has blocked.
    pub async fn blocked_by_inboxes(&self, pages: &[(InboxId, PageRequest<UserId>)]) -> Result<Vec<Page<User>>> {
        let blocked = self.store.blocked_by_inboxes(pages).await?;
        Ok(pages.iter().zip(blocked).map(|((_, page), users)| page.page(users)).collect())
    }

    /// For each pair, whether the inbox blocks the user.
    pub async fn inbox_blocks(&self, pairs: &[(InboxId, UserId)]) -> Result<Vec<bool>> {
        let blocks = self.store.inbox_blocks_on(&Vec::from_iter(pairs.iter().map(|(_, user)| user.clone()))).await?;
        Ok(pairs.iter().map(|pair| blocks.contains(pair)).collect())
    }
}
