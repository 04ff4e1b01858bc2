//! The rows that account for stored files.

use dengon_entity::upload::{Column, Entity};
use sea_orm::sea_query::{Asterisk, Expr, ExprTrait, Func, Order, Query};

use crate::domain::error::Result;
use crate::domain::ids::{FileKey, UserId};
use crate::domain::message::attachment::Upload;
use crate::domain::time::Timestamp;
use crate::store::database::db::{Db, Tx};
use crate::store::record::{Record, Stored};
use crate::store::select::{col, is};

impl Db {
    pub async fn uploads(&self, keys: Vec<&FileKey>) -> Result<Vec<Upload>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        self.records(Upload::select().and_where(self.among(col(Column::Key), keys))).await
    }

    pub async fn unsent_uploads(&self, user: &UserId, now: Timestamp) -> Result<usize> {
        let unsent = is(Column::OwnerId, user).and(col(Column::SweepAt).gt(now.value()));
        let count = Query::select().expr(Func::count(Expr::col(Asterisk))).from(Entity).and_where(unsent).take();
        Ok(self.rows(&count, |cells| cells.next::<i64>()).await?.pop().unwrap_or(0) as usize)
    }

    /// The longest due first.
    pub async fn uploads_due(&self, now: Timestamp, limit: u64) -> Result<Vec<Upload>> {
        let mut due = Upload::select();
        due.and_where(col(Column::SweepAt).lte(now.value())).order_by_expr(col(Column::SweepAt), Order::Asc);
        self.records(due.limit(limit)).await
    }
}

impl Tx {
    pub async fn save_uploads(&mut self, uploads: &[Upload]) -> Result<()> {
        self.upsert(uploads.iter().collect()).await
    }

    pub async fn delete_uploads(&mut self, keys: Vec<&FileKey>) -> Result<()> {
        let rows = self.among(col(Column::Key), keys);
        self.delete(Entity, rows).await.map(drop)
    }
}
