//! The notification list.

use std::collections::HashSet;

use crate::domain::conversation::state::ConversationState;
use crate::domain::error::Result;
use crate::domain::event::Event;
use crate::domain::ids::MessageId;
use crate::domain::limits;
use crate::domain::notify::notification::{self, Notification, NotificationId, NotificationKind};
use crate::domain::page::{ListPosition, Page, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::policy::Access;
use crate::service::Service;
use crate::service::write::writer::Write;

/// How many messages of blocked senders a notification passes over, so that a deletion holds the lock only briefly.
const FALLBACKS: u64 = 100;

impl Service {
    pub async fn notifications(
        &self,
        caller: &Caller,
        unread_only: bool,
        page: &PageRequest<ListPosition>,
    ) -> Result<Page<(Notification, Access)>> {
        let page = page.page(self.store.notifications(caller.require_user()?, unread_only, page).await?);
        let pair = |notification: &Notification| (notification.conversation_id, caller.clone());
        let accesses = self.accesses(&Vec::from_iter(page.items.iter().map(pair).collect::<HashSet<_>>())).await?;
        // A removal deletes its notifications. This covers one that came between the two reads.
        Ok(page
            .filter_map(|notification| accesses.get(&pair(&notification)).map(|access| (notification, access.clone()))))
    }

    /// Marks all of the caller's notifications when `ids` is `None`.
    pub async fn mark_notifications_read(&self, caller: &Caller, ids: Option<&[NotificationId]>) -> Result<()> {
        let user = caller.require_user()?;
        limits::at_most("ids", ids.map_or(0, <[_]>::len), limits::NOTIFICATION_IDS)?;
        let mut write = self.writer.begin_as(caller, &[]).await?;
        if write.tx.mark_notifications(user, ids).await? {
            write.effects.events.push(Event::NotificationsRead { user: user.clone() });
        }
        write.commit(&[]).await
    }
}

impl Write {
    /// Brings the notifications into line with the effects. The messages have been saved.
    pub(in crate::service) async fn save_notifications(&mut self, states: &[&ConversationState]) -> Result<()> {
        self.tx.end_notifications(&self.effects.ended).await?;
        for state in states {
            self.retract_notifications(state).await?;
        }
        let cleared = self.tx.mark_notifications_seen(&self.effects.looked).await?;
        self.effects.events.extend(cleared.into_iter().map(|user| Event::NotificationsRead { user }));
        self.tx.save_notifications(self.effects.notifications.values().collect()).await
    }

    async fn retract_notifications(&mut self, state: &ConversationState) -> Result<()> {
        let conversation_id = state.conversation.id;
        let retracted = self.effects.retracted.iter().filter(|id| id.conversation_id == conversation_id);
        let sequences: Vec<i32> = retracted.map(|id| id.sequence).collect();
        if sequences.is_empty() {
            return Ok(());
        }
        let mut orphans = self.tx.notifications_about(conversation_id, state.readers().collect(), &sequences).await?;
        orphans.retain(|told| {
            let message =
                told.sequence.and_then(|sequence| self.effects.messages.get(&MessageId { conversation_id, sequence }));
            message.is_some_and(|message| !told.kind.stands_for(&told.user_id, &message.extras))
        });
        let movable = orphans.iter().filter(|orphan| orphan.kind == NotificationKind::Message);
        let earlier = match movable.filter_map(|orphan| orphan.sequence).max() {
            Some(newest) => self.tx.last_undeleted(conversation_id, 1..=newest, FALLBACKS).await?,
            None => Vec::new(),
        };
        let senders = earlier.iter().filter_map(|message| message.sender.as_ref()).map(|sender| &sender.user_id);
        self.load_people(senders.collect()).await?;
        let (moved, gone) = notification::fall_back(state, &self.people, orphans, &earlier);
        let losers: HashSet<_> = gone.iter().map(|told| &told.user_id).collect();
        for event in &mut self.effects.events {
            if let Event::Conversation(event) = event
                && event.conversation_id == conversation_id
            {
                event.include_unlisted(|user| losers.contains(user));
            }
        }
        self.tx.delete_notifications(&gone).await?;
        self.tx.save_notifications(moved.iter().collect()).await
    }
}
