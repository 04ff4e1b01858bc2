//! Saved replies.

use dengon_entity::saved_reply::{Column, Entity};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use crate::domain::error::Result;
use crate::domain::ids::InboxId;
use crate::domain::inbox::saved_reply::SavedReply;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::record;

record!(SavedReply in saved_reply { inbox_id, title, body });

impl Db {
    /// In no particular order.
    pub async fn saved_replies(&self, inboxes: &[InboxId]) -> Result<Vec<SavedReply>> {
        self.records(Entity::find().filter(self.among(Column::InboxId, inboxes))).await
    }

    pub async fn saved_reply_titles(&self, inbox: &InboxId) -> Result<Vec<String>> {
        Ok(Entity::find()
            .filter(Column::InboxId.eq(inbox))
            .select_only()
            .column(Column::Title)
            .into_tuple()
            .all(self)
            .await?)
    }
}

impl Tx {
    pub async fn save_replies(&self, replies: &[SavedReply]) -> Result<()> {
        self.upsert(replies.iter().collect()).await
    }

    pub async fn delete_saved_reply(&self, inbox: &InboxId, title: &str) -> Result<()> {
        self.delete(Entity, Column::InboxId.eq(inbox).and(Column::Title.eq(title))).await
    }
}
