//! Inboxes, their staff and their counters.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use dengon_entity::{inbox, inbox_member, inbox_tally};
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict, Order, Query, UnionType};

use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus};
use crate::domain::inbox::{Inbox, InboxRole, Staff, StaffedInbox, StaffedInboxes};
use crate::domain::page::PageRequest;
use crate::store::database::db::{Db, Tx};
use crate::store::record::{Cells, Record, Stored, record};
use crate::store::select::{col, is, key, keys};

struct Member {
    inbox_id: InboxId,
    user_id: UserId,
    role: InboxRole,
}

struct StatusCount {
    inbox_id: InboxId,
    status: InquiryStatus,
    total: i32,
}

record!(Member in inbox_member { inbox_id, user_id, role });
record!(StatusCount in inbox_tally { inbox_id, status, total });

pub type StatusCounts = BTreeMap<InquiryStatus, i32>;

impl Db {
    pub async fn inboxes(&self, ids: &[InboxId]) -> Result<Vec<Inbox>> {
        self.records(Inbox::select().and_where(self.among(col(inbox::Column::Id), ids))).await
    }

    /// These inboxes and their supervisors, each with its members.
    pub async fn staffed_inboxes(&self, ids: &[InboxId]) -> Result<StaffedInboxes> {
        let wanted = self.among(col(inbox::Column::Id), ids);
        let supervisors =
            Query::select().expr(col(inbox::Column::SupervisorId)).from(inbox::Entity).and_where(wanted.clone()).take();
        let mut select = Inbox::select().and_where(col(inbox::Column::Id).in_subquery(supervisors)).take();
        select.union(UnionType::Distinct, Inbox::select().and_where(wanted).take());
        let inboxes: Vec<Inbox> = self.records(&select).await?;
        let ids = self.among(col(inbox_member::Column::InboxId), inboxes.iter().map(|inbox| &inbox.id));
        let mut staff = by_inbox(self.records(Member::select().and_where(ids)).await?);
        let staffed = |inbox: Inbox| {
            (inbox.id.clone(), Arc::new(StaffedInbox { staff: staff.remove(&inbox.id).unwrap_or_default(), inbox }))
        };
        Ok(StaffedInboxes(inboxes.into_iter().map(staffed).collect()))
    }

    pub async fn roles(&self, pairs: &[(InboxId, UserId)]) -> Result<HashMap<(InboxId, UserId), InboxRole>> {
        let select = Query::select()
            .exprs(Member::columns())
            .from(keys(pairs.iter().map(|(inbox, user)| [inbox.value(), user.value()])))
            .cross_join(inbox_member::Entity)
            .and_where(col(inbox_member::Column::InboxId).eq(key(1)))
            .and_where(col(inbox_member::Column::UserId).eq(key(2)))
            .take();
        Ok(self.records::<Member>(&select).await?.into_iter().map(|m| ((m.inbox_id, m.user_id), m.role)).collect())
    }

    /// The inboxes of which the user is a member: one page of them, or all.
    pub async fn inboxes_of(&self, user: &UserId, page: Option<&PageRequest<InboxId>>) -> Result<Vec<Inbox>> {
        let id = || col(inbox_member::Column::InboxId);
        let mut select = Inbox::select();
        select
            .inner_join(inbox_member::Entity, id().eq(col(inbox::Column::Id)))
            .and_where(is(inbox_member::Column::UserId, user))
            .order_by_expr(id(), Order::Asc);
        if let Some(page) = page {
            select.and_where_option(page.after.as_ref().map(|after| id().gt(after.value()))).limit(page.limit());
        }
        self.records(&select).await
    }

    /// Every shop under a team, each with those of `users` who are its own members.
    pub async fn supervised(&self, team: &InboxId, users: &[UserId]) -> Result<BTreeMap<InboxId, Staff>> {
        let member = col(inbox_member::Column::InboxId).eq(col(inbox::Column::Id));
        let select = Query::select()
            .exprs([col(inbox::Column::Id), col(inbox_member::Column::UserId), col(inbox_member::Column::Role)])
            .from(inbox::Entity)
            .left_join(inbox_member::Entity, member.and(self.among(col(inbox_member::Column::UserId), users)))
            .and_where(is(inbox::Column::SupervisorId, team))
            .take();
        let read = |cells: &mut Cells| {
            Ok((cells.next()?, cells.next::<Option<UserId>>()?.zip(cells.next::<Option<InboxRole>>()?)))
        };
        let mut shops: BTreeMap<InboxId, Staff> = BTreeMap::new();
        for (shop, member) in self.rows(&select, read).await? {
            shops.entry(shop).or_default().extend(member);
        }
        Ok(shops)
    }

    pub async fn status_counts(&self, ids: &[InboxId]) -> Result<HashMap<InboxId, StatusCounts>> {
        let select = StatusCount::select().and_where(self.among(col(inbox_tally::Column::InboxId), ids)).take();
        let mut counts: HashMap<InboxId, StatusCounts> = HashMap::new();
        for count in self.records::<StatusCount>(&select).await? {
            counts.entry(count.inbox_id).or_default().insert(count.status, count.total);
        }
        Ok(counts)
    }
}

fn by_inbox(members: Vec<Member>) -> HashMap<InboxId, Staff> {
    let mut staff: HashMap<InboxId, Staff> = HashMap::new();
    for member in members {
        staff.entry(member.inbox_id).or_default().insert(member.user_id, member.role);
    }
    staff
}

impl Tx {
    pub async fn save_inbox(&mut self, inbox: &Inbox) -> Result<()> {
        self.upsert(vec![inbox]).await
    }

    pub async fn save_staff(&mut self, inbox: &InboxId, before: &Staff, after: &Staff) -> Result<()> {
        let gone: Vec<&UserId> = before.keys().filter(|user| !after.contains_key(user)).collect();
        if !gone.is_empty() {
            let rows =
                is(inbox_member::Column::InboxId, inbox).and(self.among(col(inbox_member::Column::UserId), gone));
            self.delete(inbox_member::Entity, rows).await?;
        }
        let changed = after.iter().filter(|(user, role)| before.get(user) != Some(role));
        let members: Vec<Member> =
            changed.map(|(user, &role)| Member { inbox_id: inbox.clone(), user_id: user.clone(), role }).collect();
        self.upsert(members.iter().collect()).await
    }

    /// Saves inquiries, each given as it was and as it is, and moves the counters with them.
    pub async fn save_inquiries(&mut self, changes: &[(Option<&Inquiry>, &Inquiry)]) -> Result<()> {
        let mut deltas: BTreeMap<(&InboxId, InquiryStatus), i32> = BTreeMap::new();
        for (before, after) in changes {
            for (inquiry, delta) in before.map(|before| (before, -1)).into_iter().chain([(*after, 1)]) {
                inquiry.queues().for_each(|inbox| *deltas.entry((inbox, inquiry.status)).or_default() += delta);
            }
        }
        let counts: Vec<StatusCount> = deltas
            .into_iter()
            .filter(|(_, total)| *total != 0)
            .map(|((inbox, status), total)| StatusCount { inbox_id: inbox.clone(), status, total })
            .collect();
        let total = inbox_tally::Column::Total;
        let add = OnConflict::columns([inbox_tally::Column::InboxId, inbox_tally::Column::Status])
            .value(total, col(total).add(Expr::col(("excluded", total))))
            .to_owned();
        self.insert_or(counts.iter().collect(), Some(add)).await?;
        self.upsert(changes.iter().map(|(_, after)| *after).collect()).await
    }
}
