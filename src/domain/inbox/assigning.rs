//! Assigning an inquiry automatically, to the member who is least busy.

use std::collections::HashMap;

use super::handling;
use super::inquiry::Inquiry;
use super::queue::Tally;
use crate::domain::conversation::state::ConversationState;
use crate::domain::ids::{InboxId, UserId};
use crate::domain::people::People;
use crate::domain::people::identity::Actor;
use crate::domain::people::user::User;
use crate::domain::write::effects::Effects;

/// The inboxes' counters, as a write has left them so far.
pub struct Workloads(pub HashMap<(InboxId, Tally), i32>);

impl Workloads {
    /// Adds an inquiry, so many times.
    pub fn count(&mut self, inquiry: Option<&Inquiry>, times: i32) {
        for (inbox, tally) in inquiry.into_iter().flat_map(Inquiry::tallies) {
            *self.0.entry((inbox.clone(), tally)).or_default() += times;
        }
    }

    fn of(&self, inbox: &InboxId, user: &UserId) -> i32 {
        self.0.get(&(inbox.clone(), Tally::AssignedTo(user.clone()))).copied().unwrap_or(0)
    }
}

fn is_at_work(user: &User, people: &People) -> bool {
    !user.away && user.suspension_at(people.now).is_none()
}

/// It looks at the assignee's account.
pub fn needs_assignee(inquiry: &Inquiry, people: &People) -> bool {
    let assignee = inquiry.assignee_id.as_ref().and_then(|id| people.find(id));
    inquiry.escalated_to.is_none() && !assignee.is_some_and(|user| is_at_work(user, people))
}

/// It looks at the accounts of all the inbox's members.
pub fn assign(state: &mut ConversationState, people: &People, workloads: &mut Workloads, effects: &mut Effects) {
    let Some(inquiry) = state.inquiry.as_ref().filter(|inquiry| needs_assignee(inquiry, people)) else { return };
    let members = state.staff_of(&inquiry.inbox_id).filter_map(|id| people.find(id));
    let available = members.filter(|user| user.active && !user.bot && is_at_work(user, people));
    let Some(chosen) = available.min_by_key(|user| workloads.of(&inquiry.inbox_id, &user.id)) else { return };
    workloads.count(Some(inquiry), -1);
    handling::set_assignee(state, &Actor::Server, Some(&chosen.id), effects);
    workloads.count(state.inquiry.as_ref(), 1);
}
