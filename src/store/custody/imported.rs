//! What an import finds there already, and the record of the lines that imports have applied.

use std::collections::{HashMap, HashSet};

use dengon_entity::imported::{Column, Entity};
use dengon_entity::{account, inbox};
use sea_orm::sea_query::{ExprTrait, Query};
use sea_orm::{EntityTrait, QueryFilter, QuerySelect};

use crate::domain::custody::imported::Imported;
use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::InboxKind;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::record;
use crate::store::select::{KEYS_PER_STATEMENT, col, key, keys};
use crate::store::values::Stored;

record!(Imported in imported { conversation_id, key, stored_as });

impl Db {
    /// This and the next read only what every format has.
    pub async fn existing_users(&self, ids: &[UserId]) -> Result<HashSet<UserId>> {
        let theirs = account::Entity::find()
            .filter(self.among(account::Column::Id, ids))
            .select_only()
            .column(account::Column::Id);
        Ok(theirs.into_tuple::<UserId>().all(self).await?.into_iter().collect())
    }

    pub async fn inbox_kinds(&self, ids: &[InboxId]) -> Result<HashMap<InboxId, InboxKind>> {
        let theirs = inbox::Entity::find().filter(self.among(inbox::Column::Id, ids)).select_only();
        Ok(theirs.columns([inbox::Column::Id, inbox::Column::Kind]).into_tuple().all(self).await?.into_iter().collect())
    }

    /// What each of these lines was stored as, if it was.
    pub async fn imported(&self, wanted: &[(ConversationId, Digest)]) -> Result<HashMap<Digest, i64>> {
        let mut found = HashMap::new();
        for wanted in wanted.chunks(KEYS_PER_STATEMENT) {
            // Not a join: PostgreSQL takes the table for small while an import fills it, and would read all of it each time.
            let line = col(Column::ConversationId).eq(key(1)).and(col(Column::Key).eq(key(2)));
            let stored_as = Query::select().expr(col(Column::StoredAs)).from(Entity).and_where(line).take();
            let select = Query::select()
                .expr(key(2))
                .expr(stored_as)
                .from(keys(wanted.iter().map(|(id, key)| [id.value(), key.value()])))
                .take();
            let rows = self.tuples::<(Option<Digest>, Option<i64>)>(&select).await?;
            found.extend(rows.into_iter().filter_map(|(key, stored_as)| key.zip(stored_as)));
        }
        Ok(found)
    }
}

impl Tx {
    pub async fn remember_imported(&self, lines: &[Imported]) -> Result<()> {
        self.insert(lines.iter().collect()).await
    }

    pub async fn remember_deleted(&self, id: ConversationId) -> Result<()> {
        self.insert_if_missing(&[Imported::deleted(id)]).await
    }
}
