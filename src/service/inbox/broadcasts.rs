//! Queueing a broadcast, and delivering it in chunks between which other writes pass.

use std::collections::HashSet;
use std::slice::from_ref;

use crate::domain::digest::{Digest, Digester};
use crate::domain::error::{Error, Result};
use crate::domain::ids::{BroadcastId, InboxId, UserId};
use crate::domain::inbox::Inbox;
use crate::domain::inbox::broadcast::Broadcast;
use crate::domain::inbox::broadcasting::BroadcastRequest;
use crate::domain::job::NextStep;
use crate::domain::outcome::{Saved, Switch};
use crate::domain::page::{Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::policy::InboxAccess;
use crate::domain::safety::screening::{BODY, Halt, Screening};
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;
use crate::service::Service;

const CHUNK: u64 = 200;

/// Claimed by each chunk, and by an opt-out, which no chunk may cross.
fn delivering() -> Digest {
    Digester::new("delivering broadcasts").finish()
}

impl Service {
    pub async fn broadcast(&self, caller: &Caller, request: BroadcastRequest) -> Result<Saved<Broadcast>> {
        self.screened(caller, &[(BODY, &request.content.body)], |screening| {
            self.queue_broadcast(caller, &request, screening)
        })
        .await
    }

    async fn queue_broadcast(
        &self,
        caller: &Caller,
        request: &BroadcastRequest,
        screening: Screening,
    ) -> Result<Saved<Broadcast>, Halt> {
        let scope = Scope::of(caller).inbox(&request.inbox_id).content(&request.content);
        let mut write = self.writer.begin(scope.claiming(request.request_key(caller)).creating(None)).await?;
        let access = InboxAccess::judge_among(caller, &request.inbox_id, &write.set.inboxes)?;
        if let Some(earlier) = write.tx.broadcast_requested(request.request_key(caller)).await? {
            request.require_retry_of(&earlier, caller, &write.set.referenced, write.set.effects.now())?;
            return Ok(Saved::existing(earlier));
        }
        access.require_manager(write.set.people.standing(caller))?;
        let mut broadcast = request.queue(&mut write.set, caller, &screening)?;
        broadcast.recipient_count = write.tx.list_recipients(&broadcast, request.requester_ids.as_ref()).await?;
        write.tx.save_broadcasts(vec![&broadcast]).await?;
        write.commit().await?;
        Ok(Saved::new(broadcast))
    }

    /// A recipient leaves the list in the transaction that stores their message, so a crash can neither skip
    /// nor repeat one.
    pub(in crate::service) async fn continue_broadcasts(&self) -> Result<NextStep> {
        let mut write = self.writer.begin(Scope::default().claiming(delivering())).await?;
        let Some(mut broadcast) = write.tx.oldest_unfinished_broadcast().await? else { return Ok(NextStep::Never) };
        let taken = write.tx.next_recipients(&broadcast, CHUNK).await?;
        let inquiries = || taken.iter().filter_map(|(_, inquiry)| *inquiry);
        let scope = Scope::default().conversations(inquiries()).inbox(&broadcast.inbox_id).users(&broadcast.sender_id);
        let files = broadcast.extras.files.iter().map(|file| &file.key);
        write.load(&scope.uploads(files).content(&broadcast.draft().content)).await?;
        if let Some((last, _)) = taken.last() {
            write.tx.cross_off_recipients(&broadcast, last).await?;
        }
        let WorkingSet { conversations, people, inboxes, referenced, effects, .. } = &mut write.set;
        for id in inquiries() {
            broadcast.deliver(conversations.get_mut(id)?, people, referenced, effects);
        }
        if (taken.len() as u64) < CHUNK {
            broadcast.finish(&inboxes.with_supervisor(&broadcast.inbox_id), effects);
        }
        write.tx.save_broadcasts(vec![&broadcast]).await?;
        write.commit().await.map(|()| NextStep::Now)
    }

    pub async fn broadcasts(&self, access: &InboxAccess, page: &PageRequest<BroadcastId>) -> Result<Page<Broadcast>> {
        Ok(page.page(self.store.broadcasts(access.inbox_id(), page).await?))
    }

    pub async fn opt_outs(&self, pairs: &[(InboxId, UserId)]) -> Result<HashSet<(InboxId, UserId)>> {
        self.store.opt_outs(pairs).await
    }

    pub async fn set_opt_out(&self, caller: &Caller, id: &InboxId, opted_out: Switch) -> Result<Inbox> {
        let write = self.writer.begin(Scope::of(caller).claiming(delivering())).await?;
        let inbox = write.tx.inboxes(from_ref(id)).await?.pop().ok_or_else(|| Error::not_found("inbox"))?;
        write.tx.set_opt_out(id, caller.require_user()?, opted_out).await?;
        write.commit().await.map(|()| inbox)
    }
}
