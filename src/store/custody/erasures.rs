//! What each erasure has yet to do.

use dengon_entity::erasure::{Column, Entity};

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::finding::{Participants, conversations_with};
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
        let mut theirs = Query::select();
        theirs.expr(Expr::col(Column::ConversationId)).expr(Expr::val(user)).expr(literal(0));
        theirs.from_subquery(conversations_with(user, Participants::All), "theirs");
        let mut insert = Query::insert();
        insert.into_table(Entity).columns([Column::ConversationId, Column::UserId, Column::Sequence]);
        self.execute(insert.select_from(theirs).map_err(log_as_internal)?).await?;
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
