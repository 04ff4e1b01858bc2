//! An inbox's settings, its opening hours and its closed message.

use crate::support::*;

const WEEK: [&str; 7] = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"];
const ALL: &str = "hours { timeZone spans { day opens closes } closedDates }
    settings { closedMessage replyWithinSeconds solveAfterSeconds escalateAfterSeconds autoAssign asksForRating }";

fn daily(zone: &str, opens: &str, closes: &str) -> Value {
    json!({"timeZone": zone, "spans": WEEK.map(|day| json!({"day": day, "opens": opens, "closes": closes}))})
}

/// Open each day for the two hours that begin three to four hours from now.
pub fn opening_later() -> Value {
    let hour = now() / HOUR + 4;
    daily("UTC", &format!("{}:00", hour % 24), &format!("{}:00", (hour + 2) % 24))
}

#[tokio::test]
async fn an_omitted_setting_stays_and_null_clears_it() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, .. } = Shop::open(&server).await;
    let unset = json!({"hours": null, "settings": {"closedMessage": null, "replyWithinSeconds": null, "solveAfterSeconds": null,
        "escalateAfterSeconds": null, "autoAssign": false, "asksForRating": false}});
    assert_eq!(agent.inbox(SHOP, ALL).await, unset);

    let spans = json!([{"day": "FRIDAY", "opens": "９：００", "closes": "2:00"}, {"day": "MONDAY", "opens": "0:00", "closes": "47:59"}]);
    let settings = json!({"closedMessage": "Back soon", "replyWithinSeconds": 1, "solveAfterSeconds": 366 * DAY,
        "escalateAfterSeconds": null, "autoAssign": true, "asksForRating": true});
    manager.configure(SHOP, with(&settings, json!({"hours": {"timeZone": "asia/tokyo", "spans": spans}}))).await;
    manager.configure(SHOP, json!({})).await;
    server.backend.upsert_shop(SHOP, Some(TEAM)).await;
    let spans = json!([{"day": "FRIDAY", "opens": "09:00", "closes": "02:00"}, {"day": "MONDAY", "opens": "00:00", "closes": "47:59"}]);
    let hours = json!({"timeZone": "Asia/Tokyo", "spans": spans, "closedDates": []});
    for caller in [&agent, &support, &server.backend] {
        assert_eq!(caller.inbox(SHOP, ALL).await, json!({"hours": hours, "settings": settings}));
    }
    let hidden = json!({"hours": hours, "settings": null, "labels": null, "savedReplies": null, "members": null, "counts": null});
    let staff_only = "labels savedReplies { title } members { away } counts { snoozed }";
    assert_eq!(customer.inbox(SHOP, &format!("{ALL} {staff_only}")).await, hidden);

    for caller in [&agent, &support, &customer] {
        assert_eq!(caller.try_mutate("configureInbox", json!({"inboxId": SHOP})).await, "FORBIDDEN/STAFF_ONLY");
    }
    manager
        .configure(SHOP, with(&unset["settings"], json!({"hours": null, "autoAssign": null, "asksForRating": null})))
        .await;
    assert_eq!(agent.inbox(SHOP, ALL).await, unset);
}

