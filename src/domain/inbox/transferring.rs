//! Handing an inquiry from one team to another.

use std::collections::BTreeSet;

use super::inquiry::Inquiry;
use super::log::LogEntryKind;
use super::{InboxKind, handling, logging, opening, snoozing};
use crate::domain::conversation::state::ConversationState;
use crate::domain::digest::Digest;
use crate::domain::error::{Code, Error, Reason, Result};
use crate::domain::event::{ChangeReason, Event};
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::notify::notification::{Notification, NotificationKind};
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::policy::Access;
use crate::domain::write::effects::Effects;
use crate::domain::write::scope::Scope;
use crate::domain::write::working_set::WorkingSet;

pub struct Transfer {
    caller: Caller,
    id: ConversationId,
    to: InboxId,
    /// What the inquiry is found by, before and after. Both are locked before it is, so they are read first.
    old_key: Option<Digest>,
    new_key: Option<Digest>,
}

impl Transfer {
    pub fn new(access: &Access, to: InboxId) -> Result<Self> {
        let (conversation, Inquiry { requester_id, .. }) = (access.conversation(), access.require_staff()?);
        let new_key = conversation.key.as_ref().map(|key| opening::unique_key(&to, requester_id, key));
        Ok(Self { caller: access.caller().clone(), id: conversation.id, to, old_key: conversation.unique_key, new_key })
    }

    pub fn scope(&self) -> Scope {
        let scope = Scope::of(&self.caller).conversation(self.id).inbox(&self.to).conversation_keyed(self.new_key);
        self.old_key.into_iter().fold(scope, Scope::claiming)
    }

    /// Whether another transfer came before the locks were taken.
    pub fn is_overtaken(&self, state: &ConversationState) -> bool {
        state.conversation.unique_key != self.old_key
    }

    /// Returns whether it has moved. It needs a write to itself.
    pub fn carry_out(&self, set: &mut WorkingSet) -> Result<bool> {
        let WorkingSet { conversations, people, inboxes, effects, .. } = set;
        let state = conversations.get(self.id)?;
        let access = state.access(&self.caller)?;
        let inquiry = access.require_working_staff(people.standing(&self.caller))?;
        if inquiry.report_category.is_some() || state.inbox().is_some_and(|inbox| inbox.kind != InboxKind::Team) {
            return Err(Error::invalid("conversationId", "name a team's own inquiry, and no report of abuse"));
        }
        if inboxes.get(&self.to)?.inbox.kind != InboxKind::Team {
            return Err(Error::invalid("inboxId", "name a TEAM inbox"));
        }
        if inquiry.inbox_id == self.to {
            return Ok(false);
        }
        if self.new_key.is_some_and(|key| conversations.keyed(key).is_some()) {
            let error = Error::new(Code::Conflict, "The requester has an inquiry with this key in that inbox already.");
            return Err(error.because(Reason::KeyTaken).on("inboxId"));
        }

        let (actor, state) = (access.actor(people)?, conversations.get_mut(self.id)?);
        let old_staff = BTreeSet::from_iter(state.staff_of(&inquiry.inbox_id).cloned());
        (state.inboxes, state.conversation.unique_key) = (inboxes.with_supervisor(&self.to), self.new_key);
        self.arrive(state, &actor, effects);
        for user in old_staff.into_iter().filter(|user| !is_staff(state, user)) {
            effects.events.push(match user == inquiry.requester_id {
                true => Event::Resync { users: vec![user] },
                false => Event::ConversationLost { user, conversation: self.id, inbox: Some(inquiry.inbox_id.clone()) },
            });
        }
        Ok(true)
    }

    /// The state has its new inbox already, so the old staff hear none of this.
    fn arrive(&self, state: &mut ConversationState, actor: &Actor, effects: &mut Effects) {
        let Some(inquiry) = &mut state.inquiry else { return };
        let from = std::mem::replace(&mut inquiry.inbox_id, self.to.clone());
        inquiry.first_inbox_id.get_or_insert(from);
        // The new team has hours and limits of its own, and has yet to be told if it is overdue.
        (inquiry.workflow.told_closed_at, inquiry.overdue) = (None, false);
        let is_assigned = inquiry.assignee_id.is_some();
        state.set_deadlines(effects.now());
        if is_assigned {
            handling::set_assignee(state, actor, None, effects);
        }
        let event = state.event(ChangeReason::Updated, actor, effects.tick());
        state.announce_and_notify(event, NotificationKind::Transferred, state.staff_of(&self.to), effects);
        snoozing::wake(state, actor, effects);
        logging::record(state, LogEntryKind::Transferred, actor, effects);
    }
}

fn is_staff(state: &ConversationState, user: &UserId) -> bool {
    state.positions_of(user).next().is_some()
}

/// Of an inquiry's notifications, those that follow it into its new inbox, and those that go. A requester keeps what they were
/// told of messages.
pub fn sort_notifications(state: &ConversationState, all: Vec<Notification>) -> (Vec<Notification>, Vec<Notification>) {
    let inbox_id = state.inbox().map(|inbox| inbox.id.clone());
    let moved = all.into_iter().map(|notification| Notification { inbox_id: inbox_id.clone(), ..notification });
    moved.partition(|Notification { user_id, sequence, .. }| {
        is_staff(state, user_id) || (state.is_member(user_id) && sequence.is_some())
    })
}
