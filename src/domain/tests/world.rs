//! One random conversation, with people inside and outside it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use fastrand::Rng;

use super::pick;
use crate::domain::conversation::arranged::Arrangement;
use crate::domain::conversation::direct;
use crate::domain::conversation::group::{self, Invitees, NewGroup};
use crate::domain::conversation::state::ConversationState;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::opening::InquiryDetails;
use crate::domain::inbox::{InboxKind, InboxRole, InboxUpdate, Staff, StaffedInbox};
use crate::domain::message::content::{Content, Draft, ReferencedRows};
use crate::domain::message::send::{self, Attempt, Sent};
use crate::domain::people::People;
use crate::domain::people::identity::Caller;
use crate::domain::people::user::User;
use crate::domain::policy::Acquaintance;
use crate::domain::safety::screening::{Halt, Screening};
use crate::domain::time::Timestamp;
use crate::domain::write::effects::Effects;

pub struct World {
    pub state: ConversationState,
    pub people: People,
    pub effects: Effects,
}

pub fn users() -> Vec<UserId> {
    (0..6).map(|n| UserId(format!("user-{n}").into())).collect()
}

pub fn callers() -> Vec<Caller> {
    users().into_iter().map(Caller::User).chain([Caller::Backend]).collect()
}

pub fn staff(rng: &mut Rng) -> Staff {
    let position = |user| (rng.u8(..3) == 0).then(|| (user, pick(rng, &[InboxRole::Agent, InboxRole::Manager])));
    users().into_iter().filter_map(position).collect::<BTreeMap<_, _>>()
}

fn staffed_inbox(rng: &mut Rng, id: &str, kind: InboxKind) -> Arc<StaffedInbox> {
    let (id, name) = (InboxId(id.into()), id.into());
    let update = InboxUpdate { id, kind, name, avatar_url: None, metadata: None, supervisor_id: None };
    Arc::new(StaffedInbox { inbox: update.apply(None, None).unwrap(), staff: staff(rng) })
}

impl World {
    pub fn new(rng: &mut Rng) -> Self {
        match rng.u8(..4) {
            0 => Self::direct(),
            1 => Self::group(),
            2 => Self::arranged(),
            _ => Self::inquiry(rng),
        }
    }

    fn around(state: impl FnOnce(&People, &mut Effects) -> ConversationState) -> Self {
        let (mut people, mut effects) = (People::default(), Effects::new(Timestamp(1)));
        people.load(Vec::new(), users().into_iter().map(User::new).collect(), Vec::new());
        Self { state: state(&people, &mut effects), people, effects }
    }

    /// Between the first two users.
    pub fn direct() -> Self {
        Self::around(|people, effects| {
            direct::open(ConversationId(1), &users()[0], &users()[1], people, effects.tick()).unwrap()
        })
    }

    /// Between the first two users.
    pub fn arranged() -> Self {
        let arrangement = Arrangement::new(users()[..2].into(), "key".into(), None, None).unwrap();
        Self::around(|_, effects| arrangement.create(ConversationId(1), effects.tick()))
    }

    /// Of the first four users, and owned by the first.
    pub fn group() -> Self {
        Self::around(|people, effects| {
            let member_ids = users()[1..4].into();
            let new =
                NewGroup { key: "key".into(), title: "Club".into(), member_ids, avatar_url: None, metadata: None };
            let invitees = Invitees { people, known_by: HashSet::new() };
            group::create(ConversationId(1), &callers()[0], new, &invitees, &Screening::default(), effects).unwrap()
        })
    }

    /// From the first user, to a shop and a team that anyone may be staff of.
    pub fn inquiry(rng: &mut Rng) -> Self {
        let inboxes = vec![staffed_inbox(rng, "shop", InboxKind::Shop), staffed_inbox(rng, "team", InboxKind::Team)];
        let (inbox_id, requester_id) = (inboxes[0].inbox.id.clone(), users()[0].clone());
        let details = InquiryDetails { inbox_id, requester_id, key: None, subject: None, metadata: None };
        Self::around(|_, effects| details.create(ConversationId(1), &callers()[0], inboxes, effects.tick()))
    }

    /// Under any of the names that the caller has.
    pub fn send(&mut self, rng: &mut Rng, caller: &Caller, content: Content) -> Result<Sent> {
        let right = self.state.access(caller)?.send_right(&self.people, Acquaintance::HasWritten);
        right.require()?;
        let draft =
            Draft::new(rng.u64(..).to_string(), content, Some(pick(rng, &Vec::from_iter(right.names().cloned()))))?;
        let attempt = Attempt { caller, draft: &draft, screening: &Screening::default(), earlier: None };
        match send::send(&mut self.state, &self.people, attempt, &ReferencedRows::default(), &mut self.effects) {
            Ok(sent) => Ok(sent),
            Err(Halt::Refused(error)) => Err(error),
            Err(Halt::Ask(_)) => unreachable!("there is no send check"),
        }
    }
}

pub fn text(body: &str) -> Content {
    Content { body: body.into(), ..Content::default() }
}
