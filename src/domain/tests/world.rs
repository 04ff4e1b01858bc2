//! One random conversation, with people inside and outside it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use fastrand::Rng;

use super::pick;
use crate::domain::conversation::direct;
use crate::domain::conversation::group::{self, NewGroup, Reach};
use crate::domain::conversation::state::Room;
use crate::domain::error::Result;
use crate::domain::ids::{ConversationId, InboxId, UserId};
use crate::domain::inbox::inquiry::Topic;
use crate::domain::inbox::{Desk, InboxKind, InboxRole, InboxUpdate, Staff};
use crate::domain::message::content::{Content, Draft, Materials};
use crate::domain::message::send::{self, Sent};
use crate::domain::people::identity::Caller;
use crate::domain::people::user::{People, User};
use crate::domain::time::Timestamp;
use crate::domain::write::Effects;

pub struct World {
    pub room: Room,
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
    let seat = |user| (rng.u8(..3) == 0).then(|| (user, pick(rng, &[InboxRole::Agent, InboxRole::Manager])));
    users().into_iter().filter_map(seat).collect::<BTreeMap<_, _>>()
}

fn desk(rng: &mut Rng, id: &str, kind: InboxKind) -> Arc<Desk> {
    let (id, name) = (InboxId(id.into()), id.into());
    let update = InboxUpdate { id, kind, name, avatar_url: None, metadata: None, supervisor_id: None };
    Arc::new(Desk { inbox: update.apply(None, None).unwrap(), staff: staff(rng) })
}

impl World {
    pub fn new(rng: &mut Rng) -> Self {
        match rng.u8(..3) {
            0 => Self::direct(),
            1 => Self::group(),
            _ => Self::inquiry(rng),
        }
    }

    fn around(room: impl FnOnce(&People, &mut Effects) -> Room) -> Self {
        let users = users().into_iter().map(|id| (id.clone(), User::new(id))).collect();
        let (people, mut effects) = (People { users, ..People::default() }, Effects::new(Timestamp(1)));
        Self { room: room(&people, &mut effects), people, effects }
    }

    /// Between the first two users.
    pub fn direct() -> Self {
        Self::around(|people, effects| {
            direct::open(ConversationId(1), &users()[0], &users()[1], people, effects.tick()).unwrap()
        })
    }

    /// Of the first four users, and owned by the first.
    pub fn group() -> Self {
        Self::around(|people, effects| {
            let member_ids = users()[1..4].into();
            let new =
                NewGroup { key: "key".into(), title: "Club".into(), member_ids, avatar_url: None, metadata: None };
            let reach = Reach { people, known_by: HashSet::new() };
            group::create(ConversationId(1), &callers()[0], new, &reach, effects).unwrap()
        })
    }

    /// From the first user, to a shop and a team that anyone may be staff of.
    pub fn inquiry(rng: &mut Rng) -> Self {
        let desks = vec![desk(rng, "shop", InboxKind::Shop), desk(rng, "team", InboxKind::Team)];
        let (inbox_id, requester_id) = (desks[0].inbox.id.clone(), users()[0].clone());
        let topic = Topic { inbox_id, requester_id, key: None, subject: None, metadata: None };
        Self::around(|_, effects| topic.create(ConversationId(1), &callers()[0], desks, effects.tick()))
    }

    /// Under any of the names that the caller has.
    pub fn send(&mut self, rng: &mut Rng, caller: &Caller, content: Content) -> Result<Sent> {
        let voices = self.room.access(caller)?.voices(&self.people, true)?;
        let draft = Draft::new(rng.u64(..).to_string(), content, Some(pick(rng, &voices)))?;
        send::send(&mut self.room, &self.people, caller, &draft, &Materials::default(), None, &mut self.effects)
    }
}

pub fn text(body: &str) -> Content {
    Content { body: body.into(), ..Content::default() }
}
