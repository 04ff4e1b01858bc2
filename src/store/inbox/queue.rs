//! An inbox's queue of inquiries.
//!
//! In an index, the inquiries of one inbox in one status stand together and in order: a "run". A page takes the first
//! few of each run and merges those, so it costs the same however many inquiries there are.

use dengon_entity::{conversation, inquiry, participant};
use sea_orm::sea_query::{Asterisk, Expr, ExprTrait, Func, Order, Query, SelectStatement, UnionType};
use sea_orm::{ColumnTrait, EntityTrait};

use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::inquiry::{InquiryFilter, InquiryStatus};
use crate::domain::limits;
use crate::domain::page::{InquiryOrder, ListPosition, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::policy::AccessFacts;
use crate::store::conversation::access::with_key;
use crate::store::database::db::Db;
use crate::store::select::{col, keyset, literal, tuple, union};

/// Past this many inboxes, several share one scan and a sort.
const MAX_RUNS: usize = 8;

/// The inboxes that one list covers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct QueueScope {
    pub inboxes: Vec<InboxId>,
    /// Those of them that also list what is escalated to them.
    pub teams: Vec<InboxId>,
}

fn sorting(order: InquiryOrder) -> (inquiry::Column, Order) {
    match order {
        InquiryOrder::LatestFirst => (inquiry::Column::ActiveAt, Order::Desc),
        InquiryOrder::LongestWaitingFirst => (inquiry::Column::StatusChangedAt, Order::Asc),
    }
}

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
                let (place, direction) = sorting(order);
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

    /// Selects the ids of a page as `column1`. `None` when nothing can match.
    fn merged(
        &self,
        scope: &QueueScope,
        filter: &InquiryFilter,
        order: InquiryOrder,
        after: Option<ListPosition>,
        limit: u64,
    ) -> Option<SelectStatement> {
        let wanted = |status: &InquiryStatus| filter.statuses.as_ref().is_none_or(|wanted| wanted.contains(status));
        let statuses: Vec<InquiryStatus> = InquiryStatus::ALL.into_iter().filter(wanted).collect();
        // A requester or key has an index of its own, which beats walking each status in order.
        let narrow = filter.requester_id.is_some() || filter.key.is_some();
        let (id, (place, direction)) = (|| col(inquiry::Column::ConversationId), sorting(order));
        let mut runs = Vec::new();
        for (column, inboxes) in
            [(inquiry::Column::InboxId, &scope.inboxes), (inquiry::Column::EscalatedTo, &scope.teams)]
        {
            for inboxes in inboxes.chunks(inboxes.len().div_ceil(MAX_RUNS).max(1)) {
                for statuses in statuses.chunks(if narrow { InquiryStatus::ALL.len() } else { 1 }) {
                    let mut run = matching(filter);
                    run.expr_as(id(), "id").expr_as(col(place), "place");
                    run.and_where(self.among(column, inboxes));
                    if statuses != InquiryStatus::ALL {
                        run.and_where(self.among(inquiry::Column::Status, statuses));
                    }
                    keyset(&mut run, [col(place), id()], direction.clone(), after, limit);
                    runs.push(run);
                }
            }
        }
        // Someone in both a shop and its team finds an escalated inquiry in two runs.
        let overlap = scope.inboxes.len() > 1 && !scope.teams.is_empty();
        let heads = union(if overlap { UnionType::Distinct } else { UnionType::All }, runs)?;
        let mut select = Query::select().expr_as(Expr::col("id"), "column1").from_subquery(heads, "heads").take();
        keyset(&mut select, [Expr::col("place"), Expr::col("id")], direction, None, limit);
        Some(select)
    }
}

fn recent_id() -> Expr {
    Expr::col(("recent", "column1"))
}

/// A look-up by key for each recent inquiry. As a join, PostgreSQL would rather read the whole table.
fn of_recent(table: impl EntityTrait, key: impl ColumnTrait, value: Expr) -> SelectStatement {
    Query::select().expr(value).from(table).and_where(col(key).eq(recent_id())).take()
}

fn matching(filter: &InquiryFilter) -> SelectStatement {
    let keyed = |key: &String| col(inquiry::Column::ConversationId).in_subquery(with_key(key));
    Query::select()
        .from(inquiry::Entity)
        .and_where(col(inquiry::Column::ActiveAt).is_not_null())
        .and_where_option(filter.escalated_only.then(|| col(inquiry::Column::EscalatedTo).is_not_null()))
        .and_where_option(filter.requester_id.as_ref().map(|user| inquiry::Column::RequesterId.eq(user)))
        .and_where_option(filter.key.as_ref().map(keyed))
        .and_where_option(filter.assignee_id.as_ref().map(|user| inquiry::Column::AssigneeId.eq(user)))
        .and_where_option(filter.unassigned_only.then(|| col(inquiry::Column::AssigneeId).is_null()))
        .take()
}
