//! The facts that the access policy needs, for conversations named by id or found by a member's list.

use std::sync::LazyLock;

use dengon_entity::{conversation, inbox, inbox_member, inquiry, message, participant};
use sea_orm::sea_query::{Expr, ExprTrait, IntoIden, Order, Query, SelectStatement, TableRef};
use sea_orm::{ColumnTrait, JoinType};

use crate::domain::conversation::{Conversation, ConversationFilter, ConversationKind, Participant};
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::inquiry::Inquiry;
use crate::domain::inbox::{InboxKind, InboxRole};
use crate::domain::page::{ListPosition, PageRequest};
use crate::domain::people::identity::Caller;
use crate::domain::policy::{AccessFacts, StaffPosition};
use crate::store::cells::{Cells, Columns, FromCells};
use crate::store::database::db::Db;
use crate::store::message::shown::{read_shown, shown_columns};
use crate::store::select::{KEYS, col, key, keys, keyset, literal};
use crate::store::values::Stored;

/// Whether a list of conversations loads their last messages in its own statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastMessages {
    Preload,
    Skip,
}

/// The names under which the caller's memberships are joined, each with the column that holds its inbox.
const POSITIONS: [(&str, inbox::Column); 2] = [("shop", inbox::Column::Id), ("team", inbox::Column::SupervisorId)];

/// What [`read_facts`] reads.
static FACTS: LazyLock<Columns> = LazyLock::new(|| {
    let records = Conversation::each_column().chain(Inquiry::each_column()).chain(Participant::each_column());
    let of_inbox = [inbox::Column::Kind, inbox::Column::ReceivesReports].map(col);
    let held =
        |(name, _)| [inbox_member::Column::InboxId, inbox_member::Column::Role].map(|column| Expr::col((name, column)));
    Columns::new([key(2)].into_iter().chain(records).chain(of_inbox).chain(POSITIONS.into_iter().flat_map(held)))
});
static LISTED: LazyLock<Columns> = LazyLock::new(|| Columns::new(listed_columns()));
static LISTED_WITH_MESSAGE: LazyLock<Columns> = LazyLock::new(|| Columns::new(listed_columns().chain(shown_columns())));

fn listed_columns() -> impl Iterator<Item = Expr> {
    Conversation::each_column().chain(Participant::each_column())
}

