//! Users, their blocks and their badges.

use std::collections::HashSet;

use dengon_entity::{account, block, conversation, notification, participant};
use sea_orm::sea_query::{Asterisk, Expr, ExprTrait, Func, OnConflict, Order, Query, SelectStatement};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::limits;
use crate::domain::page::PageRequest;
use crate::domain::people::user::User;
use crate::store::database::db::{Db, Tx};
use crate::store::record::{Cells, Record, Stored, record};
use crate::store::select::{KEYS_PER_STATEMENT, col, is, literal};

struct Block {
    blocker_id: UserId,
    blocked_id: UserId,
}

record!(Block in block { blocker_id, blocked_id });

/// Each is counted over at most [`limits::COUNTED`] rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Badges {
    pub messages: i64,
    pub conversations: i64,
    pub notifications: i64,
}

impl Db {
    pub async fn users(&self, ids: &[UserId]) -> Result<Vec<User>> {
        let mut users = Vec::with_capacity(ids.len());
        for ids in ids.chunks(KEYS_PER_STATEMENT) {
            users.extend(
                self.records::<User>(User::select().and_where(self.among(col(account::Column::Id), ids))).await?,
            );
        }
        Ok(users)
    }

    /// Pairs of blocker and blocked, for everyone who blocks one of these users.
    pub async fn blocks_on(&self, ids: &[UserId]) -> Result<Vec<(UserId, UserId)>> {
        let mut blocks = Vec::new();
        for ids in ids.chunks(KEYS_PER_STATEMENT) {
            let select = Block::select().and_where(self.among(col(block::Column::BlockedId), ids)).take();
            blocks.extend(self.rows(&select, |cells| Ok((cells.next()?, cells.next()?))).await?);
        }
        Ok(blocks)
    }

    pub async fn blocked_users(&self, blocker: &UserId, page: &PageRequest<UserId>) -> Result<Vec<User>> {
        let blocked = || col(block::Column::BlockedId);
        let select = User::select()
            .inner_join(block::Entity, blocked().eq(col(account::Column::Id)))
            .and_where(is(block::Column::BlockerId, blocker))
            .and_where_option(page.after.as_ref().map(|after| blocked().gt(after.value())))
            .order_by_expr(blocked(), Order::Asc)
            .limit(page.limit())
            .take();
        self.records(&select).await
    }

    /// Everyone who has sent a message in one of these conversations, which are named by their unique keys.
    pub async fn senders_in(&self, unique_keys: &[Digest]) -> Result<HashSet<(Digest, UserId)>> {
        let select = Query::select()
            .exprs([col(conversation::Column::UniqueKey), col(participant::Column::UserId)])
            .from(conversation::Entity)
            .inner_join(participant::Entity, col(participant::Column::ConversationId).eq(col(conversation::Column::Id)))
            .and_where(self.among(col(conversation::Column::UniqueKey), unique_keys))
            .and_where(col(participant::Column::HasSent))
            .take();
        Ok(self.rows(&select, |cells| Ok((cells.next()?, cells.next()?))).await?.into_iter().collect())
    }

    pub async fn badges(&self, users: &[UserId]) -> Result<Vec<Badges>> {
        let read = |cells: &mut Cells| {
            let messages = cells.next::<Option<i64>>()?.unwrap_or(0);
            Ok(Badges { messages, conversations: cells.next()?, notifications: cells.next()? })
        };
        let rows = self.each(users.iter().map(badges).collect(), read).await?;
        Ok(rows.into_iter().map(|mut rows| rows.pop().unwrap_or_default()).collect())
    }
}

/// The order holds PostgreSQL to the indexes. Without it, it may scan a table for rows that it wrongly expects.
fn badges(user: &UserId) -> SelectStatement {
    let count = || Func::count(Expr::col(Asterisk));
    let unread = Query::select()
        .expr(col(participant::Column::UnreadCount))
        .from(participant::Entity)
        .and_where(is(participant::Column::UserId, user))
        .and_where(col(participant::Column::UnreadCount).gt(literal(0)))
        .and_where(col(participant::Column::ListedAt).is_not_null())
        .order_by_expr(col(participant::Column::ListedAt), Order::Desc)
        .limit(limits::COUNTED as u64)
        .take();
    let notifications = Query::select()
        .expr(literal(1))
        .from(notification::Entity)
        .and_where(is(notification::Column::UserId, user))
        .and_where(col(notification::Column::Read).eq(literal(false)))
        .order_by_expr(col(notification::Column::CreatedAt), Order::Desc)
        .limit(limits::COUNTED as u64)
        .take();
    Query::select()
        .expr_as(Func::sum(Expr::col(participant::Column::UnreadCount)), "messages")
        .expr_as(count(), "conversations")
        .expr_as(Query::select().expr(count()).from_subquery(notifications, "n").take(), "notifications")
        .from_subquery(unread, "unread")
        .take()
}

impl Tx {
    pub async fn save_users(&mut self, users: Vec<&User>) -> Result<()> {
        self.upsert(users).await
    }

    pub async fn set_blocked(&mut self, blocker: &UserId, blocked: &UserId, on: bool) -> Result<()> {
        if on {
            let block = Block { blocker_id: blocker.clone(), blocked_id: blocked.clone() };
            return self.insert_or(vec![&block], Some(OnConflict::new().do_nothing().to_owned())).await;
        }
        let pair = is(block::Column::BlockerId, blocker).and(is(block::Column::BlockedId, blocked));
        self.delete(block::Entity, pair).await.map(drop)
    }
}
