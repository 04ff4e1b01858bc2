use std::collections::BTreeMap;

use super::for_each_seed;
use super::world::{staff, users};
use crate::domain::ids::InboxId;
use crate::domain::inbox::report::{Happened, Period};
use crate::domain::inbox::staffing::{StaffChange, Staffing};
use crate::domain::time::Timestamp;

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

fn at(instant: &str) -> Timestamp {
    Timestamp(instant.parse::<jiff::Timestamp>().unwrap().as_microsecond())
}

#[test]
fn days_follow_the_clocks_of_their_zone() {
    // A day of 25 hours, and one whose midnight was skipped.
    let cases = [
        ("America/New_York", "2025-11-02", "2025-11-02T04:00:00Z", "2025-11-03T05:00:00Z"),
        ("America/Santiago", "2025-09-07", "2025-09-07T04:00:00Z", "2025-09-08T03:00:00Z"),
    ];
    for (zone, date, start, end) in cases {
        let edges = [at(start), at(end)].into_iter().flat_map(|edge| [Timestamp(edge.0 - 1), edge]);
        let happened = Happened { opened: edges.map(|at| (at, None, None)).collect(), ..Happened::default() };
        let days = Period::ending(at(end), 3, Some(zone)).unwrap().report(&happened).days;
        assert_eq!(days.iter().map(|day| day.opened).collect::<Vec<_>>(), [1, 2, 1], "{zone}");
        assert_eq!(days[1].date, date);
    }
}

#[test]
fn quantiles_are_interpolated() {
    let now = at("2026-01-01T12:00:00Z");
    let opened = [40, 10, 20, 30].map(|seconds| (now, Some(Timestamp(now.0 + seconds * 1_000_000)), None));
    let report =
        Period::ending(now, 1, None).unwrap().report(&Happened { opened: opened.into(), ..Happened::default() });
    assert_eq!([0.5, 0.9].map(|share| report.first_reply_seconds(share).unwrap().round()), [25.0, 37.0]);
}
