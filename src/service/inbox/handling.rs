//! Handing inquiries over: the log, notes, assignment and escalation, and the report.

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::inbox::handling;
use crate::domain::inbox::log::LogEntry;
use crate::domain::inbox::logging::Note;
use crate::domain::inbox::report::{Period, Report};
use crate::domain::outcome::{Saved, Switch};
use crate::domain::page::{Page, Span};
use crate::domain::people::identity::Caller;
use crate::domain::policy::{Access, InboxAccess};
use crate::domain::write::scope::Scope;
use crate::service::Service;

impl Service {
    pub async fn inquiry_log(&self, access: &Access, span: Span) -> Result<Page<LogEntry>> {
        let inquiry = access.require_staff()?;
        let window = span.or_default().window(inquiry.log_length)?;
        Ok(window.page(self.store.log(inquiry.conversation_id, window.numbers.clone()).await?))
    }

    pub async fn add_note(&self, caller: &Caller, id: ConversationId, note: Note) -> Result<Saved<LogEntry>> {
        let mut write = self.writer.begin(Scope::of(caller).conversation(id)).await?;
        let (earlier, set) = (write.tx.note_requested(note.request_key).await?, &mut write.set);
        let entry = note.add(set.conversations.get_mut(id)?, &set.people, caller, earlier, &mut set.effects)?;
        write.commit().await.map(|()| entry)
    }

    pub async fn assign(&self, caller: &Caller, id: ConversationId, assignee: Option<UserId>) -> Result<Access> {
        self.writer
            .run(Scope::of(caller).conversation(id).users(&assignee), |set| {
                let state = set.conversations.get_mut(id)?;
                handling::assign(state, &set.people, caller, assignee.as_ref(), &mut set.effects)?;
                state.access(caller)
            })
            .await
    }

    pub async fn set_escalated(&self, caller: &Caller, id: ConversationId, escalated: Switch) -> Result<Access> {
        self.writer
            .run_in_conversation(caller, id, |state, people, effects| {
                handling::set_escalated(state, people, caller, escalated, effects)
            })
            .await
    }

    pub async fn inbox_report(&self, access: &InboxAccess, period: &Period) -> Result<Report> {
        let (inbox, start) = (access.inbox_id(), period.start());
        let (opened, solved) =
            tokio::try_join!(self.store.opened_since(inbox, start), self.store.solved_since(inbox, start))?;
        Ok(period.report(&opened, &solved))
    }
}
