use std::sync::Arc;
use std::time::Duration;

use unicode_segmentation::UnicodeSegmentation;

use super::world::{World, callers, text};
use super::{for_each_seed, pick};
use crate::domain::inbox::inquiry::WithoutMessage;
use crate::domain::message::pin::{self, PinTarget};
use crate::domain::message::reaction::{self, React, ReactionChange};
use crate::domain::message::revise::{self, Edit};
use crate::domain::message::{Message, emoji};
use crate::domain::people::identity::Caller;
use crate::domain::safety::screening::Screening;
use crate::domain::safety::suspension::Standing;

/// Fully qualified. The last is a code point that is only reserved so far.
const EMOJI: [&str; 9] = [
    "👍",
    "👍🏽",
    "❤\u{fe0f}",
    "☝🏿",
    "🇯🇵",
    "#\u{fe0f}\u{20e3}",
    "🏳\u{fe0f}\u{200d}⚧\u{fe0f}",
    "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{1fc00}",
];

#[test]
fn one_emoji_has_one_form_and_nothing_else_passes() {
    for_each_seed(500, |rng| {
        let one = pick(rng, &EMOJI);
        for typed in [one.to_owned(), one.replace('\u{fe0f}', ""), format!("{one}\u{fe0f}")] {
            assert_eq!(emoji::qualified(&typed).as_deref(), Ok(one));
        }
        let (other, junk) = (pick(rng, &EMOJI), pick(rng, &["1", "a", " ", "★", "🇯", "\u{200d}", "あ"]));
        for wrong in
            [format!("{one}{other}"), format!("{one}{junk}"), format!("{junk}{one}"), junk.into(), String::new()]
        {
            assert!(emoji::qualified(&wrong).is_err(), "{wrong:?}");
        }
    });
}

fn latest(world: &World) -> Vec<Arc<Message>> {
    world.effects.messages.values().cloned().collect()
}

#[test]
fn an_excerpt_is_a_prefix_of_whole_characters() {
    for_each_seed(50, |rng| {
        let (mut world, characters) =
            (World::group(), (0..rng.usize(1..400)).map(|_| pick(rng, &EMOJI)).collect::<Vec<_>>());
        world.send(rng, &callers()[0], text(&characters.concat())).unwrap();
        let excerpt = latest(&world)[0].as_quote().unwrap().excerpt;
        assert_eq!(excerpt.graphemes(true).collect::<Vec<_>>(), characters[..characters.len().min(200)]);
    });
}

#[test]
fn each_change_takes_one_revision_and_a_refusal_changes_nothing() {
    for_each_seed(300, |rng| {
        let mut world = World::new(rng);
        for _ in 0..40 {
            let caller = pick(rng, &callers());
            if latest(&world).is_empty() || rng.u8(..4) == 0 {
                world.send(rng, &caller, text("hello")).ok();
                continue;
            }
            let (message, before, events) =
                (pick(rng, &latest(&world)), world.state.clone(), world.effects.events.len());
            let World { state, people, effects } = &mut world;
            let react = React {
                emoji: pick(rng, &EMOJI[..2]).into(),
                change: pick(rng, &[ReactionChange::Toggle, ReactionChange::Add, ReactionChange::Remove]),
                acting_as: None,
            };
            let edit = Edit::new(pick(rng, &["hello", "again", ""]), rng.bool().then(Vec::new)).unwrap();
            let was_last = message.sequence == state.conversation.last_sequence;
            let left = WithoutMessage { was_last, reply_sequence: 0, unanswered_since: None };
            let done = match rng.u8(..4) {
                0 => revise::edit(state, people, &caller, &message, edit, &Screening::default(), effects).is_ok(),
                1 => revise::delete(state, people, &caller, &message, Some(left), effects).is_ok(),
                2 => reaction::react(state, people, &caller, &message, react, effects).is_ok(),
                _ => pin::set(
                    state,
                    people,
                    &caller,
                    pick(rng, &[PinTarget::Message(&message), PinTarget::Nothing]),
                    None,
                    effects,
                )
                .is_ok(),
            };
            let changed = effects.messages[&message.id()] != message;
            assert_eq!(state.conversation.revision, before.conversation.revision + i32::from(changed));
            assert!(!(changed && message.is_deleted()), "a tombstone changed");
            let untouched = state.conversation == before.conversation && state.participants == before.participants;
            assert!(done || (untouched && effects.events.len() == events));
            let deleted =
                |sequence| effects.messages.values().any(|stored| stored.sequence == sequence && stored.is_deleted());
            assert!(!state.conversation.pin.as_ref().is_some_and(|pin| deleted(pin.sequence)));
        }
    });
}

#[test]
fn only_an_inquiry_limits_the_time_to_delete_and_only_for_users() {
    for_each_seed(300, |rng| {
        let (mut world, caller) = (World::new(rng), pick(rng, &callers()));
        let Ok(sent) = world.send(rng, &caller, text("hello")) else { return };
        let seconds = pick(rng, &[0, 600, 601, 100_000]);
        let allowed = sent.message.is_deletable_by(
            &sent.access,
            Standing::Good,
            sent.message.created_at().plus(Duration::from_secs(seconds)),
        );
        assert_eq!(allowed, seconds <= 600 || caller == Caller::Backend || world.state.inquiry.is_none());
    });
}
