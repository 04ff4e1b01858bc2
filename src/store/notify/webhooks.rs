//! Webhooks.

use dengon_entity::{head, outbox, webhook};
use sea_orm::sea_query::{Order, Query};

use crate::domain::error::Result;
use crate::domain::ids::WebhookId;
use crate::domain::notify::outbox::Lane;
use crate::domain::notify::webhook::Webhook;
use crate::store::database::db::{Db, HousekeepingTx, Tx};
use crate::store::record::Record;
use crate::store::select::{col, is};

impl Db {
    pub async fn webhooks(&self) -> Result<Vec<Webhook>> {
        self.records(Webhook::select().order_by_expr(col(webhook::Column::Id), Order::Asc)).await
    }

    pub async fn webhook(&self, id: &WebhookId) -> Result<Option<Webhook>> {
        Ok(self.records(Webhook::select().and_where(is(webhook::Column::Id, id))).await?.pop())
    }
}

impl Tx {
    /// Runs no statement while there has never been one.
    pub async fn webhooks_to_tell(&self) -> Result<Vec<Webhook>> {
        if self.has_webhooks { self.webhooks().await } else { Ok(Vec::new()) }
    }

    pub async fn save_webhook(&mut self, webhook: &Webhook) -> Result<()> {
        self.run(Query::update().table(head::Entity).value(head::Column::HasWebhooks, true)).await?;
        self.upsert(vec![webhook]).await
    }

    /// Returns whether there was one.
    pub async fn delete_webhook(&mut self, id: &WebhookId) -> Result<bool> {
        self.lock_outbox().await?;
        self.delete(outbox::Entity, is(outbox::Column::Lane, &Lane::of_webhook(id))).await?;
        Ok(self.delete(webhook::Entity, is(webhook::Column::Id, id)).await? > 0)
    }
}

impl HousekeepingTx {
    pub async fn note_webhook_error(&mut self, id: &WebhookId, error: &str) -> Result<()> {
        let mut update = Query::update();
        update.table(webhook::Entity).value(webhook::Column::LastError, error).and_where(is(webhook::Column::Id, id));
        self.0.run(&update).await.map(drop)
    }
}
