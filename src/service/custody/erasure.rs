//! Erasing a user: the account at once, and the rest in steps between which other writes pass.

use std::slice::from_ref;

use crate::clock::now;
use crate::domain::custody::erasure::{self, Erasure};
use crate::domain::error::{Error, Result};
use crate::domain::ids::UserId;
use crate::domain::inbox::inquiry::OpenInquiryRequest;
use crate::domain::message::attachment::Upload;
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::service::Service;

const CONVERSATIONS_PER_STEP: u64 = 20;
const MESSAGES_PER_STEP: i32 = 300;
const ENTRIES_PER_STEP: u64 = 300;

impl Service {
    pub async fn erase_user(&self, caller: &Caller, id: &UserId) -> Result<User> {
        caller.require_backend()?;
        let mut write = self.writer.begin_as(caller, from_ref(id)).await?;
        let user = match write.people.get(id)? {
            user if user.erased => return Ok(user.clone()),
            user => user.erased(),
        };
        write.tx.save_users(vec![&user]).await?;
        let devices = write.tx.devices_of(&[id]).await?;
        write.tx.delete_devices(&devices).await?;
        let mut uploads = write.tx.loose_uploads(id).await?;
        // One that is still being stored is discarded by its own request.
        uploads.iter_mut().filter(|upload| upload.ready).for_each(Upload::discard);
        write.tx.save_uploads(&uploads).await?;
        // Now, so that one still under way spreads the name no further.
        let mut broadcasts = write.tx.broadcasts_by(id).await?;
        broadcasts.iter_mut().for_each(|broadcast| erasure::erase_name(&mut broadcast.sender, id));
        write.tx.save_broadcasts(broadcasts.iter().collect()).await?;
        write.tx.queue_erasure(id).await?;
        write.commit_users(&[&user]).await?;
        self.writer.bells.erasure.notify_one();
        Ok(user)
    }

    /// Each step records its progress in its own transaction, so a crash loses none and skips nothing.
    pub(in crate::service) async fn continue_erasure(&self) -> Result<bool> {
        let next = self.store.next_erasures(CONVERSATIONS_PER_STEP).await?;
        if next.iter().any(|erasure| erasure.conversation_id != Erasure::REST) {
            return self.erase_messages().await.map(|()| true);
        }
        let mut more = false;
        for rest in &next {
            more |= self.erase_rest(rest).await?;
        }
        Ok(more)
    }

    async fn erase_messages(&self) -> Result<()> {
        let mut write = self.writer.begin().await?;
        let mut erasures = write.tx.next_erasures(CONVERSATIONS_PER_STEP).await?;
        // One person at a time in a conversation, since each works on the messages as they are stored.
        erasures.dedup_by_key(|erasure| erasure.conversation_id);
        erasures.retain(|erasure| erasure.conversation_id != Erasure::REST);
        let mut states =
            write.states(&erasures.iter().map(|erasure| erasure.conversation_id).collect::<Vec<_>>()).await?;
        let (mut budget, mut openings) = (MESSAGES_PER_STEP, Vec::new());
        for mut erasure in erasures {
            let (id, from) = (erasure.conversation_id, erasure.sequence);
            let state = states.get_mut(&id).ok_or_else(Error::internal)?;
            let messages = write.tx.history(id, from + 1..=from.saturating_add(budget)).await?;
            budget -= messages.len() as i32;
            if let Some(inquiry) = &state.inquiry {
                let own = messages.iter().filter(|message| erasure.wrote(message));
                openings.extend(own.map(|message| {
                    OpenInquiryRequest::key(&inquiry.inbox_id, &erasure.user_id, &message.client_message_id)
                }));
            }
            erasure.advance(state, &messages, &mut write.effects);
            if erasure.sequence < state.conversation.last_sequence {
                write.tx.save_erasure(&erasure).await?;
                break;
            }
            write.tx.finish_erasure(&erasure).await?;
        }
        write.tx.delete_openings(&openings).await?;
        write.commit(&states.values().collect::<Vec<_>>()).await
    }

    /// The logs, the files and the search index. Only then does the user count as erased.
    async fn erase_rest(&self, rest: &Erasure) -> Result<bool> {
        let id = &rest.user_id;
        if !self.store.loose_uploads(id).await?.is_empty() {
            // Trouble with one person's files must not hold up the others.
            return Ok(self.sweep().await.unwrap_or(false));
        }
        self.index_all().await?;
        let mut write = self.writer.begin_as(&Caller::Backend, from_ref(id)).await?;
        let mut entries = write.tx.entries_naming(id, ENTRIES_PER_STEP).await?;
        for entry in &mut entries {
            erasure::erase_name(&mut entry.actor, id);
            entry.actor_id = None;
        }
        write.tx.save_log(&entries).await?;
        if entries.is_empty() && write.tx.finish_erasure(rest).await? {
            let user = User { erased_at: Some(now()), ..write.people.get(id)?.clone() };
            write.tx.save_users(vec![&user]).await?;
        }
        write.commit(&[]).await.map(|()| true)
    }
}
