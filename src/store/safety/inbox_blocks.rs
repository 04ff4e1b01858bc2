//! The users whom an inbox has blocked.

use dengon_entity::account;
use dengon_entity::inbox_block::{Column, Entity};
use sea_orm::sea_query::{ExprTrait, Order};
use sea_orm::{ColumnTrait, EntityTrait, QueryTrait};

use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::outcome::Switch;
use crate::domain::page::PageRequest;
use crate::domain::people::user::User;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::{Record, record};
use crate::store::select::{KEYS_PER_STATEMENT, col};

pub(in crate::store) struct InboxBlock {
    inbox_id: InboxId,
    user_id: UserId,
}

impl InboxBlock {
    pub fn pair(self) -> (InboxId, UserId) {
        (self.inbox_id, self.user_id)
    }
}

record!(InboxBlock in inbox_block { inbox_id, user_id });

impl Db {
    pub async fn inbox_blocks_on(&self, users: &[UserId]) -> Result<Vec<(InboxId, UserId)>> {
        let mut blocks = Vec::new();
        for users in users.chunks(KEYS_PER_STATEMENT) {
            let found: Vec<InboxBlock> = self.frequent_records(self.among(Column::UserId, users)).await?;
            blocks.extend(found.into_iter().map(InboxBlock::pair));
        }
        Ok(blocks)
    }

    /// For each request, a page of an inbox's blocked users by id.
    pub async fn blocked_by_inboxes(&self, pages: &[(InboxId, PageRequest<UserId>)]) -> Result<Vec<Vec<User>>> {
        let query = |(inbox, page): &(InboxId, PageRequest<UserId>)| {
            account::Entity::find()
                .into_query()
                .inner_join(Entity, col(Column::UserId).eq(col(account::Column::Id)))
                .and_where(Column::InboxId.eq(inbox))
                .and_where_option(page.after.as_ref().map(|after| Column::UserId.gt(after)))
                .order_by_expr(col(Column::UserId), Order::Asc)
                .limit(page.limit())
                .take()
        };
        let mut pages = self.run_as_one_union(pages.iter().map(query).collect(), User::from_row).await?;
        pages.iter_mut().for_each(|users| users.sort_by(|a, b| a.id.cmp(&b.id)));
        Ok(pages)
    }
}

impl Tx {
    pub async fn add_inbox_blocks(&self, pairs: Vec<(InboxId, UserId)>) -> Result<()> {
        self.insert_if_missing(&Vec::from_iter(
            pairs.into_iter().map(|(inbox_id, user_id)| InboxBlock { inbox_id, user_id }),
        ))
        .await
    }

    pub async fn set_inbox_block(&self, inbox: &InboxId, user: &UserId, blocked: Switch) -> Result<()> {
        match blocked {
            Switch::On => self.add_inbox_blocks(vec![(inbox.clone(), user.clone())]).await,
            Switch::Off => self.delete(Entity, Column::InboxId.eq(inbox).and(Column::UserId.eq(user))).await,
        }
    }
}
