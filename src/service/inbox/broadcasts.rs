//! Queueing a broadcast, and delivering it in chunks between which other writes pass.

use std::collections::{BTreeSet, HashSet};
use std::slice::from_ref;

use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::event::Event;
use crate::domain::ids::{BroadcastId, InboxId, UserId};
use crate::domain::inbox::Inbox;
use crate::domain::inbox::broadcast::{Broadcast, BroadcastRequest};
use crate::domain::page::{Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::policy::InboxAccess;
use crate::service::Service;

const CHUNK: u64 = 200;

impl Service {
    /// Also returns whether an earlier request had queued it.
    pub async fn broadcast(&self, caller: &Caller, request: BroadcastRequest) -> Result<(Broadcast, bool)> {
        let mut write = self.writer.begin_as(caller, &[]).await?;
        let inboxes = write.tx.staffed_inboxes(from_ref(&request.inbox_id)).await?;
        let inbox = &inboxes.get(&request.inbox_id)?.inbox;
        let access = InboxAccess::judge(caller, inbox, |id| inboxes.role(id, caller.user_id()?))?;
        let sources = write.sources(&[&request.content], &[]).await?;
        if let Some(earlier) = write.tx.broadcast_requested(request.request_key(caller)).await? {
            return request.require_retry_of(&earlier, caller, &sources, write.effects.now()).map(|()| (earlier, true));
        }
        access.require_manager()?;
        let id = BroadcastId(write.tx.new_id(write.effects.now()));
        let manager = caller.user_id().map(|user| write.people.get(user)).transpose()?;
        let mut broadcast = request.queue(id, inbox, manager, &sources, &mut write.effects)?;
        broadcast.recipient_count = write.tx.list_recipients(&broadcast, request.requester_ids.as_ref()).await?;
        write.tx.save_broadcasts(vec![&broadcast]).await?;
        write.commit(&[]).await?;
        self.writer.bells.broadcast.notify_one();
        Ok((broadcast, false))
    }

    /// A recipient leaves the list in the transaction that stores their message, so a crash can neither skip nor repeat one.
    pub(in crate::service) async fn continue_broadcast(&self) -> Result<bool> {
        if self.store.oldest_unfinished_broadcast().await?.is_none() {
            return Ok(false);
        }
        let mut write = self.writer.begin().await?;
        let Some(mut broadcast) = write.tx.oldest_unfinished_broadcast().await? else { return Ok(false) };
        let taken = write.tx.take_recipients(&broadcast, CHUNK).await?;
        let ids: Vec<_> = taken.iter().flatten().copied().collect();
        let mut states: Vec<ConversationState> = write.states(&ids).await?.into_values().collect();
        write
            .load_people(states.iter().flat_map(ConversationState::parties).chain(&broadcast.sender_id).collect())
            .await?;
        let sources = write.sources(&[&broadcast.draft().content], &ids).await?;
        states.iter_mut().for_each(|state| broadcast.deliver(state, &write.people, &sources, &mut write.effects));
        if (taken.len() as u64) < CHUNK {
            broadcast.finish(&mut write.effects);
            let inboxes = write.tx.staffed_inboxes(from_ref(&broadcast.inbox_id)).await?;
            let staff: BTreeSet<&UserId> = inboxes.0.values().flat_map(|staffed| staffed.staff.keys()).collect();
            write.effects.events.push(Event::Resync { users: staff.into_iter().cloned().collect() });
        }
        write.tx.save_broadcasts(vec![&broadcast]).await?;
        write.commit(&states.iter().collect::<Vec<_>>()).await.map(|()| true)
    }

    pub async fn broadcasts(&self, access: &InboxAccess, page: &PageRequest<BroadcastId>) -> Result<Page<Broadcast>> {
        Ok(page.page(self.store.broadcasts(access.inbox_id(), page).await?))
    }

    pub async fn opt_outs(&self, pairs: &[(InboxId, UserId)]) -> Result<HashSet<(InboxId, UserId)>> {
        self.store.opt_outs(pairs).await
    }

    pub async fn set_opt_out(&self, caller: &Caller, id: &InboxId, opted_out: bool) -> Result<Inbox> {
        let mut write = self.writer.begin_as(caller, &[]).await?;
        let inbox = write.tx.inboxes(from_ref(id)).await?.pop().ok_or_else(|| Error::not_found("inbox"))?;
        write.tx.set_opt_out(id, caller.require_user()?, opted_out).await?;
        write.commit(&[]).await.map(|()| inbox)
    }
}
