//! Managing webhooks.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::domain::error::{Error, Result};
use crate::domain::ids::{UserId, WebhookId};
use crate::domain::notify::outbox::Lane;
use crate::domain::notify::webhook::{SECRET_PREFIX, Webhook, WebhookEvent};
use crate::domain::outcome::Removal;
use crate::domain::people::identity::Caller;
use crate::domain::text;
use crate::domain::write::scope::Scope;
use crate::service::{Backlog, Service};

fn new_secret() -> Result<String> {
    let mut bytes = [0; 32];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Error::unavailable())?;
    Ok(format!("{SECRET_PREFIX}{}", STANDARD.encode(bytes)))
}

impl Service {
    pub async fn webhooks(&self, caller: &Caller) -> Result<Vec<Webhook>> {
        caller.require_backend()?;
        self.store.webhooks().await
    }

    pub async fn backlogs(&self, ids: &[WebhookId]) -> Result<Vec<Backlog>> {
        self.store.backlogs(&ids.iter().cloned().map(Lane::Webhook).collect::<Vec<_>>()).await
    }

    pub async fn upsert_webhook(
        &self,
        caller: &Caller,
        id: WebhookId,
        url: String,
        wanted: &[WebhookEvent],
        bot_id: Option<UserId>,
    ) -> Result<Webhook> {
        caller.require_backend()?;
        text::web_url("url", &url)?;
        let write = self.writer.begin(Scope::of(caller).barrier().users(&bot_id)).await?;
        if let Some(bot) = &bot_id
            && !write.set.people.get(bot)?.bot
        {
            return Err(Error::invalid("botId", "name a user who was created as a bot"));
        }
        let (secret, last_error) = match write.tx.webhook(&id).await? {
            Some(stored) => (stored.secret, stored.last_error),
            None => (new_secret()?, None),
        };
        let mut webhook = Webhook { id, url, events: Vec::new(), bot_id, secret, last_error };
        for event in wanted {
            webhook.events.extend((!webhook.events.contains(event)).then_some(*event));
        }
        write.tx.save_webhook(&webhook).await?;
        write.commit().await.map(|()| webhook)
    }

    pub async fn delete_webhook(&self, caller: &Caller, id: &WebhookId) -> Result<Removal> {
        caller.require_backend()?;
        let write = self.writer.begin(Scope::of(caller).barrier()).await?;
        let deleted = write.tx.delete_webhook(id).await?;
        write.commit().await.map(|()| deleted)
    }

    pub async fn retry_webhook(&self, caller: &Caller, id: &WebhookId) -> Result<Webhook> {
        caller.require_backend()?;
        let write = self.writer.begin(Scope::of(caller).barrier()).await?;
        let webhook = write.tx.webhook(id).await?.ok_or_else(|| Error::not_found("webhook"))?;
        write.tx.requeue_failed(&Lane::Webhook(id.clone()), write.set.effects.now()).await?;
        write.commit().await.map(|()| webhook)
    }
}
