//! What each erasure has yet to do.

use dengon_entity::erasure::{Column, Entity};
use dengon_entity::participant;
use sea_orm::sea_query::{ExprTrait, Query};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::domain::custody::erasure::Erasure;
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::store::database::db::Db;
use crate::store::database::failure::log_as_internal;
use crate::store::database::tx::Tx;
use crate::store::record::record;
use crate::store::select::literal;

record!(Erasure in erasure { conversation_id, user_id, sequence });

impl Db {
    pub async fn next_erasures(&self, user: &UserId, limit: u64) -> Result<Vec<Erasure>> {
        self.records(Entity::find().filter(Column::UserId.eq(user)).order_by_asc(Column::ConversationId).limit(limit))
            .await
    }
}

impl Tx {
    /// Lists the conversations that may hold something of the user's. Whoever writes, reacts or is mentioned in a
    /// conversation has a participant's row there, and keeps it.
    pub async fn list_erasures(&self, user: &UserId) -> Result<()> {
        // In two parts, since each has an index of its own.
        for part in [participant::Column::ListedAt.is_null(), participant::Column::ListedAt.is_not_null()] {
            let theirs = participant::Entity::find()
                .select_only()
                .columns([participant::Column::ConversationId, participant::Column::UserId])
                .expr(literal(0))
                .filter(participant::Column::UserId.eq(user))
                .filter(part);
            let mut insert = Query::insert();
            insert.into_table(Entity).columns([Column::ConversationId, Column::UserId, Column::Sequence]);
            self.execute(insert.select_from(theirs.into_query()).map_err(log_as_internal)?).await?;
        }
        Ok(())
    }

    pub async fn save_erasure(&self, erasure: &Erasure) -> Result<()> {
        self.upsert(vec![erasure]).await
    }

    pub async fn finish_erasure(&self, done: &Erasure) -> Result<()> {
        let row = Column::ConversationId.eq(&done.conversation_id).and(Column::UserId.eq(&done.user_id));
        Entity::delete_many().filter(row).exec(&self.db).await?;
        Ok(())
    }
}
