//! What a change of staff or supervisor means for each person that it touches.

use std::collections::{BTreeMap, BTreeSet};

use super::{Staff, StaffedInbox, StaffedInboxes};
use crate::domain::event::Event;
use crate::domain::ids::{InboxId, UserId};

/// Who can work one inbox: its own members, and its supervisor's.
#[derive(Clone, Debug, Default)]
pub struct Staffing {
    pub members: Staff,
    pub supervisors: Staff,
}

impl Staffing {
    /// `inboxes` hold its supervisor, if it has one.
    pub fn of(staffed: &StaffedInbox, inboxes: &StaffedInboxes) -> Self {
        let supervisor = staffed.inbox.supervisor_id.as_ref().and_then(|team| inboxes.get(team).ok());
        Self {
            members: staffed.staff.clone(),
            supervisors: supervisor.map(|team| team.staff.clone()).unwrap_or_default(),
        }
    }

    pub fn everyone(&self) -> BTreeSet<&UserId> {
        self.members.keys().chain(self.supervisors.keys()).collect()
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct StaffChange {
    /// For each person, the inboxes that they no longer staff by any route.
    pub lost: BTreeMap<UserId, Vec<InboxId>>,
    /// Everyone whose lists or rights changed.
    pub resync: BTreeSet<UserId>,
}

impl StaffChange {
    /// `supervised` holds each shop under this inbox, with at least those of its members who are leaving this one.
    pub fn new(inbox: &InboxId, before: &Staffing, after: &Staffing, supervised: &BTreeMap<InboxId, Staff>) -> Self {
        let (earlier, now) = (before.everyone(), after.everyone());
        let mut change = Self::default();
        for &user in earlier.union(&now) {
            let place =
                |staffing: &Staffing| (staffing.members.get(user).copied(), staffing.supervisors.contains_key(user));
            if place(before) != place(after) {
                change.resync.insert(user.clone());
            }
            if !now.contains(user) {
                let shops = supervised.iter().filter(|(_, staff)| !staff.contains_key(user)).map(|(shop, _)| shop);
                change.lost.insert(user.clone(), [inbox].into_iter().chain(shops).cloned().collect());
            }
        }
        change
    }

    /// Those who lose the same inboxes share one event.
    pub fn events(self) -> impl Iterator<Item = Event> {
        let mut losers: BTreeMap<Vec<InboxId>, Vec<UserId>> = BTreeMap::new();
        for (user, inboxes) in self.lost {
            losers.entry(inboxes).or_default().push(user);
        }
        let resync = (!self.resync.is_empty()).then(|| Event::Resync { users: self.resync.into_iter().collect() });
        losers.into_iter().map(|(inboxes, users)| Event::InboxesLost { users, inboxes: inboxes.into() }).chain(resync)
    }
}
