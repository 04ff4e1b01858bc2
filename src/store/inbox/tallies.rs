//! Each inbox's counters, which change with the inquiries that they count.

use std::collections::{BTreeMap, HashMap};

use dengon_entity::inbox_tally::{Column, Entity};
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{EntityTrait, QueryFilter};

use crate::domain::error::Result;
use crate::domain::ids::InboxId;
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::inbox::queue::Tally;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::record;
use crate::store::select::col;

struct Counter {
    inbox_id: InboxId,
    name: String,
    total: i32,
}

record!(Counter in inbox_tally { inbox_id, total; name = status });

impl Db {
    /// One that has never counted anything is left out.
    pub async fn tallies(&self, inboxes: &[InboxId], wanted: &[Tally]) -> Result<HashMap<(InboxId, Tally), i32>> {
        let named: HashMap<String, &Tally> = wanted.iter().map(|tally| (tally.to_string(), tally)).collect();
        let theirs = self.among(Column::InboxId, inboxes).and(self.among(Column::Status, named.keys()));
        let counters = self.records::<Counter>(Entity::find().filter(theirs)).await?.into_iter();
        Ok(counters.filter_map(|row| Some(((row.inbox_id, (*named.get(&row.name)?).clone()), row.total))).collect())
    }
}

impl Tx {
    /// Adds each inquiry to its counters, so many times.
    pub(in crate::store) async fn count_inquiries(&self, changes: Vec<(&Inquiry, i32)>) -> Result<()> {
        let mut deltas: BTreeMap<(&InboxId, Tally), i32> = BTreeMap::new();
        for (inquiry, delta) in changes {
            inquiry.tallies().for_each(|counter| *deltas.entry(counter).or_default() += delta);
        }
        let counters: Vec<Counter> = deltas
            .into_iter()
            .filter(|(_, total)| *total != 0)
            .map(|((inbox, tally), total)| Counter { inbox_id: inbox.clone(), name: tally.to_string(), total })
            .collect();
        let add = OnConflict::columns([Column::InboxId, Column::Status])
            .value(Column::Total, col(Column::Total).add(Expr::col(("excluded", Column::Total))))
            .to_owned();
        self.insert_or(counters.iter().collect(), Some(add)).await
    }
}
