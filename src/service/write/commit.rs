//! Saving what a write has changed, with all that follows from it, and announcing that.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::join;

use super::writer::{Write, detached};
use crate::domain::conversation::group;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::{Error, Result};
use crate::domain::event::{ChangeReason, ConversationEvent, Event};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::inbox::{handling, timers};
use crate::domain::job::Job;
use crate::domain::notify::device::Device;
use crate::domain::notify::outbox::Delivery;
use crate::domain::notify::planning;
use crate::domain::notify::reminding::{self, Ways};
use crate::domain::notify::webhook::{Webhook, WebhookEvent};
use crate::domain::people::People;
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;
use crate::domain::write::locks::Lock;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::{Conversations, WorkingSet};

/// Past this many conversations changed at once, everyone concerned gets one RESYNC in place of an event for each.
const ANNOUNCED_SINGLY: usize = 100;

impl Write {
    /// Returns once all of it is on disk and has been handed to this node's subscribers.
    pub fn commit(self) -> impl Future<Output = Result<()>> {
        Box::pin(self.save_and_announce())
    }

    async fn save_and_announce(mut self) -> Result<()> {
        // First, since it may have to take locks.
        self.count_file_uses().await?;
        self.require_locks()?;
        // These three, and `save_notifications`, stand in their features' folders.
        self.assign_automatically().await?;
        let affected = [self.save_users().await?, self.save_inboxes().await?].concat();
        self.reconcile(affected).await?;
        self.follow_timers();
        self.save_messages().await?;
        let (webhooks, devices) = self.delivery_targets().await?;
        reminding::start_waiting(&mut self.set.effects, Ways { mail: self.mail, webhooks: &webhooks });
        // Before the conversations, whose read positions may already have passed the new notifications.
        self.save_notifications().await?;

        // Every field is named, so that a new one does not compile until it is saved, above or here.
        let Self { set, tx, hub, wakers, mut turn, own_turn, mail: _ } = self;
        let WorkingSet {
            conversations,
            people,
            open_requests,
            referenced,
            effects,
            inboxes: _,
            new_ids: _,
            earlier_messages: _,
        } = set;
        let planned = plan_deliveries(&effects, &conversations, &people, &webhooks, &devices)?;
        let ids = tx.reserve_ids(planned.len(), effects.now()).await?;
        let deliveries = Vec::from_iter(ids.zip(planned).map(|(id, delivery)| Delivery { id, ..delivery }));
        let Effects {
            now,
            events,
            log,
            evidence,
            jobs,
            notifications,
            messages,
            withdrawn_quotes: _,
            file_uses: _,
            retracted: _,
            ended_notifications: _,
            settled_notifications: _,
            new_entries: _,
            to_assign: _,
            viewed_by_staff: _,
            deliveries: _,
        } = effects;
        turn.last_instant = now;
        tx.save_conversations(&Vec::from_iter(conversations.0.changes()), &Vec::from_iter(notifications.values()))
            .await?;
        tx.save_uploads(referenced.changed_uploads()).await?;
        tx.insert_open_requests(open_requests.changes().map(|(_, request)| request).collect()).await?;
        tx.save_log(&log).await?;
        tx.save_evidence(&evidence).await?;
        tx.queue_deliveries(&deliveries).await?;
        tx.schedule(&jobs).await?;
        if !tx.has_changed_rows() && events.is_empty() {
            return Ok(());
        }
        detached(async move {
            let _turns = (turn, own_turn);
            // These are freed while the database is at work.
            let (commit, ()) =
                join(tx.commit(events), async { drop((conversations, people, notifications, messages)) }).await;
            // A commit that reports a failure may have happened all the same.
            hub.publish(commit.inspect_err(|_| hub.check_log())?);
            if !deliveries.is_empty() {
                wakers.outbox.notify_one();
            }
            if jobs.values().any(|at| *at <= now) {
                wakers.jobs.notify_one();
            }
            Ok(())
        })
        .await
    }

    /// So that a scope that says too little fails its first test, and not only in a race. A conversation cannot be loaded
    /// without its lock.
    fn require_locks(&self) -> Result<()> {
        let WorkingSet { people, inboxes, referenced, .. } = &self.set;
        let users = people.changes().map(|(before, user)| match before {
            Some(before) if before.bears_on_others(user) => Lock::Everything,
            _ => Lock::User(user.id.clone()),
        });
        let uploads = referenced.changed_uploads().into_iter().map(|upload| Lock::Upload(upload.key.clone()));
        let inboxes = inboxes.0.changes().map(|(before, after)| match before {
            Some(before) if !before.bears_on_others(after) => Lock::Inbox(after.inbox.id.clone()),
            _ => Lock::Everything,
        });
        match users.chain(uploads).chain(inboxes).find(|lock| !self.tx.locks.allow_changing(lock)) {
            Some(lock) => {
                tracing::error!(rank = lock.rank(), "a write has changed a row without its lock");
                Err(Error::internal())
            }
            None => Ok(()),
        }
    }

