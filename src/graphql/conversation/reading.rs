//! Read positions and receipts.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use super::conversations::Conversation;
use crate::domain::conversation::reading::{self, Receipt};
use crate::domain::error::Result;
use crate::domain::policy::Access;
use crate::graphql::context::{conversation_id, service_and_caller, session};
use crate::graphql::guards::{Callers, Write};
use crate::graphql::loaders::StaffOf;
use crate::graphql::people::identity::Identity;
use crate::graphql::people::users::Viewer;
use crate::graphql::scalars::DateTime;
use crate::service::Readers;

pub struct ReadReceipt(pub Receipt);

#[Object]
impl ReadReceipt {
    async fn reader(&self, ctx: &Context<'_>) -> Result<Identity<'static>> {
        session(ctx)?.identity(&self.0.reader).await.map(Into::into)
    }

    async fn last_read_sequence(&self) -> i32 {
        self.0.last_read_sequence
    }

    async fn read_at(&self) -> DateTime {
        DateTime(self.0.read_at)
    }
}

pub async fn receipts(ctx: &Context<'_>, access: &Access) -> Result<Vec<ReadReceipt>> {
    let session = session(ctx)?;
    let readers = session.load(Readers::of(access)).await?;
    let inboxes = match access.inquiry() {
        Some(inquiry) => session.load(StaffOf(inquiry.inbox_id.clone())).await?,
        None => Vec::new(),
    };
    Ok(reading::receipts(access, &readers, &inboxes).into_iter().map(ReadReceipt).collect())
}

#[derive(InputObject)]
struct MarkReadInput {
    conversation_id: ID,
    sequence: i32,
}

#[derive(SimpleObject)]
struct MarkReadPayload {
    conversation: Conversation,
    viewer: Viewer,
}

#[derive(Default)]
pub struct ReadMutation;

#[Object]
impl ReadMutation {
    /// Moves the viewer's read position forward: never back, and never past the last message.
    #[graphql(guard = "Write(Callers::Users)")]
    async fn mark_read(&self, ctx: &Context<'_>, input: MarkReadInput) -> Result<MarkReadPayload> {
        let (service, caller) = service_and_caller(ctx)?;
        let access = service.mark_read(caller, conversation_id(&input.conversation_id)?, input.sequence).await?;
        Ok(MarkReadPayload { conversation: Conversation(access), viewer: Viewer })
    }
}
