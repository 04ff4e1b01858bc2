//! What an inbox's report is made from.

use dengon_entity::{inquiry, log_entry};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

use crate::domain::error::Result;
use crate::domain::ids::InboxId;
use crate::domain::inbox::inquiry::Workflow;
use crate::domain::inbox::report::Happened;
use crate::domain::time::Timestamp;
use crate::store::database::db::Db;
use crate::store::select::{col, literal};

impl Db {
    pub async fn happened_since(&self, inbox: &InboxId, start: Timestamp) -> Result<Happened> {
        use inquiry::Column::{FirstReplyAt, FirstReplyBy, OpenedAt, RatedAt};
        use log_entry::Column::{Actor, ConversationId, CreatedAt, SolvedIn};
        let since = |time: inquiry::Column| {
            inquiry::Entity::find().filter(inquiry::Column::InboxId.eq(inbox).and(time.gte(&start))).select_only()
        };
        // The log of a deleted inquiry stays a little longer than the inquiry.
        let inquiry = inquiry::Entity::find().select_only().expr(literal(1));
        let exists =
            Expr::exists(inquiry.filter(col(inquiry::Column::ConversationId).eq(col(ConversationId))).into_query());
        let solved = log_entry::Entity::find().filter(SolvedIn.eq(inbox).and(CreatedAt.gte(&start)).and(exists));
        let (opened, solved, rated) = tokio::try_join!(
            since(OpenedAt).columns([OpenedAt, FirstReplyAt, FirstReplyBy]).into_tuple().all(self),
            solved.select_only().columns([CreatedAt, ConversationId, Actor]).into_tuple().all(self),
            since(RatedAt).column(inquiry::Column::Workflow).into_tuple::<Workflow>().all(self),
        )?;
        Ok(Happened { opened, solved, ratings: rated.into_iter().filter_map(|workflow| workflow.rating).collect() })
    }
}
