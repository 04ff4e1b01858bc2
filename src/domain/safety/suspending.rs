//! Suspending a user, and ending that.

use super::suspension::{Moderator, Suspension};
use crate::domain::error::{Error, Reason, Result};
use crate::domain::event::Event;
use crate::domain::ids::UserId;
use crate::domain::inbox::InboxRole;
use crate::domain::job::{Job, NextStep};
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::domain::text;
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;

#[derive(Clone, Debug)]
pub struct Terms {
    pub until: Option<Timestamp>,
    pub reason: Option<String>,
}

impl Terms {
    fn check(&self, user: &User, now: Timestamp) -> Result<()> {
        if self.until.is_some_and(|until| until <= now) {
            return Err(Error::invalid("until", "be in the future"));
        }
        if user.erased {
            return Err(Error::invalid("userId", "not name an erased user"));
        }
        text::optional("reason", self.reason.as_ref(), text::paragraph)
    }
}

/// `role` is the caller's in the moderation inbox. With no `terms`, it lifts the suspension.
pub fn set(
    people: &mut People,
    caller: &Caller,
    role: Option<InboxRole>,
    id: &UserId,
    terms: Option<Terms>,
    effects: &mut Effects,
) -> Result<User> {
    let moderator = match (caller, role) {
        (Caller::Backend, _) => None,
        (Caller::User(id), Some(role)) => Some(Moderator { id: id.clone(), role: role.into() }),
        (Caller::User(_), None) => return Err(Error::forbidden(Reason::StaffOnly, "Only moderators can do this.")),
    };
    people.standing(caller).require_good()?;
    if caller.is(id) {
        return Err(Error::invalid("userId", "be someone other than yourself"));
    }
    let (now, user) = (people.now, people.get_mut(id)?);
    if user.suspension_at(now).is_some_and(|current| current.moderator.is_none()) && moderator.is_some() {
        return Err(Error::forbidden(Reason::BackendOnly, "Only the backend can change a suspension that it has set."));
    }
    terms.iter().try_for_each(|terms| terms.check(user, now))?;
    let suspension = terms.map(|Terms { until, reason }| Suspension { until, reason, moderator });
    if let Some(until) = suspension.as_ref().and_then(|suspension| suspension.until) {
        effects.schedule(Job::SuspensionEnd(id.clone()), until);
    }
    replace(user, suspension, effects);
    Ok(user.clone())
}

/// The step of [`Job::SuspensionEnd`]: forgets a suspension that has run out.
pub fn end_if_due(people: &mut People, id: &UserId, effects: &mut Effects) -> Result<NextStep> {
    let (now, user) = (people.now, people.get_mut(id)?);
    match user.suspension_at(now) {
        Some(current) => return Ok(current.until.map_or(NextStep::Never, |until| NextStep::After(until.since(now)))),
        None => replace(user, None, effects),
    }
    Ok(NextStep::Never)
}

fn replace(user: &mut User, suspension: Option<Suspension>, effects: &mut Effects) {
    if user.suspension != suspension {
        user.suspension = suspension;
        effects.events.push(Event::Resync { users: vec![user.id.clone()] });
    }
}
