//! Reading messages.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::domain::error::{Error, Result};
use crate::domain::limits;
use crate::domain::message::Message;
use crate::domain::page::{Page, Span};
use crate::domain::policy::{Access, ReadPermit, SeenMessage};
use crate::service::Service;
use crate::store::PackedPage;

pub struct MessageChanges {
    pub messages: Vec<SeenMessage>,
    pub revision: i32,
    pub has_more: bool,
}

impl Service {
    /// Judges the access again if a message is newer than it: the caller may have been removed in between, and must not
    /// see a change made after that.
    pub async fn recheck_access(&self, access: &Access, messages: &[Arc<Message>]) -> Result<()> {
        let conversation = access.conversation();
        if messages.iter().any(|message| message.revision > conversation.revision) {
            Box::pin(self.access(access.caller(), conversation.id)).await?;
        }
        Ok(())
    }

    /// Messages by their sequence. [`Access::see`] makes them fit to show.
    pub async fn messages_at(&self, places: &[(ReadPermit, i32)]) -> Result<Vec<Option<Arc<Message>>>> {
        let ids: Vec<_> = places.iter().map(|(permit, sequence)| permit.message_id(*sequence)).collect();
        let found: HashMap<_, _> = self.store.messages_to_show(&ids).await?.into_iter().map(|m| (m.id(), m)).collect();
        Ok(ids.iter().map(|id| found.get(id).cloned()).collect())
    }

    /// For each conversation, the last message up to a sequence that a person wrote, broadcasts aside. 0 for none.
    pub async fn last_personal_sequences(&self, places: &[(ReadPermit, i32)]) -> Result<Vec<i32>> {
        let ends: Vec<_> = places.iter().map(|(permit, sequence)| permit.message_id(*sequence)).collect();
        self.store.last_personal_sequences(&ends).await
    }

    /// For [`Self::history`].
    pub async fn short_messages_of(&self, pages: &[(ReadPermit, RangeInclusive<i32>)]) -> Result<Vec<PackedPage>> {
        let wanted =
            Vec::from_iter(pages.iter().map(|(permit, sequences)| (permit.conversation_id(), sequences.clone())));
        let found = self.store.short_messages_of(&wanted).await?;
        wanted.iter().map(|stretch| found.get(stretch).cloned().ok_or_else(Error::internal)).collect()
    }

    /// `short_messages` gets those of a page through [`Self::short_messages_of`], together with other callers.
    pub async fn history<F: Future<Output = Result<PackedPage>>>(
        &self,
        access: &Access,
        span: Span,
        short_messages: impl FnOnce((ReadPermit, RangeInclusive<i32>)) -> F,
    ) -> Result<Page<SeenMessage>> {
        let conversation = access.conversation();
        let window = span.or_history_default().window(conversation.first_sequence - 1, conversation.last_sequence)?;
        let mut messages = short_messages((access.permit(), window.numbers.clone())).await?.messages()?;
        let size = window.numbers.clone().count();
        // Some are long, or have just expired.
        if messages.len() < size {
            messages =
                Box::pin(self.store.history_to_show(conversation.id, window.numbers.clone(), size as u64)).await?;
        }
        if let Some((rest, size)) = window.beyond().filter(|_| messages.is_empty()) {
            messages = Box::pin(self.store.history_to_show(conversation.id, rest, size)).await?;
        }
        self.recheck_access(access, &messages).await?;
        Ok(window.page_of_remaining(messages, |message| message.sequence).map(|message| access.see(message)))
    }

    pub async fn message_changes(&self, access: &Access, after_revision: i32, size: usize) -> Result<MessageChanges> {
        let conversation = access.conversation();
        let revisions = limits::natural("afterRevision", after_revision)?.saturating_add(1)..=conversation.revision;
        let mut messages = self.store.changes(conversation.id, revisions, size as u64 + 1).await?;
        let has_more = messages.len() > size;
        messages.truncate(size);
        let reached = messages.last().map_or(after_revision, |message| message.revision);
        Ok(MessageChanges {
            messages: messages.into_iter().map(|message| access.see(message)).collect(),
            revision: if has_more { reached } else { conversation.revision },
            has_more,
        })
    }
}
