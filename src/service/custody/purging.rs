//! Deleting a conversation, and what is past retention. Both go in small steps, between which other writes pass.

use std::collections::BTreeSet;
use std::slice::from_ref;
use std::sync::Arc;
use std::time::Duration;

use crate::clock::now;
use crate::domain::conversation::state::ConversationState;
use crate::domain::custody::expiring::{Expired, Remainder};
use crate::domain::error::Result;
use crate::domain::event::Event;
use crate::domain::ids::ConversationId;
use crate::domain::job::{Job, NextStep};
use crate::domain::message::Message;
use crate::domain::outcome::Progress;
use crate::domain::people::identity::Caller;
use crate::domain::time::Timestamp;
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;
use crate::store::Tx;

/// Messages, and also log entries.
const ROWS_PER_STEP: usize = 64;
/// Each takes a lock.
const FILES_PER_STEP: usize = 250;
const CONVERSATIONS_PER_STEP: u64 = 8;
const EXPIRE_EVERY: Duration = Duration::from_secs(20);
const INDEXER_LOOK_EVERY: Duration = Duration::from_millis(10);

impl Service {
    /// A barrier, since other writes find conversations by key before they lock them.
    pub async fn delete_conversation(&self, caller: &Caller, id: ConversationId) -> Result<()> {
        caller.require_backend()?;
        let mut write = self.writer.begin(Scope::of(caller).barrier().conversation(id)).await?;
        let state = write.set.conversations.get(id)?.clone();
        state.access(caller)?;
        for piece in write.tx.evidence_of(from_ref(&id)).await? {
            write.set.effects.count_evidence_uses(&piece.files, -1);
        }
        // Most conversations go whole in this first step.
        if write.purge_deleted(id).await? == Progress::MoreToDo {
            write.set.effects.schedule(Job::Deletion(id), Timestamp::AT_ONCE);
        }
        write.tx.delete_conversation(&state).await?;
        write.tx.remember_deleted(id).await?;
        let readers = BTreeSet::from_iter(state.readers().cloned());
        let inbox = state.inbox().map(|inbox| &inbox.id);
        write.set.effects.events.extend(readers.into_iter().map(|user| Event::ConversationLost {
            user,
            conversation: id,
            inbox: inbox.cloned(),
        }));
        write.commit().await
    }

    /// Waits for the indexer outside the write, which sends queue behind: PostgreSQL can take half a second over its step.
    async fn begin_purging(&self, ids: &[ConversationId]) -> Result<Write> {
        loop {
            let write = self.writer.begin(Scope::default().conversations(ids.iter().copied())).await?;
            if write.tx.try_lock_search().await? {
                return Ok(write);
            }
            drop(write);
            tokio::time::sleep(INDEXER_LOOK_EVERY).await;
        }
    }

    pub(in crate::service) async fn continue_deletion(&self, id: ConversationId) -> Result<NextStep> {
        let mut write = self.begin_purging(&[id]).await?;
        let progress = write.purge_deleted(id).await?;
        write.commit().await?;
        Ok(if progress == Progress::MoreToDo { NextStep::Now } else { NextStep::Never })
    }

    pub(in crate::service) async fn expire(&self) -> Result<NextStep> {
        let Some(cutoff) = self.rules.retention.map(|period| now().minus(period)) else { return Ok(NextStep::Never) };
        if self.store.has_broadcasts_before(cutoff).await? {
            let write = self.writer.begin(Scope::default().barrier()).await?;
            write.tx.purge_broadcasts(cutoff, ROWS_PER_STEP as u64).await?;
            return write.commit().await.map(|()| NextStep::Now);
        }
        let due = self.store.conversations_to_expire(cutoff, CONVERSATIONS_PER_STEP).await?;
        if due.is_empty() {
            return Ok(NextStep::After(EXPIRE_EVERY));
        }
        let mut write = self.begin_purging(&due).await?;
        let (mut room, mut all) = (ROWS_PER_STEP, Vec::new());
        for id in due {
            let Write { set, tx, .. } = &mut write;
            let Ok(state) = set.conversations.get_mut(id) else { continue };
            let (expired, left) = find_expired(tx, state, cutoff, room).await?;
            expired.apply(state, &left, cutoff, &mut set.effects);
            room = room.saturating_sub(expired.messages.len() + expired.positions.len());
            all.push((id, expired));
            if room == 0 || set.effects.file_uses.len() >= FILES_PER_STEP {
                break;
            }
        }
        write.purge(&all).await?;
        let messages = all.iter().flat_map(|(_, expired)| &expired.messages);
        write.set.effects.withdrawn_quotes = messages.map(|message| message.id()).collect();
        write.commit().await.map(|()| NextStep::Now)
    }
}

