//! Opening hours, against a count of minutes that knows nothing of gaps, folds or merging.

use std::time::Duration;

use fastrand::Rng;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use super::{for_each_seed, pick};
use crate::domain::inbox::hours::{ClockTime, Hours, OpenSpan, Weekday};
use crate::domain::time::Timestamp;

const MINUTE: i64 = 60_000_000;
const DAY: usize = 24 * 60;
const WEEK: [Weekday; 7] = {
    use Weekday::{Friday, Monday, Saturday, Sunday, Thursday, Tuesday, Wednesday};
    [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
};

/// Days on which clocks change: by an hour, by half of one, at midnight, and by a whole day. In Tokyo they do not.
const CHANGES: [(&str, &str); 9] = [
    ("America/New_York", "2025-03-09"),
    ("America/New_York", "2025-11-02"),
    ("Australia/Lord_Howe", "2025-04-06"),
    ("Australia/Lord_Howe", "2025-10-05"),
    ("America/Santiago", "2025-09-07"),
    ("America/Santiago", "2025-04-06"),
    ("America/Havana", "2025-11-02"),
    ("Pacific/Apia", "2011-12-30"),
    ("Asia/Tokyo", "2024-02-29"),
];

fn days_after(date: Date, days: i64) -> Date {
    date.checked_add(jiff::SignedDuration::from_hours(24 * days)).unwrap()
}

fn reading(date: Date, minutes: u16) -> DateTime {
    date.at(0, 0, 0, 0).checked_add(jiff::SignedDuration::from_mins(minutes.into())).unwrap()
}

/// Mostly around the small hours, when clocks change.
fn random_span(rng: &mut Rng) -> OpenSpan {
    let mut minutes = |days: u16| {
        let within_day = if rng.bool() { (23 * 60 + rng.u16(..20) * 15) % 1_440 } else { rng.u16(..1_440) };
        ClockTime(within_day + rng.u16(..days) * 1_440)
    };
    OpenSpan { opens: minutes(1), closes: minutes(2), day: pick(rng, &WEEK) }
}

/// Whether it is open in each minute from `start` on. A span opens when the clock first shows its time or a later one, and
/// closes likewise.
fn open_minutes(hours: &Hours, start: Timestamp, count: usize) -> Vec<bool> {
    let (zone, mut furthest) = (TimeZone::get(&hours.time_zone).unwrap(), DateTime::MIN);
    let is_open = |minute| {
        furthest =
            furthest.max(zone.to_datetime(jiff::Timestamp::from_microsecond(start.0 + minute * MINUTE).unwrap()));
        [furthest.date(), days_after(furthest.date(), -1)].into_iter().any(|date| {
            let covers = |span: &OpenSpan| {
                let closes = span.closes.0 + if span.closes <= span.opens { 1_440 } else { 0 };
                span.day == WEEK[date.weekday().to_monday_zero_offset() as usize]
                    && (reading(date, span.opens.0)..reading(date, closes)).contains(&furthest)
            };
            hours.spans.iter().any(covers) && !hours.closed_dates.contains(&date.to_string())
        })
    };
    (0..count as i64).map(is_open).collect()
}

#[test]
fn opening_and_due_times_agree_with_a_count_of_minutes() {
    for_each_seed(150, |rng| {
        let (zone, change) = pick(rng, &CHANGES);
        let change: Date = change.parse().unwrap();
        let spans = (0..rng.usize(1..12)).map(|_| random_span(rng)).collect();
        let closed = (0..rng.usize(..3)).map(|_| days_after(change, rng.i64(-3..3)).to_string()).collect();
        let hours = Hours::new(zone, spans, closed).unwrap();
        let start = Timestamp(TimeZone::UTC.to_timestamp(reading(days_after(change, -3), 0)).unwrap().as_microsecond());
        let open = open_minutes(&hours, start, 7 * DAY);
        let at = |minute: usize| Timestamp(start.0 + minute as i64 * MINUTE);
        // The count ends after a week.
        let counted = |found: Option<Timestamp>, end: usize| found.filter(|found| *found < at(end));

        let edges = (1..5 * DAY).filter(|minute| open[*minute] != open[minute - 1]).flat_map(|edge| [edge - 1, edge]);
        for from in Vec::from_iter(edges.chain([(); 10].map(|()| rng.usize(..5 * DAY)))) {
            let mut later = (from..open.len()).filter(|minute| open[*minute]);
            let within = Timestamp(at(from).0 + rng.i64(0..MINUTE));
            assert_eq!(hours.next_open(within) == Some(within), open[from], "{hours:?} at {}", at(from));
            assert_eq!(
                counted(hours.next_open(at(from)), open.len()),
                later.clone().next().map(at),
                "{hours:?} at {}",
                at(from)
            );
            let target = if rng.bool() { rng.usize(1..3) } else { rng.usize(1..2 * DAY) };
            let due = hours.after_being_open_for(Duration::from_secs(60 * target as u64), at(from));
            let expected = later.nth(target - 1).map(|last| at(last + 1));
            assert_eq!(counted(due, open.len() + 1), expected, "{hours:?}: {target} minutes from {}", at(from));
        }
    });
}

#[test]
fn nothing_is_looked_for_past_a_year() {
    let (first, span) = (jiff::civil::date(2025, 6, 2), OpenSpan::new(Weekday::Monday, "0:00", "1:00").unwrap());
    let at = Timestamp::parse("2025-06-02T00:00:00Z").unwrap();
    for (weeks, opens) in [(52, Timestamp::parse("2026-06-01T00:00:00Z")), (53, None)] {
        let closed = (0..weeks).map(|week| days_after(first, 7 * week).to_string()).collect();
        let hours = Hours::new("UTC", vec![span], closed).unwrap();
        assert_eq!(hours.next_open(at), opens);
        assert_eq!(hours.after_being_open_for(Duration::from_secs(3_601), at), None);
    }
}