#[tokio::test]
async fn a_wrong_setting_is_refused_by_name_and_changes_nothing() {
    let server = Server::start().await;
    let Shop { manager, .. } = Shop::open(&server).await;
    server.backend.forbid("gift card").await;
    let (before, usual) = (manager.inbox(SHOP, ALL).await, daily("UTC", "9:00", "17:00"));
    let hours = |change| json!({"hours": with(&usual, change)});
    let mut cases = vec![
        (hours(json!({"timeZone": "Mars/Olympus"})), "BAD_USER_INPUT", "timeZone"),
        (hours(json!({"spans": []})), "BAD_USER_INPUT", "spans"),
        (hours(json!({"spans": vec![&usual["spans"][0]; 51]})), "BAD_USER_INPUT/TOO_MANY", "spans"),
        (hours(json!({"closedDates": vec!["2030-01-01"; 401]})), "BAD_USER_INPUT/TOO_MANY", "closedDates"),
        (json!({"hours": daily("UTC", "9:00", "48:00")}), "BAD_USER_INPUT", "closes"),
        (json!({"replyWithinSeconds": 0}), "BAD_USER_INPUT", "replyWithinSeconds"),
        (json!({"solveAfterSeconds": 366 * DAY + 1}), "BAD_USER_INPUT", "solveAfterSeconds"),
        (json!({"escalateAfterSeconds": 60}), "BAD_USER_INPUT", "escalateAfterSeconds"),
        (json!({"closedMessage": " "}), "BAD_USER_INPUT/EMPTY_MESSAGE", "closedMessage"),
        (json!({"closedMessage": "a".repeat(10_001)}), "BAD_USER_INPUT/TOO_LONG", "closedMessage"),
        (json!({"closedMessage": "Send a GIFT CARD"}), "FORBIDDEN/CONTENT_REFUSED", "closedMessage"),
    ];
    for opens in ["24:00", "9", "9:0", "9:60", "+9:00", "009:00", ":00", "9:00:00", ""] {
        cases.push((json!({"hours": daily("UTC", opens, "17:00")}), "BAD_USER_INPUT", "opens"));
    }
    for date in ["2030-02-30", "20300101", "2030-1-1", "2030-01-01T00:00", "-000001-01-01"] {
        cases.push((hours(json!({"closedDates": [date]})), "BAD_USER_INPUT", "closedDates"));
    }
    for (wrong, outcome, field) in cases {
        let reply =
            manager.try_mutate("configureInbox", with(&json!({"inboxId": SHOP, "autoAssign": true}), wrong)).await;
        assert!(reply == outcome && reply.extension("field") == field, "{field}: {reply:?}");
    }
    assert_eq!(manager.inbox(SHOP, ALL).await, before);

    server.backend.configure(SHOP, json!({"closedMessage": "Buy a gift card"})).await;
    manager.configure(SHOP, json!({"closedMessage": "Buy a gift card", "autoAssign": true})).await;
}

