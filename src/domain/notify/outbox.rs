//! What leaves the server after a commit, and when a failed delivery is tried again.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::device::{Device, PushProvider};
use super::notification::NotificationKind;
use super::webhook::{Webhook, WebhookEvent};
use crate::domain::digest::Digest;
use crate::domain::event::{ChangeReason, ConversationEvent, Recipient};
use crate::domain::ids::{ConversationId, MessageId, UserId, WebhookId};
use crate::domain::inbox::inquiry::InquirySnapshot;
use crate::domain::people::user::People;
use crate::domain::time::Timestamp;

const FIRST_DELAY: Duration = Duration::from_secs(2);
const LONGEST_DELAY: Duration = Duration::from_secs(3 * 3600);
const GIVE_UP_AFTER: Duration = Duration::from_secs(24 * 3600);
/// How long after its first attempt a webhook's failed delivery can still be queued again.
pub const FAILED_KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// Deliveries that share a limit on how many run at once: one webhook's, or one provider's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane(pub std::sync::Arc<str>);

impl Lane {
    pub fn of_webhook(id: &WebhookId) -> Self {
        Self(format!("webhook:{id}").into())
    }

    pub fn of_provider(provider: PushProvider) -> Self {
        Self(<&str>::from(provider).into())
    }
}

/// What happened, by ids alone. The words are looked up at each attempt, under the access of that moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeliveryTopic {
    pub event: WebhookEvent,
    pub at: Timestamp,
    pub conversation_id: ConversationId,
    pub sequence: Option<i32>,
    pub standing: Option<InquirySnapshot>,
    pub notified: Option<(UserId, NotificationKind)>,
}

impl DeliveryTopic {
    pub fn message_id(&self) -> Option<MessageId> {
        self.sequence.map(|sequence| MessageId { conversation_id: self.conversation_id, sequence })
    }
}

#[derive(Clone, Debug)]
pub struct Delivery {
    pub id: i64,
    pub lane: Lane,
    /// `None` for a webhook.
    pub device: Option<Digest>,
    pub news: DeliveryTopic,
    pub attempts: i32,
    /// When it was queued, or queued again.
    pub since: Timestamp,
    /// While it is being attempted, the end of the lease. `None` once it has run out of attempts.
    pub due_at: Option<Timestamp>,
}

impl Delivery {
    /// `jitter` is between 0 and 1. `asked` is the endpoint's `Retry-After`.
    pub fn fail(&mut self, asked: Option<Duration>, jitter: f64, now: Timestamp) {
        let full = FIRST_DELAY.saturating_mul(3u32.saturating_pow(self.attempts as u32)).min(LONGEST_DELAY);
        let delay = full.mul_f64(0.5 + jitter / 2.0).max(asked.unwrap_or_default().min(GIVE_UP_AFTER));
        self.attempts += 1;
        self.due_at = (now.since(self.since) < GIVE_UP_AFTER).then(|| now.plus(delay));
    }
}

fn news_of(event: &ConversationEvent) -> impl Iterator<Item = DeliveryTopic> {
    let news = |kind, notified| DeliveryTopic {
        event: kind,
        at: event.at,
        conversation_id: event.conversation_id,
        sequence: event.sequence,
        standing: event.outbox_facts.standing.clone(),
        notified,
    };
    let general = [
        (WebhookEvent::InquiryOpened, event.outbox_facts.opened),
        (WebhookEvent::MessageSent, event.reason == ChangeReason::MessageSent),
        (WebhookEvent::MessageChanged, event.reason == ChangeReason::MessageChanged),
        (WebhookEvent::InquiryStatusChanged, event.outbox_facts.status_changed),
    ];
    let general = general.into_iter().filter(|(_, happened)| *happened).map(move |(kind, _)| news(kind, None));
    let notification =
        move |to: &Recipient| Some(news(WebhookEvent::NotificationCreated, Some((to.user.clone(), to.notified?))));
    general.chain(event.audience.iter().filter_map(notification))
}

fn hears(webhook: &Webhook, event: &ConversationEvent, news: &DeliveryTopic, people: &People) -> bool {
    let Some(bot) = &webhook.bot_id else { return event.outbox_facts.open_to_backend || news.notified.is_some() };
    // So that bots cannot set each other off.
    let by_bot = event.outbox_facts.actor.as_ref().is_some_and(|actor| people.is_bot(actor));
    let ignored =
        event.message.as_ref().is_some_and(|message| message.is_automated() || message.extras.sticker.is_some());
    let on_its_stream = event.audience.iter().any(|to| to.user == *bot && !to.unlisted);
    on_its_stream && !by_bot && !ignored && news.notified.as_ref().is_none_or(|(user, _)| user == bot)
}

/// The deliveries that one event calls for. `devices` are sorted by user.
pub fn plan(
    event: &ConversationEvent,
    webhooks: &[Webhook],
    devices: &[Device],
    people: &People,
    mut new_id: impl FnMut() -> i64,
) -> Vec<Delivery> {
    let mut deliveries = Vec::new();
    for news in news_of(event) {
        let listening =
            webhooks.iter().filter(|hook| hook.events.contains(&news.event) && hears(hook, event, &news, people));
        let own = news.notified.iter().flat_map(|(user, _)| {
            let first = devices.partition_point(|device| device.user_id < *user);
            devices[first..].iter().take_while(move |device| device.user_id == *user)
        });
        let hooks = listening.map(|hook| (Lane::of_webhook(&hook.id), None));
        for (lane, device) in hooks.chain(own.map(|device| (Lane::of_provider(device.provider), Some(device.key)))) {
            // Due at once on every node, whichever clock is ahead.
            let (since, due_at) = (event.at, Some(Timestamp::default()));
            deliveries.push(Delivery { id: new_id(), lane, device, news: news.clone(), attempts: 0, since, due_at });
        }
    }
    deliveries
}
