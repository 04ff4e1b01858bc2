//! The lists of labelled, snoozed and overdue inquiries. They hold copies of each one's place, so that a page of them costs
//! the same whether they are few or many.

use dengon_entity::queue_mark::{Column, Entity};
use sea_orm::ColumnTrait;
use sea_orm::sea_query::{ExprTrait, SelectStatement};

use crate::domain::digest::Digest;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId};
use crate::domain::inbox::inquiry::{Inquiry, InquiryStatus};
use crate::domain::inbox::queue::Mark;
use crate::domain::time::Timestamp;
use crate::store::database::tx::Tx;
use crate::store::record::record;

#[derive(PartialEq)]
struct Marked {
    conversation_id: ConversationId,
    mark: Digest,
    inbox_id: InboxId,
    status: InquiryStatus,
    status_changed_at: Timestamp,
    active_at: Timestamp,
}

record!(Marked in queue_mark { conversation_id, mark, inbox_id, status, status_changed_at, active_at });

fn rows_of(inquiry: &Inquiry) -> Vec<Marked> {
    let Inquiry { conversation_id, status, status_changed_at, active_at, .. } = *inquiry;
    let active_at = active_at.unwrap_or_default();
    let in_each_queue = |mark| {
        let queues = inquiry.queues().cloned();
        queues.map(move |inbox_id| Marked { conversation_id, mark, inbox_id, status, status_changed_at, active_at })
    };
    inquiry.marks().map(|mark| mark.key(inquiry.snoozed_until.is_some())).flat_map(in_each_queue).collect()
}

impl Tx {
    pub(super) async fn save_marks(&self, changes: &[(Option<&Inquiry>, &Inquiry)]) -> Result<()> {
        let (mut emptied, mut rows) = (Vec::new(), Vec::new());
        for (before, after) in changes {
            let (stored, wanted) = (before.map(rows_of).unwrap_or_default(), rows_of(after));
            let stays = |old: &Marked| wanted.iter().any(|new| (new.mark, &new.inbox_id) == (old.mark, &old.inbox_id));
            let keeps_all = stored.iter().all(stays);
            emptied.extend((!keeps_all).then_some(after.conversation_id));
            rows.extend(wanted.into_iter().filter(|new| !keeps_all || !stored.contains(new)));
        }
        if let Some(theirs) = self.if_among(Column::ConversationId, &emptied) {
            self.delete(Entity, theirs).await?;
        }
        self.upsert(rows.iter().collect()).await
    }

    pub(super) async fn drop_marks(&self, mark: Mark<'_>, inquiries: SelectStatement) -> Result<()> {
        self.delete(
            Entity,
            Column::ConversationId
                .in_subquery(inquiries)
                .and(self.among(Column::Mark, &[mark.key(false), mark.key(true)])),
        )
        .await
    }
}
