//! Pages after an expiry, and reading and cutting an import's lines.

use serde_json::{Value, json};

use super::{for_each_seed, pick};
use crate::domain::custody::import::batch::{Cutter, Item, Planned};
use crate::domain::custody::import::outline::{self, Outline};
use crate::domain::custody::parsing;
use crate::domain::custody::spelling::{Id, TOO_LATE, Time};
use crate::domain::page::Span;
use crate::domain::time::Timestamp;

#[test]
fn paging_in_either_direction_gives_what_has_not_expired_and_ends() {
    for_each_seed(2_000, |rng| {
        let count = rng.i32(0..30);
        let (expired, size, forward) = (rng.i32(0..=count), Some(rng.i32(1..9)), rng.bool());
        let (mut seen, mut span) = (
            Vec::new(),
            if forward { Span { first: size, ..Span::default() } } else { Span { last: size, ..Span::default() } },
        );
        loop {
            let window = span.window(expired, count).unwrap();
            let goes_on = if forward { window.has_next } else { window.has_previous };
            assert!(!goes_on || !window.numbers.is_empty(), "a client would loop");
            if forward {
                span.after = Some(*window.numbers.end())
            } else {
                span.before = Some(*window.numbers.start())
            }
            seen.extend(window.numbers);
            if !goes_on {
                break;
            }
        }
        seen.sort();
        assert_eq!(seen, Vec::from_iter(expired + 1..=count));
    });
}

#[test]
fn a_page_that_an_expiry_overtakes_leads_on_to_all_that_is_left() {
    for_each_seed(5_000, |rng| {
        let count = rng.i32(0..30);
        let (judged, size, forward) = (rng.i32(0..=count), Some(rng.i32(0..9)), rng.bool());
        // An empty page is a question about its neighbours, which either moment may answer.
        let expired = if size == Some(0) { judged } else { rng.i32(judged..=count) };
        let [after, before] = [(); 2].map(|()| rng.bool().then(|| rng.i32(0..32)));
        let span = Span { after, before, first: size.filter(|_| forward), last: size.filter(|_| !forward) };
        let (stale, fresh) = (span.window(judged, count).unwrap(), span.window(expired, count).unwrap());
        let mut found = Vec::from_iter(stale.numbers.clone().filter(|number| *number > expired));
        if let Some((rest, size)) = stale.beyond().filter(|_| found.is_empty()) {
            found = rest.filter(|number| *number > expired).take(size as usize).collect();
        }
        let (page, due) = (stale.page_of_remaining(found, |number| *number), Vec::from_iter(fresh.numbers.clone()));
        assert!(due.starts_with(&page.items) && due.is_empty() == page.items.is_empty(), "{span:?}");
        if forward {
            assert_eq!(page.has_next, fresh.has_next || page.items != due, "{span:?}");
        } else {
            assert_eq!(page.items, due, "{span:?}");
            assert!(page.has_previous == fresh.has_previous || page.items.first() == Some(&(expired + 1)), "{span:?}");
        }
        if expired == judged {
            assert_eq!((page.has_previous, page.has_next), (fresh.has_previous, fresh.has_next), "{span:?}");
        }
    });
}

#[test]
fn a_time_keeps_every_microsecond_as_text_and_as_seconds() {
    for_each_seed(5_000, |rng| {
        let time = Time(Timestamp(rng.i64(0..TOO_LATE.0)));
        let seconds = format!("{}.{:06}", time.0.seconds(), time.0.0 % 1_000_000);
        for json in [serde_json::to_string(&time).unwrap(), seconds] {
            assert_eq!(serde_json::from_str::<Time>(&json).unwrap(), time, "{json}");
        }
    });
}

#[test]
fn no_line_makes_its_check_panic() {
    let fields = "id ref conversation createdAt kind name memberIds ownerIds key title inboxId requesterId senderId body files reactions \
        firstSequence userId upTo members mentions broadcastId abuseReport pin metadata";
    let values = [
        json!(null),
        json!(""),
        json!("é"),
        json!("GROUP"),
        json!("inquiry"),
        json!("DIRECT"),
        json!(-1),
        json!(1e300),
        json!(i32::MAX),
        json!(true),
        json!([]),
        json!(["a", 2]),
        json!([{"path": "/", "emoji": "\u{fe0f}"}]),
        json!({"category": "SPAM", "at": 1}),
        json!("9999-12-31T23:59:59-23:59"),
    ];
    for_each_seed(20_000, |rng| {
        let kind = pick(rng, &["user", "inbox", "conversation", "message", "note", "read"]);
        let mut json =
            json!({"type": kind, "id": 1, "ref": 1, "conversation": 1, "createdAt": 1, "kind": "GROUP", "userId": 1});
        for _ in 0..rng.u8(..5) {
            json[pick(rng, &Vec::from_iter(fields.split_whitespace()))] = pick(rng, &values);
        }
        match parsing::line(&json, &mut drop) {
            Ok(line) => drop((line.check(), Outline::of(&line), outline::references(&line))),
            Err(cause) => {
                assert!(!cause.is_empty() && Outline::of_faulty(&json).is_none_or(|outline| outline.at.is_none()))
            }
        }
    });
}

#[test]
fn cutting_into_batches_keeps_every_message_in_order_with_its_own_heading_and_scope() {
    for_each_seed(30, |rng| {
        let (mut cutter, mut batches, mut expected) = (Cutter::default(), Vec::new(), Vec::new());
        let mut push = |json: Value, conversation: Option<i64>, reference: Option<Id>| {
            let line = parsing::line(&json, &mut drop).ok();
            batches.extend(cutter.push(Planned {
                line,
                bytes: 100,
                conversation,
                reference,
                place: Some((Timestamp(json["ref"].as_i64().unwrap_or(0)), 0)),
                tie: 0,
            }));
        };
        (0..rng.u32(..900)).for_each(|id| push(json!({"type": "user", "id": id}), None, None));
        for home in 0..rng.i64(1..30) {
            push(
                json!({"type": "conversation", "ref": home, "kind": "DIRECT", "memberIds": [home, "peer"]}),
                Some(home),
                Some(Id::of(home)),
            );
            for n in 0..pick(rng, &[0, 1, 20, 700]) {
                push(json!({"type": "message", "conversation": home, "ref": n, "createdAt": 1}), Some(home), None);
                expected.push((Id::of(home), Id::of(n)));
            }
        }
        let mut found = Vec::new();
        for batch in batches.into_iter().chain([cutter.finish()]) {
            assert!(batch.lines.is_empty() != batch.pieces.is_empty() && batch.length < 1_100);
            for piece in &batch.pieces {
                let home = &piece.heading.references[0];
                assert!(batch.scope().users.contains(&home.user()));
                found.extend(piece.items.iter().filter_map(|item| match item {
                    Item::Message { line, .. } => Some((home.clone(), line.r#ref.clone())),
                    Item::Log(_) => None,
                }));
            }
        }
        assert_eq!(found, expected);
    });
}
