//! What each erasure has yet to do.

use dengon_entity::erasure::{self, Column};
use dengon_entity::{broadcast, opening, participant, upload};
use sea_orm::sea_query::{ExprTrait, Order, Query};

use crate::domain::custody::erasure::Erasure;
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::inbox::broadcast::Broadcast;
use crate::domain::message::attachment::Upload;
use crate::store::database::db::{Db, Tx, corrupt};
use crate::store::record::Record;
use crate::store::select::{col, is, literal};

impl Db {
    pub async fn next_erasures(&self, limit: u64) -> Result<Vec<Erasure>> {
        self.records(Erasure::select().order_by_expr(col(Column::ConversationId), Order::Asc).limit(limit)).await
    }

    pub async fn broadcasts_by(&self, sender: &UserId) -> Result<Vec<Broadcast>> {
        self.records(Broadcast::select().and_where(is(broadcast::Column::SenderId, sender))).await
    }

    /// Those that no message carries, whether or not they are being swept already.
    pub async fn loose_uploads(&self, owner: &UserId) -> Result<Vec<Upload>> {
        let loose = is(upload::Column::OwnerId, owner).and(col(upload::Column::SweepAt).is_not_null());
        self.records(Upload::select().and_where(loose)).await
    }
}

impl Tx {
    /// Whoever writes, reacts or is mentioned in a conversation has a participant's row there, and keeps it.
    pub async fn queue_erasure(&mut self, user: &UserId) -> Result<()> {
        // Each has an index of its own.
        for part in [col(participant::Column::ListedAt).is_null(), col(participant::Column::ListedAt).is_not_null()] {
            let mut select = Query::select();
            select.exprs([col(participant::Column::ConversationId), col(participant::Column::UserId), literal(0)]);
            select.from(participant::Entity).and_where(is(participant::Column::UserId, user)).and_where(part);
            let mut insert = Query::insert();
            insert.into_table(erasure::Entity).columns([Column::ConversationId, Column::UserId, Column::Sequence]);
            self.run(insert.select_from(select).map_err(corrupt)?).await?;
        }
        self.save_erasure(&Erasure { conversation_id: Erasure::REST, user_id: user.clone(), sequence: 0 }).await
    }

    pub async fn save_erasure(&mut self, erasure: &Erasure) -> Result<()> {
        self.upsert(vec![erasure]).await
    }

    /// Returns whether it was still there.
    pub async fn finish_erasure(&mut self, done: &Erasure) -> Result<bool> {
        let row = is(Column::ConversationId, &done.conversation_id).and(is(Column::UserId, &done.user_id));
        Ok(self.delete(erasure::Entity, row).await? > 0)
    }

    pub async fn delete_openings(&mut self, request_keys: &[Digest]) -> Result<()> {
        self.delete(opening::Entity, self.among(col(opening::Column::RequestKey), request_keys)).await.map(drop)
    }
}
