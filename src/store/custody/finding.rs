//! Going through all users, inboxes or conversations.

use dengon_entity::{account, conversation, inbox, participant};
use sea_orm::sea_query::{ExprTrait, Order, Query, SelectStatement, UnionType};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::domain::conversation::ConversationKind;
use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::Inbox;
use crate::domain::page::{ListPosition, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::domain::policy::AccessFacts;
use crate::store::database::db::Db;
use crate::store::select::{col, keyset, literal};

/// The ids of the conversations in which the user has a row: as a member, or else as whatever they are or were.
pub(super) fn conversations_with(user: &UserId, whom: Participants) -> SelectStatement {
    use participant::Column::{ConversationId, ListedAt, Role, UserId};
    // In two parts, since each has an index of its own.
    let [mut listed, unlisted] = [ListedAt.is_not_null(), ListedAt.is_null()].map(|part| {
        let theirs = participant::Entity::find().select_only().column(ConversationId).filter(UserId.eq(user).and(part));
        theirs.into_query().and_where_option((whom == Participants::Members).then(|| Role.is_not_null())).take()
    });
    listed.union(UnionType::All, unlisted).take()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Participants {
    Members,
    All,
}

impl Db {
    pub async fn users_after(&self, after: Option<&UserId>, limit: u64) -> Result<Vec<User>> {
        let later = account::Entity::find().apply_if(after, |all, after| all.filter(account::Column::Id.gt(after)));
        self.records(later.order_by_asc(account::Column::Id).limit(limit)).await
    }

    pub async fn inboxes_after(&self, after: Option<&InboxId>, limit: u64) -> Result<Vec<Inbox>> {
        let later = inbox::Entity::find().apply_if(after, |all, after| all.filter(inbox::Column::Id.gt(after)));
        self.records(later.order_by_asc(inbox::Column::Id).limit(limit)).await
    }

    /// A page, in no particular order, of what `policy::is_open_to_backend` admits.
    pub async fn open_to_backend(
        &self,
        member: Option<&UserId>,
        key: Option<&str>,
        page: &PageRequest<ListPosition>,
    ) -> Result<Vec<AccessFacts>> {
        use conversation::Column::{CreatedAt, CreatorId, Id, Key, Kind};
        // As its index says it.
        let kinds = [&ConversationKind::Inquiry, &ConversationKind::Arranged].map(literal);
        let mut select = Query::select();
        select
            .expr_as(col(Id), "column1")
            .from(conversation::Entity)
            .and_where(col(Kind).is_in(kinds).or(col(CreatorId).is_null()))
            .and_where_option(key.map(|key| Key.eq(key)))
            .and_where_option(member.map(|user| col(Id).in_subquery(conversations_with(user, Participants::Members))));
        keyset(&mut select, [col(CreatedAt), col(Id)], Order::Desc, page.after, page.limit());
        self.facts_of_page(select, &Caller::Backend).await
    }
}
