//! Handing inquiries over: the log, notes, assignment and escalation, and the report.

use std::collections::BTreeSet;

use crate::domain::conversation::group;
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::Result;
use crate::domain::event::Event;
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::inbox::handling;
use crate::domain::inbox::log::{LogEntry, Note};
use crate::domain::inbox::report::{Period, Report};
use crate::domain::page::{Page, Span};
use crate::domain::people::identity::Caller;
use crate::domain::people::user::People;
use crate::domain::policy::{Access, InboxAccess};
use crate::service::Service;
use crate::service::write::writer::Write;

/// Past this many conversations changed at once, everyone concerned gets one RESYNC in place of an event for each.
const ANNOUNCED_SINGLY: usize = 100;
const ROOMS_PER_LOAD: usize = 1_000;

impl Service {
    pub async fn inquiry_log(&self, access: &Access, span: Span) -> Result<Page<LogEntry>> {
        let inquiry = access.require_staff()?;
        let window = span.or_default().window(inquiry.log_length)?;
        Ok(window.page(self.store.log(inquiry.conversation_id, window.numbers.clone()).await?))
    }

    /// Also returns whether an earlier request had stored it.
    pub async fn add_note(&self, caller: &Caller, id: ConversationId, note: Note) -> Result<(LogEntry, bool)> {
        let mut write = self.writer.begin_as(caller, &[]).await?;
        let (mut state, earlier) = (write.state(id).await?, write.tx.note_requested(note.request_key).await?);
        let added = note.add(&mut state, &write.people, caller, earlier, &mut write.effects)?;
        write.commit(&[&state]).await.map(|()| added)
    }

    pub async fn assign(&self, caller: &Caller, id: ConversationId, assignee: Option<UserId>) -> Result<Access> {
        let mut write = self.writer.begin_as(caller, assignee.as_slice()).await?;
        let mut state = write.state(id).await?;
        handling::assign(&mut state, &write.people, caller, assignee.as_ref(), &mut write.effects)?;
        write.commit_room(state, caller).await
    }

    pub async fn set_escalated(&self, caller: &Caller, id: ConversationId, escalated: bool) -> Result<Access> {
        self.writer
            .in_room(caller, id, |state, people, effects| {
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

impl Write {
    /// Commits a change of staff or users that has been saved, with what it brings about in the `affected`
    /// conversations: assignments and escalations end, and groups pass to new owners.
    pub async fn commit_handover(mut self, mut affected: Vec<ConversationId>) -> Result<()> {
        affected.sort_unstable();
        affected.dedup();
        let mut states = Vec::new();
        for ids in affected.chunks(ROOMS_PER_LOAD) {
            states.extend(self.states(ids).await?.into_values());
        }
        // Read again, since some have just been deactivated.
        self.people = People::default();
        let assignees = states.iter().filter_map(|state| state.inquiry.as_ref()?.assignee_id.as_ref());
        let members = states.iter().filter(|state| state.inquiry.is_none()).flat_map(ConversationState::readers);
        self.load_people(assignees.chain(members).collect()).await?;
        let earlier = self.effects.events.len();
        for state in &mut states {
            handling::reconcile(state, &self.people, &mut self.effects);
            group::reconcile(state, &self.people, &mut self.effects);
        }
        if self.effects.events.len() > earlier + ANNOUNCED_SINGLY {
            let events = self.effects.events.split_off(earlier);
            let audiences = events.iter().filter_map(Event::of_conversation).flat_map(|event| &event.audience);
            let users: BTreeSet<&UserId> = audiences.map(|recipient| &recipient.user).collect();
            self.effects.events.push(Event::Resync { users: users.into_iter().cloned().collect() });
        }
        self.commit(&states.iter().collect::<Vec<_>>()).await
    }
}
