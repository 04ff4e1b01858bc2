//! Working on an inquiry: the log, notes, assignment, escalation and snoozing; and the report.

use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::inbox::log::{LogEntry, LogEntryId};
use crate::domain::inbox::log_page::{LogOutline, LogRequest};
use crate::domain::inbox::notes::{self, Logged, Note};
use crate::domain::inbox::report::{AgentFigures, Period, Report};
use crate::domain::inbox::{handling, snoozing};
use crate::domain::outcome::{Saved, Switch};
use crate::domain::page::Page;
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::domain::policy::{Access, InboxAccess};
use crate::domain::time::Timestamp;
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
        let earlier = write.tx.note_requested(note.request_key).await?;
        let logged = Logged { earlier, team_only_entries: write.team_only_entries(id, note.visibility).await? };
        let set = &mut write.set;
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

    /// `None` wakes it.
    pub async fn snooze(&self, caller: &Caller, id: ConversationId, until: Option<Timestamp>) -> Result<Access> {
        self.writer
            .run_in_conversation(caller, id, |state, people, effects| {
                snoozing::snooze(state, people, caller, until, effects)
            })
            .await
    }

    pub async fn inbox_report(&self, access: &InboxAccess, period: &Period) -> Result<Report> {
        Ok(period.report(&self.store.happened_since(access.inbox_id(), period.start()).await?))
    }

    pub async fn agents_in(&self, report: &Report) -> Result<Vec<(User, AgentFigures)>> {
        Ok(report.agents(self.store.users(&report.agent_ids()).await?))
    }
}

impl Write {
    /// How many an inquiry's log has had. It is looked up only for another such entry.
    pub(super) async fn team_only_entries(&self, id: ConversationId, next: Visibility) -> Result<i32> {
        match &self.set.conversations.get(id)?.inquiry {
            Some(inquiry) if next == Visibility::Team => self.tx.team_only_count(inquiry).await,
            _ => Ok(0),
        }
    }
}
