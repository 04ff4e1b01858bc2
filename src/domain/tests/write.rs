use std::collections::BTreeMap;

use super::world::{World, callers, text, users};
use super::{for_each_seed, pick};
use crate::domain::event::{ChangeReason, ConversationEvent, Recipient};
use crate::domain::ids::{ConversationId, FileKey, UserId};
use crate::domain::notify::notification::NotificationKind;
use crate::domain::people::identity::{Actor, Caller};
use crate::domain::roster::{OnRoster, Roster};
use crate::domain::tracked::Tracked;
use crate::domain::visibility::Visibility;
use crate::domain::write::locks::{Lock, Locks, Mode};
use crate::domain::write::turns::{self, Admits, Candidate};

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

#[test]
fn a_large_audience_comes_back_from_its_roster_as_it_was() {
    for_each_seed(200, |rng| {
        let kinds = [
            NotificationKind::Message,
            NotificationKind::Mention,
            NotificationKind::Assigned,
            NotificationKind::Escalated,
            NotificationKind::SnoozeEnded,
            NotificationKind::Overdue,
            NotificationKind::Transferred,
        ];
        let recipient = |n| Recipient {
            user: UserId(format!("user-{n}").into()),
            clearance: pick(rng, &[Visibility::Everyone, Visibility::Staff, Visibility::Team]),
            unlisted: rng.bool(),
            notified: rng.bool().then(|| pick(rng, &kinds)),
        };
        let audience: Vec<Recipient> = (0..100).map(recipient).collect();
        let logged: OnRoster = serde_json::from_value(serde_json::json!(OnRoster::of(&audience))).unwrap();
        let users = audience.iter().map(|recipient| recipient.user.clone()).collect();
        assert_eq!(logged.audience(&Roster { key: logged.key(), users, used_after: 0 }).unwrap(), audience);
        assert_ne!(OnRoster::of(&audience[1..]).unwrap().key(), logged.key());
        assert!(OnRoster::of(&audience[..2]).is_none());
    });
}

#[test]
fn whatever_a_write_asks_for_it_takes_its_locks_in_one_order() {
    for_each_seed(500, |rng| {
        let (mut locks, mut taken) = (Locks::default(), Vec::new());
        for _ in 0..4 {
            let mut any = || {
                let id = ConversationId(rng.i64(0..3));
                let sorts = [
                    Lock::Everything,
                    Lock::User(pick(rng, &users())),
                    Lock::Conversation(id),
                    Lock::Upload(FileKey("a".into())),
                ];
                (pick(rng, &sorts), pick(rng, &[Mode::Shared, Mode::Shared, Mode::Exclusive]))
            };
            let wanted = [any(), any()];
            let Ok(new) = locks.add(wanted.clone()) else { continue };
            taken.extend(new.into_iter().map(|(lock, _)| lock));
            assert!(wanted.iter().all(|(lock, mode)| *mode == Mode::Shared || locks.allow_changing(lock)));
            assert!(locks.add(wanted).unwrap().is_empty());
        }
        assert!(taken.is_sorted_by(|earlier, later| earlier < later), "{taken:?}");
    });
}

#[test]
fn a_batch_is_bounded_lets_cheap_commands_pass_and_keeps_each_callers_order() {
    for_each_seed(300, |rng| {
        let (users, sizes) = (users(), [2, 2, 16, 100, 1_000, 2_000, 3_000, 4_000, 5_000, 9_000]);
        let count = pick(rng, &[5, 50, 300]);
        let candidate = |_| {
            let id = rng.usize(..sizes.len());
            Candidate {
                user: users.get(rng.usize(..=users.len())),
                conversation: Some(ConversationId(id as i64)),
                readers: sizes[id],
                delivers: rng.bool(),
            }
        };
        let waiting: Vec<Candidate> = (0..count).map(candidate).collect();
        let chosen = turns::choose(&waiting, Admits::All);
        let cheap = waiting.iter().zip(turns::choose(&waiting, Admits::CheapOnly)).filter(|(_, chosen)| *chosen);
        assert!(cheap.into_iter().all(|(command, _)| command.readers <= turns::FEW_READERS));
        let going = || waiting.iter().zip(&chosen).filter(|(_, chosen)| **chosen).map(|(command, _)| command);
        assert!(chosen[0] && going().count() <= turns::COMMANDS);

        let costly = going().filter(|command| command.readers > turns::FEW_READERS);
        let written: BTreeMap<_, _> = costly.map(|command| (command.conversation, command.readers)).collect();
        assert!(written.len() == 1 || written.values().sum::<usize>() <= turns::ROWS);
        let delivering: Vec<usize> =
            going().filter(|command| command.delivers).map(|command| command.readers).collect();
        let large = || delivering.iter().filter(|readers| **readers > turns::FEW_READERS);
        assert!(large().count() == 1 || large().sum::<usize>() <= turns::ROWS);
        for (place, command) in waiting.iter().enumerate().filter(|(place, _)| !chosen[*place]) {
            let is_own_first = waiting[..place].iter().all(|other| other.user != command.user);
            assert!(command.readers > turns::FEW_READERS || (going().count() == turns::COMMANDS && !is_own_first));
            let is_alike = |other: &Candidate| (other.user, other.conversation) == (command.user, command.conversation);
            assert!(waiting.iter().zip(&chosen).skip(place).all(|(later, chosen)| !chosen || !is_alike(later)));
        }
    });
}
