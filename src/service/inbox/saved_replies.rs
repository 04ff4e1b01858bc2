//! Saved replies.

use std::slice::from_ref;

use crate::domain::error::{Error, Result};
use crate::domain::ids::InboxId;
use crate::domain::inbox::saved_reply::{self, Placeholder, SavedReply};
use crate::domain::inbox::{Inbox, managing};
use crate::domain::people::identity::{Caller, Subject};
use crate::domain::policy::{Access, InboxAccess};
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;

impl Service {
    /// For each inbox, as they were written.
    pub async fn saved_replies_of(&self, inboxes: &[InboxId]) -> Result<Vec<Vec<SavedReply>>> {
        let mut all = saved_reply::by_title(self.store.saved_replies(inboxes).await?);
        Ok(inboxes.iter().map(|id| all.extract_if(.., |reply| reply.inbox_id == *id).collect()).collect())
    }

    /// Those of the inboxes as which the caller may write in an inquiry, filled in for it.
    pub async fn saved_replies_for(&self, access: &Access) -> Result<Vec<SavedReply>> {
        let inquiry = access.require_staff()?;
        let right = self.send_rights(from_ref(access)).await?.pop().ok_or_else(Error::internal)?;
        let ids = Vec::from_iter(right.names().filter_map(Subject::inbox_id).cloned());
        let (replies, inboxes, requester) = tokio::try_join!(
            self.store.saved_replies(&ids),
            self.inboxes(&ids),
            self.store.users(from_ref(&inquiry.requester_id)),
        )?;
        let fill_in = |reply: SavedReply| {
            let inbox = inboxes.get(&reply.inbox_id);
            reply.filled_in(|placeholder| match placeholder {
                Placeholder::Requester => requester.first().map(|user| user.name.as_str()),
                Placeholder::Inbox => inbox.map(|inbox| inbox.name.as_str()),
                Placeholder::Subject => access.subject(),
                Placeholder::Key => access.conversation().key.as_deref(),
            })
        };
        Ok(saved_reply::by_title(replies).into_iter().map(fill_in).collect())
    }

    pub async fn upsert_saved_reply(&self, caller: &Caller, reply: SavedReply) -> Result<Inbox> {
        let (write, inbox) = self.begin_as_member(caller, &reply.inbox_id).await?;
        managing::require_room_for(&reply, &write.tx.saved_reply_titles(&inbox.id).await?)?;
        write.tx.save_replies(&[reply]).await?;
        write.commit().await.map(|()| inbox)
    }

    /// It succeeds if there is none, so that a retry is safe.
    pub async fn delete_saved_reply(&self, caller: &Caller, id: &InboxId, title: &str) -> Result<Inbox> {
        let title = saved_reply::parse_title(title)?;
        let (write, inbox) = self.begin_as_member(caller, id).await?;
        write.tx.delete_saved_reply(id, &title).await?;
        write.commit().await.map(|()| inbox)
    }

    async fn begin_as_member(&self, caller: &Caller, id: &InboxId) -> Result<(Write, Inbox)> {
        let write = self.writer.begin(Scope::of(caller).changing_inbox(id)).await?;
        InboxAccess::judge_among(caller, id, &write.set.inboxes)?.require_member(write.set.people.standing(caller))?;
        let inbox = write.set.inboxes.get(id)?.inbox.clone();
        Ok((write, inbox))
    }
}
