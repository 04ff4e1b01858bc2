//! Handing inquiries over: the log, notes, assignment and escalation, and the report.

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::inbox::handling;

use crate::domain::inbox::log::{LogEntry, LogEntryId};
use crate::domain::inbox::log_page::{LogOutline, LogRequest};
use crate::domain::inbox::notes::{self, Logged, Note};
use crate::domain::inbox::report::{Period, Report};
use crate::domain::outcome::{Saved, Switch};
use crate::domain::page::Page;
use crate::domain::people::identity::Caller;
use crate::domain::policy::{Access, InboxAccess};
use crate::domain::visibility::Visibility;
use crate::domain::write::scope::Scope;
use crate::service::Service;
use crate::service::write::writer::Write;

impl Service {
    pub async fn inquiry_log(&self, access: &Access, request: LogRequest) -> Result<Page<LogEntry>> {
        let inquiry = access.require_staff()?;
        let team_only =
            if access.sees(Visibility::Team) { self.store.team_only_places(inquiry).await? } else { Vec::new() };
        let outline = LogOutline::new(inquiry.log_length, team_only)
            .less_expired(inquiry.expired_entries, inquiry.expired_team_notes);
        let mut window = outline.window(request)?;
        loop {
            let entries = self.store.log(inquiry.conversation_id, &window).await?;
            match outline.past(&window).filter(|_| entries.is_empty()) {
                Some(further) => window = further,
                None => return Ok(window.page(entries)),
            }
        }
    }

    pub async fn add_note(&self, caller: &Caller, id: ConversationId, note: Note) -> Result<Saved<LogEntry>> {
        let mut write = self.writer.begin(Scope::of(caller).conversation(id)).await?;
        let Write { set, tx, .. } = &mut write;
        let mut logged = Logged { earlier: tx.note_requested(note.request_key).await?, team_only_notes: 0 };
        if note.visibility == Visibility::Team
            && let Some(inquiry) = &set.conversations.get(id)?.inquiry
        {
            logged.team_only_notes = tx.team_only_places(inquiry).await?.len() as i32;
        }
        let entry = note.add(set.conversations.get_mut(id)?, &set.people, caller, logged, &mut set.effects)?;
        write.commit().await.map(|()| entry)
    }

    pub async fn delete_note(&self, caller: &Caller, id: LogEntryId) -> Result<LogEntry> {
        let mut write = self.writer.begin(Scope::of(caller).conversation(id.conversation_id)).await?;
        let Write { set, tx, .. } = &mut write;
        let (state, entry) = (set.conversations.0.get(&id.conversation_id), tx.log_entry(id).await?);
        let note = notes::delete(state, &set.people, caller, entry, &mut set.effects)?;
        write.commit().await.map(|()| note)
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
