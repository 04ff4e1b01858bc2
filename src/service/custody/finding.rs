//! The backend's lists of all that it holds.

use std::cmp::Reverse;

use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::Inbox;
use crate::domain::page::{ListPosition, Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::domain::policy::Access;
use crate::service::Service;

impl Service {
    pub async fn all_users(&self, caller: &Caller, page: &PageRequest<UserId>) -> Result<Page<User>> {
        caller.require_backend()?;
        Ok(page.page(self.store.users_after(page.after.as_ref(), page.limit()).await?))
    }

    pub async fn all_inboxes(&self, caller: &Caller, page: &PageRequest<InboxId>) -> Result<Page<Inbox>> {
        caller.require_backend()?;
        Ok(page.page(self.store.inboxes_after(page.after.as_ref(), page.limit()).await?))
    }

    pub async fn find_conversations(
        &self,
        caller: &Caller,
        member: Option<&UserId>,
        key: Option<&str>,
        page: &PageRequest<ListPosition>,
    ) -> Result<Page<Access>> {
        caller.require_backend()?;
        let mut facts = self.store.open_to_backend(member, key, page).await?;
        facts.sort_by_key(|facts| Reverse(facts.conversation.creation_position()));
        Ok(page.page(facts).filter_map(|facts| Access::judge(facts).ok()))
    }
}
