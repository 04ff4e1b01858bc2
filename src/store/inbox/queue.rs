//! An inbox's queue of inquiries, and which of them someone has not read.

use dengon_entity::{conversation, inquiry, participant};
use sea_orm::sea_query::{Asterisk, Expr, ExprTrait, Func, Query, SelectStatement};
use sea_orm::{ColumnTrait, EntityTrait};

use super::runs::{QueueScope, sorting};
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::inbox::inquiry::InquiryStatus;
use crate::domain::inbox::queue::InquiryFilter;
use crate::domain::limits;
use crate::domain::page::{InquiryOrder, ListPosition, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::policy::AccessFacts;
use crate::store::database::db::Db;
use crate::store::select::{col, keyset, literal, tuple};

impl Db {
    /// A page of the queue, in no particular order.
    pub async fn queue(
        &self,
        caller: &Caller,
        scope: &QueueScope,
        filter: &InquiryFilter,
        order: InquiryOrder,
        page: &PageRequest<ListPosition>,
    ) -> Result<Vec<AccessFacts>> {
        let select = match (filter.unread_only, caller) {
            (false, _) => self.merged(scope, filter, order, page.after, page.limit()),
            (true, Caller::Backend) => None,
            (true, Caller::User(user)) => self.unread(user, scope, filter).map(|mut unread| {
                let (place, _, direction) = sorting(order);
                let place = of_recent(inquiry::Entity, inquiry::Column::ConversationId, col(place)).into();
                keyset(
                    unread.expr_as(recent_id(), "column1"),
                    [place, recent_id()],
                    direction,
                    page.after,
                    page.limit(),
                );
                unread
            }),
        };
        match select {
            Some(select) => self.facts_of_page(select, caller).await,
            None => Ok(Vec::new()),
        }
    }

    /// For each scope, how many of its most recently active unsolved inquiries the user has not read to the end.
    pub async fn unread_inquiries(&self, scopes: &[(UserId, QueueScope)]) -> Result<Vec<i64>> {
        let unsolved = InquiryFilter { statuses: Some(InquiryStatus::UNSOLVED.into()), ..Default::default() };
        let count = |(user, scope): &(UserId, QueueScope)| match self.unread(user, scope, &unsolved) {
            Some(mut unread) => unread.expr(Func::count(Expr::col(Asterisk))).take(),
            None => Query::select().expr(Expr::val(0i64)).take(),
        };
        let counts = self.run_as_one_union(scopes.iter().map(count).collect(), tuple::<i64>).await?;
        Ok(counts.into_iter().map(|rows| rows.into_iter().sum()).collect())
    }

    /// The unread ones among the most recently active. It selects no columns yet.
    fn unread(&self, user: &UserId, scope: &QueueScope, filter: &InquiryFilter) -> Option<SelectStatement> {
        let recent = self.merged(scope, filter, InquiryOrder::LatestFirst, None, limits::COUNTED as u64)?;
        let mut own =
            of_recent(participant::Entity, participant::Column::ConversationId, col(participant::Column::UnreadCount));
        own.and_where(participant::Column::UserId.eq(user));
        let all = col(conversation::Column::LastSequence)
            .sub(col(conversation::Column::FirstSequence))
            .add(literal(1))
            .sub(col(conversation::Column::DeletedCount).add(col(conversation::Column::BroadcastCount)));
        let unread =
            Func::coalesce([Expr::from(own), of_recent(conversation::Entity, conversation::Column::Id, all).into()]);
        Some(Query::select().from_subquery(recent, "recent").and_where(unread.gt(literal(0))).take())
    }
}

fn recent_id() -> Expr {
    Expr::col(("recent", "column1"))
}

/// A look-up by key for each recent inquiry. As a join, PostgreSQL would rather read the whole table.
fn of_recent(table: impl EntityTrait, key: impl ColumnTrait, value: Expr) -> SelectStatement {
    Query::select().expr(value).from(table).and_where(col(key).eq(recent_id())).take()
}
