//! Inboxes and their staff.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use dengon_entity::{inbox, inbox_member};
use sea_orm::sea_query::{ExprTrait, Query, UnionType};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::{Inbox, InboxKind, InboxList, InboxRole, Staff, StaffedInbox, StaffedInboxes};
use crate::domain::page::PageRequest;
use crate::store::database::db::Db;
use crate::store::database::tx::Tx;
use crate::store::record::{Record, record};
use crate::store::select::{col, key, keys, literal};
use crate::store::together::Together;
use crate::store::values::Stored;

struct Member {
    inbox_id: InboxId,
    user_id: UserId,
    role: InboxRole,
}

record!(Member in inbox_member { inbox_id, user_id, role });
record!(Inbox in inbox {
    id, kind, name, avatar_url, metadata, intake, external_contact_url, supervisor_id, receives_reports, settings,
});

/// Some inboxes and their supervisors, with their members.
#[derive(Default)]
pub(in crate::store) struct StaffRows(Vec<Inbox>, Vec<Member>);

impl StaffRows {
    pub fn read<'a>(&'a mut self, db: &Db, ids: &[InboxId], reads: &mut Together<'a>) {
        let Some(named) = db.if_among(inbox::Column::Id, ids) else { return };
        let of_named = |column| Query::select().expr(col(column)).from(inbox::Entity).and_where(named.clone()).take();
        let both = of_named(inbox::Column::Id).union(UnionType::All, of_named(inbox::Column::SupervisorId)).take();
        reads.matching(&mut self.0, Some(col(inbox::Column::Id).in_subquery(both.clone())));
        reads.matching(&mut self.1, Some(col(inbox_member::Column::InboxId).in_subquery(both)));
    }

    pub fn into_inboxes(self) -> StaffedInboxes {
        let mut staff: HashMap<InboxId, Staff> = HashMap::new();
        for member in self.1 {
            staff.entry(member.inbox_id).or_default().insert(member.user_id, member.role);
        }
        let with_staff =
            |inbox: Inbox| Arc::new(StaffedInbox { staff: staff.remove(&inbox.id).unwrap_or_default(), inbox });
        let mut staffed = StaffedInboxes::default();
        staffed.load(self.0.into_iter().map(with_staff));
        staffed
    }
}

impl Db {
    pub async fn inboxes(&self, ids: &[InboxId]) -> Result<Vec<Inbox>> {
        self.records(inbox::Entity::find().filter(self.among(inbox::Column::Id, ids))).await
    }

    /// These inboxes and their supervisors, each with its members.
    pub async fn staffed_inboxes(&self, ids: &[InboxId]) -> Result<StaffedInboxes> {
        let mut rows = StaffRows::default();
        let mut reads = Together::default();
        rows.read(self, ids, &mut reads);
        reads.run(self).await.map(|()| rows.into_inboxes())
    }

    pub async fn roles(&self, pairs: &[(InboxId, UserId)]) -> Result<HashMap<(InboxId, UserId), InboxRole>> {
        let select = Query::select()
            .exprs([inbox_member::Column::InboxId, inbox_member::Column::UserId, inbox_member::Column::Role].map(col))
            .from(keys(pairs.iter().map(|(inbox, user)| [inbox.value(), user.value()])))
            .cross_join(inbox_member::Entity)
            .and_where(col(inbox_member::Column::InboxId).eq(key(1)))
            .and_where(col(inbox_member::Column::UserId).eq(key(2)))
            .take();
        Ok(self.tuples(&select).await?.into_iter().map(|(inbox, user, role)| ((inbox, user), role)).collect())
    }

    /// The inboxes of which the user is a member: one page of them, or all.
    pub async fn inboxes_of(&self, user: &UserId, page: Option<&PageRequest<InboxId>>) -> Result<Vec<Inbox>> {
        let theirs = inbox::Entity::find()
            .reverse_join(inbox_member::Entity)
            .filter(inbox_member::Column::UserId.eq(user))
            .apply_if(page.and_then(|page| page.after.as_ref()), |all, after| {
                all.filter(inbox_member::Column::InboxId.gt(after))
            })
            .order_by_asc(inbox_member::Column::InboxId);
        self.records(theirs.limit(page.map(PageRequest::limit))).await
    }

    pub async fn inbox_pages(&self, pages: &[(InboxList, PageRequest<InboxId>)]) -> Result<Vec<Vec<Inbox>>> {
        let query = |(list, page): &(InboxList, PageRequest<InboxId>)| {
            let listed = match list {
                InboxList::ShopsOf(team) => inbox::Column::SupervisorId.eq(team),
                InboxList::TeamsBeside(team) => {
                    col(inbox::Column::Kind).eq(literal(&InboxKind::Team)).and(inbox::Column::Id.ne(team))
                }
            };
            inbox::Entity::find()
                .filter(listed)
                .apply_if(page.after.as_ref(), |all, after| all.filter(inbox::Column::Id.gt(after)))
                .order_by_asc(inbox::Column::Id)
                .limit(page.limit())
                .into_query()
        };
        let mut pages = self.run_as_one_union(pages.iter().map(query).collect(), Inbox::from_row).await?;
        pages.iter_mut().for_each(|page| page.sort_by(|a, b| a.id.cmp(&b.id)));
        Ok(pages)
    }

    /// Every shop under a team, each with those of `users` who are its own members.
    pub async fn supervised(&self, team: &InboxId, users: &[UserId]) -> Result<BTreeMap<InboxId, Staff>> {
        let member = col(inbox_member::Column::InboxId).eq(col(inbox::Column::Id));
        let select = Query::select()
            .exprs([col(inbox::Column::Id), col(inbox_member::Column::UserId), col(inbox_member::Column::Role)])
            .from(inbox::Entity)
            .left_join(inbox_member::Entity, member.and(self.among(inbox_member::Column::UserId, users)))
            .and_where(inbox::Column::SupervisorId.eq(team))
            .take();
        let mut shops: BTreeMap<InboxId, Staff> = BTreeMap::new();
        for (shop, user, role) in self.tuples::<(InboxId, Option<UserId>, Option<InboxRole>)>(&select).await? {
            shops.entry(shop).or_default().extend(user.zip(role));
        }
        Ok(shops)
    }
}

impl Tx {
    /// Saves what differs between an inbox as it was loaded (`None` for a new one) and as it is now.
    pub async fn save_inbox(&self, before: Option<&StaffedInbox>, after: &StaffedInbox) -> Result<()> {
        let StaffedInbox { inbox, staff } = after;
        if before.is_none_or(|before| before.inbox != *inbox) {
            self.upsert(vec![inbox]).await?;
        }
        let former = before.iter().flat_map(|before| before.staff.keys());
        let gone: Vec<&UserId> = former.filter(|user| !staff.contains_key(user)).collect();
        if !gone.is_empty() {
            let rows = inbox_member::Column::InboxId.eq(&inbox.id).and(self.among(inbox_member::Column::UserId, gone));
            self.delete(inbox_member::Entity, rows).await?;
        }
        let changed =
            staff.iter().filter(|(user, role)| before.and_then(|before| before.staff.get(user)) != Some(role));
        let members: Vec<Member> =
            changed.map(|(user, &role)| Member { inbox_id: inbox.id.clone(), user_id: user.clone(), role }).collect();
        self.upsert(members.iter().collect()).await
    }
}
