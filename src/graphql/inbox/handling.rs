//! The inquiry log, notes, assignment, escalation, snoozing and transfer.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use super::inboxes::Inbox;
use crate::domain::error::Result;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::inbox::log;
use crate::domain::inbox::log_page::LogRequest;
use crate::domain::inbox::notes::Note;
use crate::domain::page::List;
use crate::domain::visibility::Visibility;
use crate::graphql::connection::connection;
use crate::graphql::context::{conversation_id, service_and_caller, session};
use crate::graphql::conversation::conversations::Conversation;
use crate::graphql::enums::{InquiryStatus, LogEntryKind};
use crate::graphql::guards::{Callers, IsInquiryStaff, Nullable, Write, guarded, nullable};
use crate::graphql::payload::payloads;
use crate::graphql::people::identity::Sender;
use crate::graphql::people::users::User;
use crate::graphql::scalars::DateTime;

pub struct LogEntry(log::LogEntry);

#[Object]
impl LogEntry {
    async fn id(&self) -> ID {
        ID::from(self.0.id())
    }

    async fn kind(&self) -> LogEntryKind {
        self.0.kind.into()
    }

    /// Null for the backend, and for what the server did by itself.
    async fn actor(&self) -> Option<Sender<'_>> {
        self.0.actor.user().map(Sender::from)
    }

    /// The conversation's last message at the time, to place the entry among the messages.
    async fn after_sequence(&self) -> i32 {
        self.0.after_sequence
    }

    /// On NOTE.
    #[graphql(tag = "points=100")]
    async fn body(&self) -> Option<&str> {
        self.0.body.as_deref()
    }

    /// On STATUS_CHANGED.
    async fn status(&self) -> Option<InquiryStatus> {
        self.0.status.map(Into::into)
    }

    /// On ASSIGNED; null there means unassigned.
    async fn assignee(&self, ctx: &Context<'_>) -> Nullable<User> {
        let id = self.0.assignee_id.as_ref()?;
        nullable(async { User::load(ctx, id).await.map(Some) }).await
    }

    async fn created_at(&self) -> DateTime {
        DateTime(self.0.created_at)
    }

    async fn team_only(&self) -> bool {
        self.0.visibility() == Visibility::Team
    }

    /// On a NOTE that was deleted.
    async fn deleted_at(&self) -> Option<DateTime> {
        self.0.deleted_at.map(DateTime)
    }

    /// On LABELLED and UNLABELLED. The entry is `teamOnly` if the label is.
    async fn label(&self) -> Option<&str> {
        self.0.label.as_deref()
    }

    /// On SNOOZED.
    async fn until(&self) -> Option<DateTime> {
        self.0.until.map(DateTime)
    }

    /// On TRANSFERRED: where to.
    async fn inbox(&self, ctx: &Context<'_>) -> Nullable<Inbox> {
        let id = self.0.inbox_id.as_ref()?;
        nullable(async { Inbox::load(ctx, id).await.map(Some) }).await
    }
}

connection!(LogEntryConnection, LogEntryEdge, LogEntry);

#[derive(Default)]
pub struct HandlingQuery;

#[Object]
impl HandlingQuery {
    /// An inquiry's notes and handling history, oldest first, for staff and the backend. Entries take no message
    /// sequence. Staff get UPDATED for them; the requester gets no event for a note or an assignment.
    async fn inquiry_log(
        &self,
        ctx: &Context<'_>,
        conversation_id: ID,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
    ) -> Nullable<LogEntryConnection> {
        guarded(ctx, IsInquiryStaff(&conversation_id), async {
            let session = session(ctx)?;
            let (after, before) =
                (List::Log.key("after", after.as_deref())?, List::Log.key("before", before.as_deref())?);
            let access = session.access(&conversation_id).await?;
            let page = session.service().inquiry_log(&access, LogRequest { after, before, first, last }).await?;
            Ok(LogEntryConnection::new(page.map(LogEntry), |entry| List::Log.cursor(&entry.0.place())))
        })
        .await
    }
}

#[derive(InputObject)]
struct AssignInput {
    conversation_id: ID,
    /// A current member of the inbox or its supervising team. Null unassigns. Assigning the team's member escalates.
    assignee_id: Option<ID>,
}

#[derive(InputObject)]
struct SetEscalatedInput {
    conversation_id: ID,
    escalated: bool,
}

#[derive(InputObject)]
struct SnoozeInput {
    conversation_id: ID,
    /// In the future. Null wakes it.
    until: Option<DateTime>,
}

payloads!(AssignPayload, SetEscalatedPayload, SnoozePayload => conversation: Conversation);

