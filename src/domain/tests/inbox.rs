use std::collections::BTreeMap;

use super::for_each_seed;
use super::world::{staff, users};
use crate::domain::ids::InboxId;
use crate::domain::inbox::staffing::{StaffChange, Staffing};

#[test]
fn someone_loses_exactly_the_inboxes_that_they_reach_by_no_route() {
    for_each_seed(1_000, |rng| {
        let team = InboxId("team".into());
        let [before, after] = [(); 2].map(|()| Staffing { members: staff(rng), ..Staffing::default() });
        let shops = BTreeMap::from(["north", "south"].map(|id| (InboxId(id.into()), staff(rng))));
        let change = StaffChange::new(&team, &before, &after, &shops);
        for user in users() {
            let reached = |staffing: &Staffing| -> Vec<&InboxId> {
                let supervises = staffing.members.contains_key(&user);
                let shops = shops.iter().filter(|(_, staff)| supervises || staff.contains_key(&user));
                supervises.then_some(&team).into_iter().chain(shops.map(|(id, _)| id)).collect()
            };
            let lost: Vec<InboxId> =
                reached(&before).into_iter().filter(|id| !reached(&after).contains(id)).cloned().collect();
            assert_eq!(change.lost.get(&user).cloned().unwrap_or_default(), lost);
            assert_eq!(change.resync.contains(&user), before.members.get(&user) != after.members.get(&user));
        }
    });
}
