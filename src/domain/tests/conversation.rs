use std::collections::HashSet;

use super::world::{World, callers, text, users};
use super::{for_each_seed, pick};
use crate::domain::conversation::group::{self, Invitees};
use crate::domain::conversation::{ConversationKind, MemberRole, reading};
use crate::domain::event::Event;
use crate::domain::inbox::inquiry::InquiryStatus;
use crate::domain::people::identity::{Caller, Subject};

#[test]
fn only_members_staff_and_the_backend_of_an_inquiry_may_read() {
    for_each_seed(300, |rng| {
        let World { state, .. } = World::new(rng);
        for (number, caller) in callers().iter().enumerate() {
            let expected = match state.conversation.kind {
                ConversationKind::Direct => number < 2,
                ConversationKind::Group => number < 4,
                ConversationKind::Arranged => number < 2 || *caller == Caller::Backend,
                ConversationKind::Inquiry => {
                    let staffs = |user| state.inboxes.iter().any(|staffed| staffed.staff.contains_key(user));
                    number == 0 || caller.user_id().is_none_or(staffs)
                }
            };
            assert_eq!(state.access(caller).is_ok(), expected, "{caller:?}");
        }
    });
}

#[test]
fn sequences_have_no_gaps_and_unread_counts_follow_positions() {
    for_each_seed(300, |rng| {
        let (mut world, mut sent) = (World::new(rng), 0);
        let mut positions = vec![0; callers().len()];
        for _ in 0..40 {
            let number = rng.usize(..callers().len());
            let caller = &callers()[number];
            if rng.bool() {
                if let Ok(answer) = world.send(rng, caller, text("hello")) {
                    sent += 1;
                    assert_eq!(answer.message.id().sequence, sent);
                    positions[number] = sent;
                }
            } else {
                let wanted = rng.i32(0..sent + 3);
                if reading::mark_read(&mut world.state, &world.people, caller, wanted, &mut world.effects).is_ok() {
                    positions[number] = positions[number].max(wanted.min(sent));
                }
            }
            for (user, position) in users().into_iter().zip(&positions) {
                if let Ok(access) = world.state.access(&Caller::User(user)) {
                    assert_eq!((access.last_read_sequence(), access.unread_count()), (*position, sent - position));
                }
            }
        }
    });
}

#[test]
fn events_go_to_those_who_may_read_and_never_notify_the_sender() {
    for_each_seed(300, |rng| {
        let (mut world, caller) = (World::new(rng), pick(rng, &callers()));
        world.effects.events.clear();
        if world.send(rng, &caller, text("hello")).is_err() {
            return assert!(world.effects.events.is_empty() && world.effects.messages.is_empty());
        }
        let [Event::Conversation(event)] = &world.effects.events[..] else { panic!("not one event") };
        let mut readers = users();
        readers.retain(|user| world.state.access(&Caller::User(user.clone())).is_ok());
        assert_eq!(event.audience.iter().map(|to| to.user.clone()).collect::<Vec<_>>(), readers);
        assert!(!event.audience.iter().any(|to| caller.is(&to.user) && to.notified.is_some()));
    });
}

#[test]
fn the_name_that_a_message_goes_under_decides_the_status_and_hides_its_author() {
    for_each_seed(300, |rng| {
        let (mut world, requester) = (World::inquiry(rng), callers().remove(0));
        for _ in 0..10 {
            let (before, caller) = (world.state.inquiry.clone().unwrap(), pick(rng, &callers()));
            let Ok(sent) = world.send(rng, &caller, text("hello")) else { continue };
            let expected = match sent.message.acting_as().subject {
                Subject::User(_) => InquiryStatus::Waiting,
                Subject::Inbox(_) => InquiryStatus::Recognised,
                Subject::System => before.status,
            };
            let after = world.state.inquiry.clone().unwrap();
            assert_eq!(after.status, expected);
            assert_eq!(after.status_changed_at == before.status_changed_at, after.status == before.status);

            let seen = world.state.access(&requester).unwrap().see(world.effects.messages[&sent.message.id()].clone());
            let own = seen.sender().is_none_or(|sender| requester.is(&sender.user_id));
            assert!(own || world.state.positions_of(&users()[0]).next().is_some());
        }
    });
}

#[test]
fn a_group_with_active_members_always_has_an_active_owner() {
    for_each_seed(300, |rng| {
        let World { mut state, mut people, mut effects } = World::group();
        for _ in 0..40 {
            let (caller, user) = (pick(rng, &callers()), pick(rng, &users()));
            if rng.u8(..3) == 0 {
                people.get_mut(&user).unwrap().active ^= true;
                group::reconcile(&mut state, &people, &mut effects);
            }
            let (invitees, before) =
                (Invitees { people: &people, known_by: HashSet::new() }, state.participants.clone());
            let outcome = match pick(rng, &[None, Some(MemberRole::Member), Some(MemberRole::Owner)]) {
                Some(role) => group::set_member(&mut state, &caller, &user, role, &invitees, &mut effects),
                None => group::remove_member(&mut state, &people, &caller, &user, &mut effects),
            };
            assert!(outcome.is_ok() || state.participants == before, "a refusal changed the group");
            let active = || state.members().filter(|member| people.is_active(&member.user_id));
            assert_eq!(active().count() > 0, active().any(|member| member.role == Some(MemberRole::Owner)));
        }
    });
}
