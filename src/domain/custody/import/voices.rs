//! The names under which imported things were said.

use super::checking::picture;
use crate::domain::conversation::MemberRole;
use crate::domain::conversation::state::ConversationState;
use crate::domain::custody::format::SenderPart;
use crate::domain::custody::spelling::Id;
use crate::domain::error::Result;
use crate::domain::ids::UserId;
use crate::domain::inbox::StaffedInboxes;
use crate::domain::people::People;
use crate::domain::people::identity::{Actor, Identity, Sender, SenderRole, Subject};

#[derive(Clone, Copy)]
pub struct Voices<'a> {
    pub people: &'a People,
    pub inboxes: &'a StaffedInboxes,
}

/// In an inquiry, anyone but the requester speaks for the inbox, whether or not the line says so: a requester must never
/// learn who the staff are. `state` is `None` for evidence, whose conversation is another.
pub fn subject(state: Option<&ConversationState>, user: &Option<Id>, inbox: &Option<Id>) -> Subject {
    match (inbox, user.as_ref().map(Id::user), state.and_then(|state| state.inquiry.as_ref())) {
        (Some(inbox), ..) => Subject::Inbox(inbox.inbox()),
        (None, Some(user), Some(inquiry)) if user != inquiry.requester_id => Subject::Inbox(inquiry.inbox_id.clone()),
        (None, Some(user), _) => Subject::User(user),
        (None, None, _) => Subject::System,
    }
}

impl Voices<'_> {
    pub fn is_erased(&self, subject: &Subject) -> bool {
        subject.user_id().and_then(|id| self.people.find(id)).is_some_and(|user| user.erased)
    }

    /// The id by which a later erasure finds what they did.
    pub fn unless_erased(&self, actor: &Actor) -> Option<UserId> {
        actor.user_id().filter(|id| self.people.find(id).is_some_and(|user| !user.erased)).cloned()
    }

    /// With the name and picture that it had `then`, if the line gives them.
    pub fn identity(&self, subject: &Subject, then: Option<(&String, &Option<String>)>) -> Result<Identity> {
        let today = match subject {
            Subject::User(id) => self.people.get(id)?.identity(),
            Subject::Inbox(id) => self.inboxes.get(id)?.inbox.identity(),
            Subject::System => return Ok(Identity::system()),
        };
        Ok(match then.filter(|_| !self.is_erased(subject)) {
            Some((name, avatar_url)) => Identity { name: name.clone(), avatar_url: picture(avatar_url), ..today },
            None => today,
        })
    }

    /// `role` is for a line that gives none.
    pub fn actor(&self, user: &Option<Id>, then: &Option<SenderPart>, role: SenderRole) -> Result<Actor> {
        let Some(id) = user else { return Ok(Actor::Backend) };
        let user = self.people.get(&id.user())?;
        let name = then.as_ref().filter(|_| !user.erased).map_or(&user.name, |then| &then.name).clone();
        Ok(Actor::User(Sender { user_id: user.id.clone(), name, role: then.as_ref().map_or(role, |then| then.role.0) }))
    }

    /// The one that they have now when they speak under this name, or else the lowest.
    pub fn role(&self, state: &ConversationState, name: &Subject, user: &Option<Id>) -> SenderRole {
        let Some(user) = user.as_ref().map(Id::user) else { return SenderRole::Member };
        match (name, state.participants.get(&user).and_then(|participant| participant.role)) {
            (Subject::Inbox(inbox), _) => self.inboxes.role(inbox, &user).map_or(SenderRole::Agent, Into::into),
            _ if state.inquiry.is_some() => SenderRole::Requester,
            (_, Some(MemberRole::Owner)) => SenderRole::Owner,
            _ => SenderRole::Member,
        }
    }
}