impl Db {
    /// Facts for each pair whose conversation exists.
    pub async fn facts(&self, pairs: &[(ConversationId, Caller)]) -> Result<Vec<AccessFacts>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        self.facts_from(keys(pairs.iter().map(|(id, caller)| [id.value(), caller.value()]))).await
    }

    /// Facts for the conversations that `page` selects as `column1`, in no particular order.
    pub(in crate::store) async fn facts_of_page(
        &self,
        mut page: SelectStatement,
        caller: &Caller,
    ) -> Result<Vec<AccessFacts>> {
        page.expr_as(Expr::val(caller.value()), "column2");
        self.facts_from(TableRef::SubQuery(page.into(), KEYS.into_iden())).await
    }

    /// One statement, so that a conversation's state and the right to see it are of the same moment.
    async fn facts_from(&self, pairs: TableRef) -> Result<Vec<AccessFacts>> {
        let id = || col(conversation::Column::Id);
        let own = col(participant::Column::ConversationId).eq(id()).and(col(participant::Column::UserId).eq(key(2)));
        let mut select = Query::select();
        select
            .from(pairs)
            .cross_join(conversation::Entity)
            .left_join(participant::Entity, own)
            .left_join(inquiry::Entity, col(inquiry::Column::ConversationId).eq(id()))
            .left_join(inbox::Entity, col(inbox::Column::Id).eq(col(inquiry::Column::InboxId)))
            .and_where(id().eq(key(1)));
        for (position, inbox) in POSITIONS {
            let cell = |column: inbox_member::Column| Expr::col((position, column));
            let held =
                cell(inbox_member::Column::InboxId).eq(col(inbox)).and(cell(inbox_member::Column::UserId).eq(key(2)));

            select.join_as(JoinType::LeftJoin, inbox_member::Entity, position, held);
        }
        self.by_position(&FACTS, select, read_facts).await
    }

    /// A page of the user's own list, in no particular order. It is the most frequent read, so it joins no
    /// more than it must.
    pub async fn conversations_of(
        &self,
        user: &UserId,
        filter: &ConversationFilter,
        page: &PageRequest<ListPosition>,
        last_messages: LastMessages,
    ) -> Result<Vec<AccessFacts>> {
        let (caller, with_last_messages) = (Caller::User(user.clone()), last_messages == LastMessages::Preload);
        let columns = if with_last_messages { &LISTED_WITH_MESSAGE } else { &LISTED };
        let read = |cells: &mut Cells| {
            let (conversation, own) = (Conversation::from_cells(cells)?, Some(Participant::from_cells(cells)?));
            let last_message = (with_last_messages && conversation.messages_after(0) > 0)
                .then(|| read_shown(conversation.id, cells))
                .transpose()?;
            Ok(AccessFacts {
                caller: caller.clone(),
                conversation,
                own,
                last_message,
                inquiry: None,
                positions: Vec::new(),
                is_with_moderators: false,
            })
        };
        loop {
            let mut rows = self.by_position(columns, self.own_list(user, filter, page, last_messages), read).await?;
            // Inquiries get the rest of their facts from a second statement. That cannot be stale in a way that matters,
            // since a requester's right to read rests on the participant's row alone.
            let inquiries = rows.iter().filter(|row| row.conversation.kind == ConversationKind::Inquiry);
            let inquiries: Vec<_> = inquiries.map(|row| (row.conversation.id, caller.clone())).collect();
            let found = self.facts(&inquiries).await?;
            // One has been deleted in between.
            if found.len() < inquiries.len() {
                continue;
            }
            for later in found {
                if let Some(row) = rows.iter_mut().find(|row| row.conversation.id == later.conversation.id) {
                    (row.inquiry, row.positions) = (later.inquiry, later.positions);
                    row.is_with_moderators = later.is_with_moderators;
                }
            }
            return Ok(rows);
        }
    }

    fn own_list(
        &self,
        user: &UserId,
        filter: &ConversationFilter,
        page: &PageRequest<ListPosition>,
        last_messages: LastMessages,
    ) -> SelectStatement {
        let (id, listed_at) = (|| col(participant::Column::ConversationId), || col(participant::Column::ListedAt));
        let mut select = Query::select();
        select
            .from(participant::Entity)
            .inner_join(conversation::Entity, col(conversation::Column::Id).eq(id()))
            .and_where(participant::Column::UserId.eq(user))
            .and_where(listed_at().is_not_null())
            .and_where_option(filter.unread_only.then(|| col(participant::Column::UnreadCount).gt(literal(0))))
            .and_where_option(filter.key.as_ref().map(|key| id().in_subquery(with_key(key))));
        select.and_where_option(filter.kinds.as_ref().map(|kinds| self.among(conversation::Column::Kind, kinds)));
        select.and_where_option(filter.managed.map(|managed| conversation::Column::Managed.eq(managed)));
        if let Some(inbox) = &filter.inbox_id {
            let addressed = inquiry::Column::InboxId.eq(inbox).and(inquiry::Column::RequesterId.eq(user));
            select.inner_join(inquiry::Entity, col(inquiry::Column::ConversationId).eq(id()).and(addressed));
        }
        if last_messages == LastMessages::Preload {
            let last = col(message::Column::ConversationId)
                .eq(col(conversation::Column::Id))
                .and(col(message::Column::Sequence).eq(col(conversation::Column::LastSequence)));
            select.left_join(message::Entity, last);
        }
        keyset(&mut select, [listed_at(), id()], Order::Desc, page.after, page.limit());
        select
    }
}

/// The ids of the conversations that were created with this key.
pub(in crate::store) fn with_key(key: &str) -> SelectStatement {
    let keyed = col(conversation::Column::Key).eq(key);
    Query::select().expr(col(conversation::Column::Id)).from(conversation::Entity).and_where(keyed).take()
}

fn read_facts(cells: &mut Cells) -> Result<AccessFacts> {
    let position = |cells: &mut Cells, kind: Option<InboxKind>| -> Result<Option<StaffPosition>> {
        let held = cells.next::<Option<InboxId>>()?.zip(cells.next::<Option<InboxRole>>()?);
        Ok(held.zip(kind).map(|((inbox_id, role), kind)| StaffPosition { inbox_id, kind, role }))
    };
    let (caller, conversation, inquiry, own) =
        (cells.next()?, Conversation::from_cells(cells)?, cells.joined()?, cells.joined()?);
    let (kind, receives_reports): (Option<InboxKind>, Option<bool>) = (cells.next()?, cells.next()?);
    let positions = [position(cells, kind)?, position(cells, Some(InboxKind::Team))?].into_iter().flatten().collect();
    let is_with_moderators = receives_reports == Some(true);
    Ok(AccessFacts { caller, conversation, inquiry, own, positions, is_with_moderators, last_message: None })
}
