//! Saved replies.

use std::slice::from_ref;

use crate::domain::error::{Error, Result};
use crate::domain::ids::InboxId;
use crate::domain::inbox::saved_reply::{self, SavedReply, Values};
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

    /// Those of the inboxes as which the caller may write in an inquiry, each with what to fill in.
    pub async fn saved_replies_for(&self, access: &Access) -> Result<Vec<(SavedReply, Values)>> {
        let inquiry = access.require_staff()?;
        let right = self.send_rights(from_ref(access)).await?.pop().ok_or_else(Error::internal)?;
        let ids = Vec::from_iter(right.names().filter_map(Subject::inbox_id).cloned());
        let (replies, inboxes, requester) = tokio::try_join!(
            self.store.saved_replies(&ids),
            self.inboxes(&ids),
            self.store.users(from_ref(&inquiry.requester_id)),
        )?;
        let with_values = |reply: SavedReply| {
            let values = Values {
                requester: requester.first().map(|user| user.name.clone()).unwrap_or_default(),
                inbox: inboxes.get(&reply.inbox_id).map(|inbox| inbox.name.clone()).unwrap_or_default(),
                subject: access.subject().unwrap_or_default().into(),
                key: access.conversation().key.clone().unwrap_or_default(),
            };
            (reply, values)
        };
        Ok(saved_reply::by_title(replies).into_iter().map(with_values).collect())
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
