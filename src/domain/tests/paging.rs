use super::{for_each_seed, pick};
use crate::domain::ids::{ConversationId, UserId};
use crate::domain::inbox::log::LogPlace;
use crate::domain::inbox::log_page::{LogOutline, LogRequest};
use crate::domain::page::{List, ListPosition, Span};
use crate::domain::time::Timestamp;

#[test]
fn a_window_is_what_filtering_and_slicing_the_whole_list_gives() {
    for_each_seed(5_000, |rng| {
        let count = rng.i32(0..30);
        let mut maybe = || rng.bool().then(|| rng.i32(0..35));
        let span = Span { after: maybe(), before: maybe(), first: maybe(), last: maybe() };
        let within =
            |n: &i32| span.after.is_none_or(|after| *n > after) && span.before.is_none_or(|before| *n < before);
        let mut expected: Vec<i32> = (1..=count).filter(within).take(span.first.unwrap_or(count) as usize).collect();
        expected.drain(..expected.len().saturating_sub(span.last.unwrap_or(count) as usize));
        assert_eq!(span.window(0, count).unwrap().numbers.collect::<Vec<_>>(), expected, "{span:?} of {count}");
    });
}

#[test]
fn extreme_bounds_do_not_overflow() {
    for_each_seed(2_000, |rng| {
        let mut extreme = || pick(rng, &[None, Some(i32::MIN), Some(-1), Some(0), Some(100), Some(i32::MAX)]);
        let span = Span { after: extreme(), before: extreme(), first: extreme(), last: extreme() };
        if let Ok(window) = span.or_history_default().window(0, 1_000) {
            assert!(window.numbers.count() <= 100);
        }
    });
}

#[test]
fn a_cursor_comes_back_from_its_own_list_alone() {
    for_each_seed(1_000, |rng| {
        let place: ListPosition = (Timestamp(rng.i64(..)), ConversationId(rng.i64(..)));
        let cursor = List::Conversations.cursor(&place);
        assert_eq!(List::Conversations.key("after", Some(&cursor)), Ok(Some(place)));
        assert!(List::Notifications.key::<ListPosition>("after", Some(&cursor)).is_err());
        assert!(List::Conversations.key::<UserId>("after", Some(&cursor)).is_err());
        assert!(List::Conversations.key::<ListPosition>("after", Some(&cursor[..rng.usize(..cursor.len())])).is_err());
    });
}

#[test]
fn fuzz_the_cursors_and_ids() {
    use crate::domain::ids::{ConversationId, MessageId, UserId};
    use crate::domain::message::attachment::AttachmentId;
    use crate::domain::notify::notification::NotificationId;
    use crate::domain::page::ListPosition;
    use base64::Engine;

    let samples = [
        r#"["Messages",7]"#,
        r#"["Conversations",[1766000000000000,12]]"#,
        r#"["Members","alice"]"#,
        "c_1f",
        "m_1f_7",
        "m_1f_7-0",
        "n_1f_2e",
    ];
    let words =
        ["-", "[", "\"", "\\u0000", "\\ud800", "2147483647", "9223372036854775807", "1e9", "_", "é"].map(str::as_bytes);
    crate::fuzz::run(
        |rng| rng.choice(samples).unwrap().into(),
        &words,
        |input| {
            let text = String::from_utf8_lossy(input);
            let ids = [
                ConversationId::parse("id", &text).is_ok(),
                MessageId::parse("id", &text).is_ok(),
                AttachmentId::recognise(&text).is_some(),
                NotificationId::parse(&text).is_some(),
            ];
            let cursors =
                [text.to_string(), base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(input)].map(|cursor| {
                    let sequence = List::Messages.key::<i32>("after", Some(&cursor)).ok().flatten();
                    for (after, before) in [(sequence, None), (None, sequence)] {
                        let window =
                            Span { after, before, ..Span::default() }.or_history_default().window(0, 100).unwrap();
                        assert!(
                            window.numbers.is_empty() || (*window.numbers.start() >= 1 && *window.numbers.end() <= 100)
                        );
                    }
                    let user = List::Members.key::<UserId>("after", Some(&cursor)).ok().flatten();
                    assert!(user.as_ref().is_none_or(|user| !user.0.contains('\0')));
                    sequence.is_some()
                        || user.is_some()
                        || List::Conversations.key::<ListPosition>("after", Some(&cursor)).is_ok()
                });
            ids.contains(&true) || cursors.contains(&true)
        },
    );
}

#[test]
fn a_logs_window_is_what_slicing_the_entries_that_the_viewer_sees_gives() {
    for_each_seed(5_000, |rng| {
        let (mut shared, mut team_only, mut places) = (0, Vec::new(), Vec::new());
        for _ in 0..rng.usize(1..30) {
            if rng.bool() {
                shared += 1;
                places.push(LogPlace::Shared(shared));
            } else {
                team_only.push(shared);
                places.push(LogPlace::TeamOnly { after: shared, number: team_only.len() as i32 });
            }
        }
        let is_team = rng.bool();
        let [after, before] = [(); 2].map(|()| rng.bool().then(|| rng.usize(..places.len())));
        let (first, last) = if rng.bool() { (Some(rng.i32(0..12)), None) } else { (None, Some(rng.i32(0..12))) };

        let position = |place: &LogPlace| match *place {
            LogPlace::Shared(position) => Some(position),
            LogPlace::TeamOnly { number, .. } => is_team.then_some(-number),
        };
        let between = places.iter().take(before.unwrap_or(usize::MAX)).skip(after.map_or(0, |at| at + 1));
        let mut expected: Vec<i32> = between.filter_map(position).take(first.unwrap_or(99) as usize).collect();
        expected.drain(..expected.len().saturating_sub(last.unwrap_or(99) as usize));
        expected.sort();

        let request =
            LogRequest { after: after.map(|at| places[at]), before: before.map(|at| places[at]), first, last };
        let window = LogOutline::new(shared, if is_team { team_only } else { Vec::new() }).window(request).unwrap();
        assert_eq!(Vec::from_iter(window.team_only.chain(window.shared)), expected, "{request:?} of {places:?}");
    });
}

#[test]
fn a_made_up_cursor_of_a_log_does_not_overflow() {
    for_each_seed(2_000, |rng| {
        let mut place = || {
            let [after, number] = [(); 2].map(|()| pick(rng, &[i32::MIN, -1, 0, 2, i32::MAX]));
            pick(rng, &[None, Some(LogPlace::Shared(after)), Some(LogPlace::TeamOnly { after, number })])
        };
        let request = LogRequest { after: place(), before: place(), first: None, last: None };
        let window = LogOutline::new(50, vec![0, 1, 1, 50]).window(request).unwrap();
        assert!(window.shared.count() + window.team_only.count() <= 20);
    });
}