#[tokio::test]
async fn opening_and_due_times_follow_the_zones_clocks() {
    let server = Server::start().await;
    let Shop { customer, manager, .. } = Shop::open(&server).await;
    let new_york = |opens, closes| daily("America/New_York", opens, closes);
    let mondays = json!({"timeZone": "UTC", "spans": [{"day": "MONDAY", "opens": "22:00", "closes": "26:00"}]});
    let cases = [
        // 2:30 is skipped on this day, so it opens at 3:00.
        (new_york("2:30", "4:00"), HOUR, "2025-03-09T06:00", Some("2025-03-09T07:00"), Some("2025-03-09T08:00")),
        // 1:30 comes twice on this one, and the span lasts for 90 minutes.
        (new_york("1:30", "2:00"), 5_400, "2025-11-02T05:00", Some("2025-11-02T05:30"), Some("2025-11-02T07:00")),
        (mondays.clone(), HOUR, "2025-06-02T22:00", None, Some("2025-06-02T23:00")),
        (mondays.clone(), HOUR, "2025-06-03T02:00", Some("2025-06-09T22:00"), Some("2025-06-09T23:00")),
        // A closed date stops no span that began the day before.
        (
            with(&mondays, json!({"closedDates": ["2025-06-03"]})),
            HOUR,
            "2025-06-03T01:00",
            None,
            Some("2025-06-03T02:00"),
        ),
        (
            with(&mondays, json!({"closedDates": ["2025-06-02"]})),
            60,
            "2025-06-03T01:00",
            Some("2025-06-09T22:00"),
            Some("2025-06-09T22:01"),
        ),
        (mondays.clone(), 300 * HOUR, "2025-06-02T22:00", None, None),
        (mondays, HOUR, "9999-12-31T23:00", None, None),
        (Value::Null, 2 * HOUR, "9999-12-31T23:00", None, None),
    ];
    for (hours, target, at, opens, due) in cases {
        manager.configure(SHOP, json!({"hours": hours, "replyWithinSeconds": target})).await;
        let times = customer.inbox(SHOP, &format!(r#"opensAt(at: "{at}:00Z") replyDueAt(at: "{at}:00Z")"#)).await;
        let [opens, due] = [opens, due].map(|time| time.map(|time| format!("{time}:00.000000Z")));
        assert_eq!(times, json!({"opensAt": opens, "replyDueAt": due}), "at {at}");
    }
}

#[tokio::test]
async fn the_closed_message_comes_once_in_each_closed_stretch() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::for_days(&server).await;
    manager.configure(SHOP, json!({"hours": opening_later(), "closedMessage": "Closed"})).await;
    agent.send(&inquiry, "We do").await;
    let question = draft(&inquiry, "To Peru?");
    for _ in 0..2 {
        customer.perform("send", question.clone()).await;
    }
    customer.send(&inquiry, "Or Chile?").await;
    server.advance_clock(4 * HOUR + 60).await;
    customer.send(&inquiry, "Open now?").await;
    server.advance_clock(8 * HOUR).await;
    customer.send(&inquiry, "And now?").await;
    server.advance_clock(20 * HOUR).await;
    customer.send(&inquiry, "Still?").await;
    let expected = [
        "Do you ship abroad?",
        "We do",
        "To Peru?",
        "Closed",
        "Or Chile?",
        "Open now?",
        "And now?",
        "Closed",
        "Still?",
    ];
    assert_eq!(customer.bodies(&inquiry).await, json!(expected));
}

#[tokio::test]
async fn the_closed_message_is_no_reply_and_is_unread_for_the_requester_alone() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, .. } = Shop::open(&server).await;
    manager
        .configure(SHOP, json!({"hours": opening_later(), "closedMessage": "Closed", "replyWithinSeconds": HOUR}))
        .await;
    let id = customer.open_inquiry(SHOP).await;
    let closed = agent.history(&id, "automated actingAs { name } sender { name }").await[1].take();
    assert_eq!(closed, json!({"automated": true, "actingAs": {"name": "Corner Shop"}, "sender": null}));
    assert_eq!(agent.inquiry(&id, "status").await, "WAITING");
    let opens = instant(&customer.inbox(SHOP, "opensAt").await["opensAt"]);
    assert_eq!(instant(&agent.inquiry(&id, "replyDueAt").await), opens + 3_600_000_000);
    assert_eq!(customer.told_of("MESSAGE").await, json!([]));

    let unread = async |reader: &Client| reader.conversation(&id, "unreadCount").await["unreadCount"].take();
    assert_eq!([unread(&customer).await, unread(&manager).await], [1, 1]);
    agent.mark_read(&id, 1).await;
    assert_eq!(unread(&agent).await, 0);
    assert!(!items(&agent.queue(SHOP, "unreadOnly: true").await).contains(&json!(id)));
    server.backend.delete(&agent.history(&id, "id").await[1]).await;
    assert_eq!([unread(&customer).await, unread(&manager).await, unread(&agent).await], [0, 1, 0]);
}

#[tokio::test]
async fn hours_that_were_open_for_a_while_begin_a_new_stretch_and_an_edit_does_not() {
    let server = Server::start().await;
    let Shop { customer, manager, inquiry, .. } = Shop::open(&server).await;
    let edited = with(&opening_later(), json!({"closedDates": ["2020-01-01"]}));
    for (body, changes) in
        [("1", vec![opening_later()]), ("2", vec![edited]), ("3", vec![Value::Null, opening_later()])]
    {
        for hours in changes {
            manager.configure(SHOP, json!({"hours": hours, "closedMessage": "Closed"})).await;
        }
        customer.send(&inquiry, body).await;
    }
    assert_eq!(customer.bodies(&inquiry).await, json!(["Do you ship abroad?", "1", "Closed", "2", "3", "Closed"]));
}
