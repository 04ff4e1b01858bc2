//! Finding a page of a queue.
//!
//! In an index, the inquiries of one inbox in one status stand together and in order: a "run". So do those with one mark. A
//! page takes the first few of each run and merges those, so it costs the same however many inquiries there are.

use dengon_entity::{inquiry, queue_mark};
use sea_orm::ColumnTrait;
use sea_orm::sea_query::{Expr, ExprTrait, Order, Query, SelectStatement, UnionType};

use crate::domain::ids::InboxId;
use crate::domain::inbox::inquiry::InquiryStatus;
use crate::domain::inbox::queue::{InquiryFilter, Mark};
use crate::domain::page::{InquiryOrder, ListPosition};
use crate::domain::time::Timestamp;
use crate::store::conversation::access::with_key;
use crate::store::database::db::Db;
use crate::store::select::{col, keyset, literal, union};

/// Past this many inboxes, several share one scan and a sort.
const MAX_RUNS: usize = 8;

/// The inboxes that one list covers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct QueueScope {
    pub inboxes: Vec<InboxId>,
    /// Those of them that also list what is escalated to them.
    pub teams: Vec<InboxId>,
    /// Those of them in which the caller sees the team's own labels.
    pub seen_as_team: Vec<InboxId>,
}

/// Where some of a page's runs are.
enum Source<'a> {
    /// Among the inquiries that are not snoozed.
    Awake,
    Marked(Mark<'a>, &'a [InboxId]),
    /// The few whose reply is due by then, and whose timer has yet to mark them.
    FallingDue(Timestamp),
    /// A requester's or a key's, which have indexes of their own.
    Few,
}

/// The column to sort by, in an inquiry and in a mark.
pub(super) fn sorting(order: InquiryOrder) -> (inquiry::Column, queue_mark::Column, Order) {
    match order {
        InquiryOrder::LatestFirst => (inquiry::Column::ActiveAt, queue_mark::Column::ActiveAt, Order::Desc),
        InquiryOrder::LongestWaitingFirst => {
            (inquiry::Column::StatusChangedAt, queue_mark::Column::StatusChangedAt, Order::Asc)
        }
    }
}

fn sources<'a>(scope: &'a QueueScope, filter: &'a InquiryFilter) -> Vec<Source<'a>> {
    let marked = |mark| Source::Marked(mark, &scope.inboxes);
    match (&filter.label, filter.overdue_at, filter.snoozed) {
        (Some(name), ..) => vec![marked(Mark::Label(name)), Source::Marked(Mark::TeamLabel(name), &scope.seen_as_team)],
        _ if filter.requester_id.is_some() || filter.key.is_some() => vec![Source::Few],
        (_, Some(now), _) => vec![marked(Mark::Overdue), Source::FallingDue(now)],
        (.., Some(true)) => vec![marked(Mark::Snoozed)],
        (.., Some(false)) => vec![Source::Awake],
        (.., None) => vec![Source::Awake, marked(Mark::Snoozed)],
    }
}

fn in_chunks(inboxes: &[InboxId]) -> impl Iterator<Item = &[InboxId]> {
    inboxes.chunks(inboxes.len().div_ceil(MAX_RUNS).max(1))
}

/// What the filter asks of an inquiry's own row, its status aside.
fn conditions(filter: &InquiryFilter) -> impl Iterator<Item = Expr> {
    use inquiry::Column::{AssigneeId, ConversationId, EscalatedTo, ReplyDueAt, RequesterId, SnoozedUntil};
    let all = [
        filter.escalated_only.then(|| EscalatedTo.is_not_null()),
        filter.requester_id.as_ref().map(|user| RequesterId.eq(user)),
        filter.key.as_ref().map(|key| ConversationId.in_subquery(with_key(key))),
        filter.assignee_id.as_ref().map(|user| AssigneeId.eq(user)),
        filter.unassigned_only.then(|| AssigneeId.is_null()),
        filter.snoozed.map(|snoozed| if snoozed { SnoozedUntil.is_not_null() } else { SnoozedUntil.is_null() }),
        filter.overdue_at.map(|now| ReplyDueAt.lte(&now)),
    ];
    all.into_iter().flatten()
}

