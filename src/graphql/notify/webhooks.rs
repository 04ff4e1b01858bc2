//! Webhooks.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use crate::domain::error::Result;
use crate::domain::ids::{UserId, WebhookId};
use crate::domain::notify::webhook;
use crate::domain::outcome::Removal;
use crate::graphql::context::{service_and_caller, session};
use crate::graphql::enums::WebhookEvent;
use crate::graphql::guards::{Callers, Nullable, Write, nullable};
use crate::graphql::payload::payloads;
use crate::graphql::people::users::User;

struct Webhook(webhook::Webhook);

#[Object]
impl Webhook {
    async fn id(&self) -> ID {
        ID::from(&self.0.id)
    }

    async fn url(&self) -> &str {
        &self.0.url
    }

    #[graphql(tag = "items=1")]
    async fn events(&self) -> Vec<WebhookEvent> {
        self.0.events.iter().map(|&event| event.into()).collect()
    }

    async fn bot(&self, ctx: &Context<'_>) -> Nullable<User> {
        let id = self.0.bot_id.as_ref()?;
        nullable(async { User::load(ctx, id).await.map(Some) }).await
    }

    async fn pending_count(&self, ctx: &Context<'_>) -> Result<i64> {
        Ok(session(ctx)?.load(self.0.id.clone()).await?.pending)
    }

    /// Deliveries that ran out of attempts.
    async fn failed_count(&self, ctx: &Context<'_>) -> Result<i64> {
        Ok(session(ctx)?.load(self.0.id.clone()).await?.failed)
    }

    async fn last_error(&self) -> Option<&str> {
        self.0.last_error.as_deref()
    }
}

#[derive(Default)]
pub struct WebhookQuery;

#[Object]
impl WebhookQuery {
    /// Backend only.
    #[graphql(guard = "Callers::Backend", tag = "items=1")]
    async fn webhooks(&self, ctx: &Context<'_>) -> Result<Vec<Webhook>> {
        let (service, caller) = service_and_caller(ctx)?;
        Ok(service.webhooks(caller).await?.into_iter().map(Webhook).collect())
    }
}

#[derive(InputObject)]
struct UpsertWebhookInput {
    /// The host app's own id.
    id: ID,
    url: String,
    events: Vec<WebhookEvent>,
    /// Makes it this bot's: it then hears what the bot may read, rather than what the backend may.
    bot_id: Option<ID>,
}

#[derive(SimpleObject)]
struct UpsertWebhookPayload {
    webhook: Webhook,
    /// The Standard Webhooks signing secret, `whsec_...`. An update keeps it.
    secret: String,
}

#[derive(InputObject)]
struct DeleteWebhookInput {
    id: ID,
}

#[derive(InputObject)]
struct RetryWebhookInput {
    id: ID,
}

payloads!(DeleteWebhookPayload => deleted: bool);
payloads!(RetryWebhookPayload => webhook: Webhook);

#[derive(Default)]
pub struct WebhookMutation;

#[Object]
impl WebhookMutation {
    /// Backend only.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn upsert_webhook(&self, ctx: &Context<'_>, input: UpsertWebhookInput) -> Result<UpsertWebhookPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, WebhookId::parse("id", &input.id)?);
        let events: Vec<_> = input.events.into_iter().map(Into::into).collect();
        let bot_id = input.bot_id.map(|id| UserId::parse("botId", &id)).transpose()?;
        let webhook = service.upsert_webhook(caller, id, input.url, &events, bot_id).await?;
        Ok(UpsertWebhookPayload { secret: webhook.secret.clone(), webhook: Webhook(webhook) })
    }

    /// Backend only. Its pending deliveries are dropped.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn delete_webhook(&self, ctx: &Context<'_>, input: DeleteWebhookInput) -> Result<DeleteWebhookPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, WebhookId::parse("id", &input.id)?);
        Ok(DeleteWebhookPayload { deleted: service.delete_webhook(caller, &id).await? == Removal::Removed })
    }

    /// Backend only. Queues the deliveries that ran out of attempts again.
    #[graphql(guard = "Write(Callers::Backend)")]
    async fn retry_webhook(&self, ctx: &Context<'_>, input: RetryWebhookInput) -> Result<RetryWebhookPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, WebhookId::parse("id", &input.id)?);
        Ok(RetryWebhookPayload { webhook: Webhook(service.retry_webhook(caller, &id).await?) })
    }
}
