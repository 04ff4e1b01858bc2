//! Webhooks.

use dengon_entity::webhook::{Column, Entity};
use dengon_entity::{head, outbox};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use crate::domain::error::Result;
use crate::domain::ids::WebhookId;
use crate::domain::notify::outbox::Lane;
use crate::domain::notify::webhook::Webhook;
use crate::domain::outcome::Removal;
use crate::store::database::db::Db;
use crate::store::database::tx::{HousekeepingTx, Tx};
use crate::store::record::record;
use crate::store::values::Stored;

record!(Webhook in webhook { id, url, events, bot_id, secret, last_error });

impl Db {
    pub async fn webhooks(&self) -> Result<Vec<Webhook>> {
        self.records(Entity::find().order_by_asc(Column::Id)).await
    }

    pub async fn webhook(&self, id: &WebhookId) -> Result<Option<Webhook>> {
        self.record(Entity::find_by_id(id.to_sql())).await
    }
}

impl Tx {
    pub async fn save_webhook(&self, webhook: &Webhook) -> Result<()> {
        self.raise_flag(head::Column::HasWebhooks).await?;
        self.upsert(vec![webhook]).await
    }

    pub async fn delete_webhook(&self, id: &WebhookId) -> Result<Removal> {
        self.lock_outbox().await?;
        outbox::Entity::delete_many()
            .filter(outbox::Column::Lane.eq(&Lane::Webhook(id.clone())))
            .exec(&self.db)
            .await?;
        let deleted = Entity::delete_by_id(id.to_sql()).exec(&self.db).await?;
        Ok(if deleted.rows_affected > 0 { Removal::Removed } else { Removal::NothingThere })
    }
}

impl HousekeepingTx {
    pub async fn note_webhook_error(&self, id: &WebhookId, error: &str) -> Result<()> {
        Entity::update_many()
            .col_expr(Column::LastError, Expr::val(error))
            .filter(Column::Id.eq(id))
            .exec(&self.db)
            .await?;
        Ok(())
    }
}