    /// Brings these conversations into line with a change of staff or users that has just been saved: assignments and
    /// escalations end, and groups pass to new owners.
    async fn reconcile(&mut self, affected: Vec<ConversationId>) -> Result<()> {
        if affected.is_empty() {
            return Ok(());
        }
        let affected = BTreeSet::from_iter(affected);
        self.load(&Scope::default().conversations(affected.iter().copied())).await?;
        let states = affected.iter().filter_map(|id| self.set.conversations.0.get(id));
        let assignees = states.clone().filter_map(|state| state.inquiry.as_ref()?.assignee_id.as_ref());
        let members = states.filter(|state| state.inquiry.is_none()).flat_map(ConversationState::readers);
        self.load(&Scope::default().users(assignees.chain(members))).await?;

        let WorkingSet { conversations, people, effects, .. } = &mut self.set;
        let earlier = effects.events.len();
        for id in affected {
            let state = conversations.get_mut(id)?;
            handling::reconcile(state, people, effects);
            group::reconcile(state, people, effects);
        }
        if effects.events.len() > earlier + ANNOUNCED_SINGLY {
            let events = effects.events.split_off(earlier);
            let audiences = events.iter().filter_map(Event::of_conversation).flat_map(|event| &event.audience);
            let users: BTreeSet<&UserId> = audiences.map(|recipient| &recipient.user).collect();
            effects.events.push(Event::Resync { users: users.into_iter().cloned().collect() });
        }
        Ok(())
    }

    /// Every webhook, and the devices of those who are notified. None, if nothing has happened that they could be told.
    async fn delivery_targets(&self) -> Result<(Vec<Webhook>, Vec<Device>)> {
        let effects = &self.set.effects;
        if events_to_deliver(effects).next().is_none() && effects.new_entries.is_empty() {
            return Ok(Default::default());
        }
        let mut notified: Vec<UserId> = effects.notifications.keys().map(|(user, ..)| user.clone()).collect();
        notified.dedup();
        self.tx.delivery_targets(&notified).await
    }

    fn follow_timers(&mut self) {
        let WorkingSet { conversations, effects, .. } = &mut self.set;
        for (before, after) in conversations.0.changes() {
            if let Some(inquiry) = &after.inquiry {
                timers::follow(before.and_then(|before| before.inquiry.as_ref()), inquiry, effects);
            }
        }
    }

    async fn save_messages(&self) -> Result<()> {
        let WorkingSet { conversations, effects, .. } = &self.set;
        let last_stored = |id| conversations.0.as_loaded(&id).map_or(0, |state| state.conversation.last_sequence);
        let messages = effects.messages.values().map(Arc::as_ref);
        let (new, changed) = messages.partition(|message| message.sequence > last_stored(message.conversation_id));
        self.tx.save_messages(new, changed).await?;
        self.tx.clear_quotes_of(&effects.withdrawn_quotes).await
    }

    async fn count_file_uses(&mut self) -> Result<()> {
        let missing = self.set.referenced.uploads.missing(self.set.effects.file_uses.keys());
        if !missing.is_empty() {
            self.load(&Scope::default().uploads(&missing)).await?;
        }
        let WorkingSet { referenced, effects, .. } = &mut self.set;
        for (key, change) in &effects.file_uses {
            if let Some(upload) = referenced.uploads.get_mut(key) {
                upload.count_uses(*change);
            }
        }
        if referenced.changed_uploads().iter().any(|upload| upload.is_to_be_swept_now()) {
            effects.schedule(Job::Sweep, Timestamp::AT_ONCE);
        }
        Ok(())
    }
}

fn events_to_deliver(effects: &Effects) -> impl Iterator<Item = &ConversationEvent> {
    effects.events.iter().filter_map(Event::of_conversation).filter(|event| event.reason != ChangeReason::Read)
}

/// The webhook calls and pushes that the write's events and log entries call for, and whatever it has queued itself.
fn plan_deliveries(
    effects: &Effects,
    conversations: &Conversations,
    people: &People,
    webhooks: &[Webhook],
    devices: &[Device],
) -> Result<Vec<Delivery>> {
    if webhooks.is_empty() && devices.is_empty() {
        return Ok(effects.deliveries.clone());
    }
    let is_heard = webhooks.iter().any(|webhook| webhook.events.contains(&WebhookEvent::InquiryUpdated));
    let entries = effects.new_entries.iter().filter(|_| is_heard);
    let entries = entries.map(|entry| Ok(planning::event_for(entry, conversations.get(entry.id.conversation_id)?)));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let planned =
        events_to_deliver(effects).chain(&entries).flat_map(|event| planning::plan(event, webhooks, devices, people));
    Ok(planned.chain(effects.deliveries.iter().cloned()).collect())
}
