use std::collections::BTreeMap;

use super::world::{World, callers, text, users};
use super::{for_each_seed, pick};
use crate::domain::event::{ChangeReason, ConversationEvent, Recipient};
use crate::domain::ids::UserId;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::tracked::Tracked;
use crate::domain::visibility::Visibility;

#[test]
fn tracked_rows_report_exactly_what_differs_from_what_was_loaded() {
    for_each_seed(500, |rng| {
        let stored: BTreeMap<u8, u8> = (0..4).map(|key| (key, rng.u8(..3))).collect();
        let (mut tracked, mut now) = (Tracked::default(), stored.clone());
        tracked.load(stored.clone());
        for _ in 0..rng.usize(..12) {
            let (key, value) = (rng.u8(..6), rng.u8(..3));
            match rng.u8(..3) {
                0 => tracked.load(stored.clone()),
                1 => {
                    tracked.put(key, value);
                    now.insert(key, value);
                }
                _ => tracked.get_mut(&key).into_iter().chain(now.get_mut(&key)).for_each(|row| *row = value),
            }
        }
        let expected = now.iter().map(|(key, row)| (stored.get(key), row)).filter(|(before, row)| *before != Some(row));
        assert_eq!(Vec::from_iter(tracked.changes()), Vec::from_iter(expected));
        assert!((0..6).all(|key| tracked.as_loaded(&key) == stored.get(&key)));
    });
}

#[test]
fn an_event_reaches_those_whom_the_policy_lets_see_its_visibility_on_any_node() {
    for_each_seed(300, |rng| {
        let mut world = World::new(rng);
        let caller = pick(rng, &callers());
        world.send(rng, &caller, text("hello")).ok();
        let visibility = pick(rng, &[Visibility::Everyone, Visibility::Staff, Visibility::Team]);
        let event =
            world.state.event(ChangeReason::Updated, &Actor::Server, world.effects.now()).visible_to(visibility);
        let logged: ConversationEvent = serde_json::from_str(&serde_json::to_string(&event).unwrap()).unwrap();
        assert_eq!(logged.audience, event.audience);

        let is_in = |user: &UserId, inbox: usize| {
            world.state.inboxes.get(inbox).is_some_and(|staffed| staffed.staff.contains_key(user))
        };
        for user in users() {
            let expected = match visibility {
                Visibility::Everyone => world.state.is_member(&user) || is_in(&user, 0) || is_in(&user, 1),
                Visibility::Staff => is_in(&user, 0) || is_in(&user, 1),
                Visibility::Team => is_in(&user, 1),
            };
            assert_eq!(event.audience.iter().any(|recipient| recipient.user == user), expected);
            assert_eq!(world.state.access(&Caller::User(user)).is_ok_and(|access| access.sees(visibility)), expected);
        }
    });
}

#[test]
fn a_recipient_is_logged_under_the_keys_that_the_first_format_had() {
    let logged = |clearance| {
        serde_json::json!(Recipient { user: users().remove(0), clearance, unlisted: false, notified: None }).to_string()
    };
    assert_eq!(logged(Visibility::Everyone), r#"{"user":"user-0"}"#);
    assert_eq!(logged(Visibility::Staff), r#"{"user":"user-0","staff":true}"#);
    assert_eq!(logged(Visibility::Team), r#"{"user":"user-0","staff":true,"team":true}"#);
}
