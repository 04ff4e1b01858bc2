//! The names of the labels that each inbox knows.

use dengon_entity::known_label::{Column, Entity};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::InboxId;
use crate::domain::inbox::label::KnownLabel;
use crate::domain::limits;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::{Record, record};

record!(KnownLabel in known_label { inbox_id, key, name, applied_at });

impl Db {
    pub async fn known_labels(&self, inboxes: &[InboxId], key: Digest) -> Result<Vec<KnownLabel>> {
        self.records(Entity::find().filter(self.among(Column::InboxId, inboxes).and(Column::Key.eq(&key)))).await
    }

    /// For each inbox, those that its members have applied most recently, in no particular order.
    pub async fn suggested_labels(&self, inboxes: &[InboxId]) -> Result<Vec<Vec<KnownLabel>>> {
        let query = |inbox: &InboxId| {
            Entity::find()
                .filter(Column::InboxId.eq(inbox).and(Column::AppliedAt.is_not_null()))
                .order_by_desc(Column::AppliedAt)
                .limit(limits::SUGGESTED_LABELS as u64)
                .into_query()
        };
        self.run_as_one_union(inboxes.iter().map(query).collect(), KnownLabel::from_row).await
    }
}

impl Tx {
    /// A name keeps its first spelling, even if another node has just stored that.
    pub async fn save_known_labels(&self, labels: &[KnownLabel]) -> Result<()> {
        let (applied, only_named): (Vec<_>, Vec<_>) =
            labels.iter().cloned().partition(|label| label.applied_at.is_some());
        self.insert_if_missing(&only_named).await?;
        self.upsert_except(applied.iter().collect(), &[Column::Name]).await
    }
}