#[derive(InputObject)]
struct TransferInquiryInput {
    conversation_id: ID,
    inbox_id: ID,
}

#[derive(SimpleObject)]
struct TransferInquiryPayload {
    /// Null when the viewer may no longer read it.
    conversation: Option<Conversation>,
}

#[derive(InputObject)]
struct AddNoteInput {
    conversation_id: ID,
    /// Works like `clientMessageId`.
    client_note_id: String,
    body: String,
    /// For the supervising team and the backend (else STAFF_ONLY), and compared on a retry. Nothing tells the shop's own
    /// staff that the note exists: no event, no short page, no gap in any id or cursor. In a team's own inquiry its staff are
    /// the team.
    team_only: Option<bool>,
}

#[derive(SimpleObject)]
struct AddNotePayload {
    entry: LogEntry,
    replayed: bool,
}

#[derive(InputObject)]
struct DeleteNoteInput {
    entry_id: ID,
}

payloads!(DeleteNotePayload => entry: LogEntry);

#[derive(Default)]
pub struct HandlingMutation;

#[Object]
impl HandlingMutation {
    /// For staff and the backend. Assignment gives no access: it ends when the assignee may no longer read the inquiry
    /// as staff.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn assign(&self, ctx: &Context<'_>, input: AssignInput) -> Result<AssignPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let assignee = input.assignee_id.map(|id| UserId::parse("assigneeId", &id)).transpose()?;
        Ok(AssignPayload { conversation: Conversation(service.assign(caller, id, assignee).await?) })
    }

    /// For staff and the backend: brings a shop's inquiry to its supervising team without a message. Only the team or
    /// the backend takes it back (else STAFF_ONLY), so that a shop cannot withdraw a complaint about itself.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn set_escalated(&self, ctx: &Context<'_>, input: SetEscalatedInput) -> Result<SetEscalatedPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        Ok(SetEscalatedPayload {
            conversation: Conversation(service.set_escalated(caller, id, input.escalated.into()).await?),
        })
    }

    /// For staff and the backend: puts an unsolved inquiry off, without changing its status. It wakes at that time, or sooner
    /// when the requester writes or it is solved, escalated or transferred. An escalated one is snoozed only by the team or the
    /// backend (else STAFF_ONLY). Any waking is logged as SNOOZE_ENDED. A snooze does not stop OVERDUE.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn snooze(&self, ctx: &Context<'_>, input: SnoozeInput) -> Result<SnoozePayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        Ok(SnoozePayload {
            conversation: Conversation(service.snooze(caller, id, input.until.map(|until| until.0)).await?),
        })
    }

    /// For staff and the backend: hands an inquiry from one TEAM inbox to another, with its history, log, labels and status. The
    /// old staff get ACCESS_LOST for it as on a removal, its assignment ends, and earlier replies keep the old name. The
    /// requester gets UPDATED, its key is free in the old inbox, and a retry of its `openInquiry` still finds it.
    /// CONFLICT/KEY_TAKEN if they have an inquiry with that key there already. A shop's inquiry and an abuse report cannot be
    /// transferred (BAD_USER_INPUT).
    #[graphql(guard = "Write(Callers::Any)")]
    async fn transfer_inquiry(&self, ctx: &Context<'_>, input: TransferInquiryInput) -> Result<TransferInquiryPayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let access = service.transfer_inquiry(caller, id, InboxId::parse("inboxId", &input.inbox_id)?).await?;
        Ok(TransferInquiryPayload { conversation: access.map(Conversation) })
    }

    /// A note for whoever handles the inquiry next. For staff and the backend; the shop and its team both see it,
    /// unless it is `teamOnly`.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn add_note(&self, ctx: &Context<'_>, input: AddNoteInput) -> Result<AddNotePayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, conversation_id(&input.conversation_id)?);
        let visibility = if input.team_only == Some(true) { Visibility::Team } else { Visibility::Staff };
        let note = Note::new(id, caller, &input.client_note_id, &input.body, visibility)?;
        let note = service.add_note(caller, id, note).await?;
        Ok(AddNotePayload { entry: LogEntry(note.value), replayed: !note.is_new })
    }

    /// For its author and the backend; FORBIDDEN for others who can see it. The entry stays, with a null body, and a retry
    /// of the note returns it uncompared.
    #[graphql(guard = "Write(Callers::Any)")]
    async fn delete_note(&self, ctx: &Context<'_>, input: DeleteNoteInput) -> Result<DeleteNotePayload> {
        let ((service, caller), id) = (service_and_caller(ctx)?, log::LogEntryId::parse("entryId", &input.entry_id)?);
        Ok(DeleteNotePayload { entry: LogEntry(service.delete_note(caller, id).await?) })
    }
}