impl Db {
    /// Selects the ids of a page as `column1`. `None` when nothing can match.
    pub(super) fn merged(
        &self,
        scope: &QueueScope,
        filter: &InquiryFilter,
        order: InquiryOrder,
        after: Option<ListPosition>,
        limit: u64,
    ) -> Option<SelectStatement> {
        let is_wanted = |status: &InquiryStatus| {
            filter.statuses.as_ref().is_none_or(|wanted| wanted.contains(status))
                && (filter.overdue_at.is_none() || *status == InquiryStatus::Waiting)
        };
        let statuses = Vec::from_iter(InquiryStatus::ALL.into_iter().filter(is_wanted));
        let ((own_place, copied_place, direction), mut runs) = (sorting(order), Vec::new());
        for source in sources(scope, filter).into_iter().filter(|_| !statuses.is_empty()) {
            let (found, [place, id]) = match source {
                Source::Marked(mark, inboxes) => (
                    self.marked_runs(mark, inboxes, &statuses, filter),
                    [copied_place, queue_mark::Column::ConversationId].map(col),
                ),
                _ => (
                    self.own_runs(&source, scope, &statuses, filter),
                    [own_place, inquiry::Column::ConversationId].map(col),
                ),
            };
            for mut run in found {
                run.expr_as(id.clone(), "id").expr_as(place.clone(), "place");
                keyset(&mut run, [place.clone(), id.clone()], direction.clone(), after, limit);
                runs.push(run);
            }
        }
        // Someone in both a shop and its team finds an escalated inquiry in two runs, and a team one that has a label twice.
        let overlap = (scope.inboxes.len() > 1 && !scope.teams.is_empty()) || filter.label.is_some();
        let heads = union(if overlap { UnionType::Distinct } else { UnionType::All }, runs)?;
        let mut select = Query::select().expr_as(Expr::col("id"), "column1").from_subquery(heads, "heads").take();
        select.order_by("place", direction.clone()).order_by("id", direction);
        Some(self.first_of_merged(select, limit))
    }

    /// Those of the inquiries' own table.
    fn own_runs(
        &self,
        source: &Source,
        scope: &QueueScope,
        statuses: &[InquiryStatus],
        filter: &InquiryFilter,
    ) -> Vec<SelectStatement> {
        use inquiry::Column::{ActiveAt, EscalatedTo, InboxId, Overdue, ReplyDueAt, SnoozedUntil, Status};
        let matches = conditions(filter).fold(ActiveAt.is_not_null(), Expr::and);
        let parts = match source {
            Source::Awake => Vec::from_iter(
                statuses.iter().map(|status| matches.clone().and(Status.eq(status)).and(SnoozedUntil.is_null())),
            ),
            // The CASE hides the other conditions from the planner, which might walk a queue's index for them.
            Source::FallingDue(now) => {
                vec![col(Overdue).eq(literal(false)).and(ReplyDueAt.lte(now)).and(Expr::case(matches, literal(true)))]
            }
            _ if statuses == InquiryStatus::ALL => vec![matches],
            _ => vec![matches.and(self.among(Status, statuses))],
        };
        let queues = [(InboxId, &scope.inboxes), (EscalatedTo, &scope.teams)].into_iter();
        let queues = queues.flat_map(|(column, all)| in_chunks(all).map(move |some| self.among(column, some)));
        let run = |queue: &Expr, part: &Expr| {
            Query::select().from(inquiry::Entity).and_where(queue.clone().and(part.clone())).take()
        };
        queues.flat_map(|queue| Vec::from_iter(parts.iter().map(|part| run(&queue, part)))).collect()
    }

    fn marked_runs(
        &self,
        mark: Mark,
        inboxes: &[InboxId],
        statuses: &[InquiryStatus],
        filter: &InquiryFilter,
    ) -> Vec<SelectStatement> {
        use queue_mark::Column::{ConversationId, InboxId, Status};
        // A look-up by key for each mark. As a join, PostgreSQL might start from the inquiries.
        let matches = conditions(filter).reduce(Expr::and).map(|condition| {
            let own = col(inquiry::Column::ConversationId).eq(col(ConversationId));
            Expr::from(Query::select().expr(condition).from(inquiry::Entity).and_where(own).take())
        });
        let mut runs = Vec::new();
        for is_snoozed in [false, true].into_iter().filter(|flag| filter.snoozed.is_none_or(|wanted| wanted == *flag)) {
            let can_be = |status: &&InquiryStatus| match is_snoozed {
                true => **status != InquiryStatus::Solved,
                false => !matches!(mark, Mark::Snoozed),
            };
            for status in statuses.iter().filter(can_be) {
                let listed = queue_mark::Column::Mark.eq(&mark.key(is_snoozed)).and(Status.eq(status));
                runs.extend(in_chunks(inboxes).map(|some| {
                    let together = self.among(InboxId, some).and(listed.clone());
                    Query::select()
                        .from(queue_mark::Entity)
                        .and_where(together)
                        .and_where_option(matches.clone())
                        .take()
                }));
            }
        }
        runs
    }
}