async fn find_expired(
    tx: &Tx,
    state: &ConversationState,
    cutoff: Timestamp,
    room: usize,
) -> Result<(Expired, Remainder)> {
    let (id, first) = (state.conversation.id, state.conversation.first_sequence);
    let messages = with_few_files(tx.first_messages(id, first, cutoff, room).await?);
    let (mut expired, mut left) = (Expired { messages, ..Expired::default() }, Remainder::default());
    if let Some(inquiry) = &state.inquiry {
        expired.positions = tx.old_log_entries(id, cutoff, room).await?;
        left = tx.rest_of_log(id, &expired.positions).await?;
        // Evidence is as old as its report.
        if inquiry.report_category.is_some() && state.conversation.created_at < cutoff {
            expired.evidence = tx.evidence_of(from_ref(&id)).await?;
        } else if inquiry.report_category.is_some() {
            left.oldest = left.oldest.into_iter().chain([state.conversation.created_at]).min();
        }
    }
    let next = tx.first_message_from(id, first + expired.messages.len() as i32).await?;
    left.oldest = left.oldest.into_iter().chain(next.map(|(_, at)| at)).min();
    let mut notifications = tx.notifications_in(state).await?;
    notifications.retain(|notification| expired.covers(notification, cutoff));
    Ok((Expired { notifications, ..expired }, left))
}

fn with_few_files(mut messages: Vec<Arc<Message>>) -> Vec<Arc<Message>> {
    let mut files = 0;
    messages.retain(|message| {
        files += message.extras.files.len();
        files <= FILES_PER_STEP
    });
    messages
}

impl Write {
    /// Some of what a deleted conversation has left.
    async fn purge_deleted(&mut self, id: ConversationId) -> Result<Progress> {
        let first = self.tx.first_message_from(id, 1).await?.map_or(1, |(sequence, _)| sequence);
        let found = self.tx.first_messages(id, first, Timestamp::NEVER, ROWS_PER_STEP).await?;
        let (found_count, messages) = (found.len(), with_few_files(found));
        messages.iter().for_each(|message| self.set.effects.count_file_uses(&message.extras.files, -1));
        let positions = self.tx.old_log_entries(id, Timestamp::NEVER, ROWS_PER_STEP).await?;
        let is_last = messages.len() == found_count && found_count.max(positions.len()) < ROWS_PER_STEP;
        self.purge(&[(id, Expired { messages, positions, ..Expired::default() })]).await?;
        let imported = self.tx.purge_imported(id, 4 * ROWS_PER_STEP as u64).await?;
        Ok(if is_last { imported } else { Progress::MoreToDo })
    }

    async fn purge(&mut self, all: &[(ConversationId, Expired)]) -> Result<()> {
        // The files' locks must come before any change.
        self.load(&Scope::default().uploads(self.set.effects.file_uses.keys())).await?;
        self.tx
            .unindex(&Vec::from_iter(all.iter().flat_map(|(_, gone)| gone.messages.iter().map(Arc::as_ref))))
            .await?;
        for (id, gone) in all {
            self.tx.purge(*id, gone).await?;
        }
        Ok(())
    }
}
