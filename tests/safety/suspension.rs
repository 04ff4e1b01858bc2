//! Suspending a user, what they can still do, and their appeal.

use std::collections::BTreeSet;

use chrono::DateTime;

use crate::inbox::broadcasts::announcement;
use crate::support::*;

const SUSPENDED: &str = "FORBIDDEN/SUSPENDED";

/// The mutations that no user may call, suspended or not.
const BACKENDS: [&str; 16] = [
    "arrangeChat",
    "deleteWebhook",
    "ensureInquiry",
    "deleteConversation",
    "eraseUser",
    "revokeSessions",
    "removeInboxMember",
    "retryWebhook",
    "setContentRules",
    "setFrozen",
    "setInboxMember",
    "setModerationInbox",
    "upsertInbox",
    "upsertStickerSet",
    "upsertUsers",
    "upsertWebhook",
];

fn suspension(user: &Client, details: Value) -> Value {
    with(&json!({"userId": user.id, "suspended": true}), details)
}

fn for_seconds(seconds: u64) -> Value {
    json!({"until": DateTime::from_timestamp((now() + seconds) as i64, 0).unwrap().to_rfc3339()})
}

async fn own_suspension(user: &Client) -> Value {
    user.viewer("user { suspension { until reason actor { name } } }").await["user"]["suspension"].take()
}

#[tokio::test]
async fn every_mutation_is_either_refused_or_left_to_a_suspended_user() {
    let service = Receiver::start(|_, _| Answer::status(201)).await;
    let server = Server::start_with(&[("DENGON_ALLOW_PRIVATE_PUSH", "true")]).await;
    // The manager is a moderator, an owner and a requester too.
    let Shop { customer, manager: user, agent, support, inquiry } = Shop::open(&server).await;
    let (backend, moderator, stranger) = (&server.backend, server.moderator().await, server.user("oscar").await);
    backend.set_staff(MODERATION, &user, "AGENT").await;
    backend
        .perform("upsertStickerSet", json!({"id": "set", "name": "Set", "enabledByDefault": true, "stickers": []}))
        .await;
    let new_group = |key: &str| json!({"key": key, "title": "Choir", "memberIds": [customer.id, agent.id]});
    let (group, left) =
        (user.open("createGroup", new_group("old")).await, user.open("createGroup", new_group("left")).await);
    let (direct, asked) = (user.open_direct(&customer).await, user.open_inquiry(TEAM).await);
    let (own, slip) = (user.send(&direct, "Hello").await, user.send(&direct, "A slip").await);
    let theirs = customer.send(&group, "Hello").await;
    let report = agent.report_message(&theirs).await;
    user.note(&inquiry, "Rang them").await;
    let note = user.log(&inquiry, "id").await[0]["id"].take();
    backend.configure(TEAM, json!({"asksForRating": true})).await;
    let answered = user.open_inquiry(TEAM).await;
    support.send(&answered, "We do").await;
    support.set_status(&answered, "SOLVED").await;
    let moderated = stranger.open_inquiry(MODERATION).await;
    let at = |id: &str, rest: Value| with(&json!({"conversationId": id}), rest);

    let refused = [
        ("send", draft(&direct, "Hello")),
        ("send", draft(&group, "Hello")),
        ("send", draft(&asked, "Hello")),
        ("send", draft(&inquiry, "Hello")),
        ("send", draft(&report, "Hello")),
        ("editMessage", json!({"messageId": own["id"], "body": "Buy now"})),
        ("react", json!({"messageId": theirs["id"], "emoji": "👍"})),
        ("pinMessage", at(&group, json!({"messageId": theirs["id"]}))),
        ("sendTyping", at(&group, json!({}))),
        ("openDirect", json!({"userId": stranger.id})),
        ("openInquiry", question(TEAM, "Hello")),
        ("setStatus", at(&asked, json!({"status": "WAITING"}))),
        ("createGroup", new_group("new")),
        ("updateGroup", at(&group, json!({"title": "Buy now"}))),
        ("setGroupMember", at(&group, json!({"userId": stranger.id, "role": "MEMBER"}))),
        ("removeGroupMember", at(&group, json!({"userId": agent.id}))),
        ("setStickerSetEnabled", at(&group, json!({"stickerSetId": "set", "enabled": false}))),
        ("setStickerSetEnabled", at(&inquiry, json!({"stickerSetId": "set", "enabled": false}))),
        ("deleteMessage", json!({"messageId": theirs["id"]})),
        ("setStatus", at(&inquiry, json!({"status": "SOLVED"}))),
        ("assign", at(&inquiry, json!({"assigneeId": agent.id}))),
        ("setEscalated", at(&inquiry, json!({"escalated": true}))),
        ("addNote", at(&inquiry, json!({"clientNoteId": "2", "body": "Hello"}))),
        ("deleteNote", json!({"entryId": note})),
        ("configureInbox", json!({"inboxId": SHOP, "autoAssign": true})),
        ("setLabel", at(&inquiry, json!({"name": "Refund", "applied": true}))),
        ("upsertSavedReply", json!({"inboxId": SHOP, "title": "Hi", "body": "Hi"})),
        ("deleteSavedReply", json!({"inboxId": SHOP, "title": "Hi"})),
        ("snooze", at(&report, json!({"until": in_hours(1)}))),
        ("rateInquiry", at(&answered, json!({"score": 1}))),
        ("transferInquiry", at(&moderated, json!({"inboxId": TEAM}))),
        ("broadcast", announcement("Sale")),
        ("setIntake", json!({"inboxId": SHOP, "intake": "CLOSED"})),
        ("setInboxBlock", json!({"inboxId": SHOP, "userId": stranger.id, "blocked": true})),
        ("removeReportedMessage", at(&report, json!({"messageId": theirs["id"]}))),
        ("setSuspension", suspension(&stranger, json!({}))),
    ];
    let allowed = [
        ("markRead", at(&group, json!({"sequence": 1}))),
        ("markRead", at(&inquiry, json!({"sequence": 1}))),
        ("markNotificationsRead", json!({})),
        ("deleteMessage", json!({"messageId": slip["id"]})),
        ("removeGroupMember", at(&left, json!({"userId": user.id}))),
        ("setBlocked", json!({"userId": support.id, "blocked": true})),
        ("reportAbuse", complaint(json!({"messageId": theirs["id"]}))),
        ("setStatus", at(&asked, json!({"status": "SOLVED"}))),
        ("setDirectMessagePolicy", json!({"policy": "KNOWN"})),
        ("setPreferences", json!({"away": true})),
        ("setNotificationLevel", at(&group, json!({"level": "NONE"}))),
        ("setBroadcastOptOut", json!({"inboxId": TEAM, "optedOut": true})),
        ("registerDevice", browser(&service.origin)),
        ("unregisterDevice", json!({"token": service.origin})),
        // These two find what exists.
        ("openDirect", json!({"userId": customer.id})),
        ("createGroup", new_group("old")),
    ];
    let schema = user.query("__schema", "mutationType { fields { name } }").await;
    let served: BTreeSet<String> =
        items(&schema["mutationType"]["fields"]).iter().map(|it| text(&it["name"])).collect();
    let known = refused.iter().chain(&allowed).map(|call| call.0).chain(BACKENDS).map(str::to_owned);
    assert_eq!(served, known.collect::<BTreeSet<_>>(), "each mutation needs a row here");

    moderator.set_suspended(&user, true).await;
    user.assert_each(&allowed, "OK").await;
    user.assert_each(&refused, SUSPENDED).await;
    for id in [&direct, &group, &asked, &inquiry] {
        let state = user.conversation(id, "sendRefusal sendableIdentities { name }").await;
        assert_eq!(state, json!({"sendRefusal": "SUSPENDED", "sendableIdentities": []}));
    }
    for (id, deletable) in [(&direct, true), (&group, false)] {
        let rights = user.history(id, "viewerCanEdit viewerCanDelete").await;
        assert_eq!(rights[0], json!({"viewerCanEdit": false, "viewerCanDelete": deletable}));
    }
    assert_eq!(user.ids(r#"inquiryInbox(inboxId: "shop")"#).await, json!([inquiry]));
    assert_eq!(user.log(&inquiry, "body").await, json!([{"body": "Rang them"}]));
    assert_eq!(user.evidence(&report, "body").await, json!([{"body": "Hello"}]));

    moderator.set_suspended(&user, false).await;
    user.assert_each(&refused, "OK").await;
}

#[tokio::test]
async fn the_user_moderators_and_the_backend_see_it_and_others_write_on_unaware() {
    let server = Server::start().await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    let (direct, group) =
        (alice.open_direct(&bruno).await, server.backend.create_group(&[&alice, &bruno, &moderator]).await);
    bruno.send(&direct, "Buy now").await;
    let mut watcher = server.watch(&alice, Transport::Sse, "").await;
    let mut streams =
        [bruno.changes(Transport::Sse, None, "").await, bruno.changes(Transport::WebSocket, Some(&direct), "").await];
    moderator.perform("setSuspension", suspension(&bruno, json!({"reason": "Spam"}))).await;
    for stream in &mut streams {
        stream.until(|event| event["reason"] == "RESYNC").await;
    }
    assert_eq!(watcher.drain().await, json!([]));

    server.backend.perform("upsertUsers", json!({"users": [{"id": moderator.id, "name": "Mirko M."}]})).await;
    let whole = json!({"until": null, "reason": "Spam", "actor": {"name": "Mirko M."}});
    let own = with(&whole, json!({"actor": null}));
    for (caller, expected) in [(&moderator, &whole), (&server.backend, &whole), (&bruno, &own), (&alice, &Value::Null)]
    {
        let selection = "members { nodes { user { id suspension { until reason actor { name } } } } }";
        let users = pluck(&caller.conversation(&group, selection).await["members"], "user");
        assert!(items(&users).contains(&json!({"id": "bruno", "suspension": expected})), "to {:?}: {users}", caller.id);
    }
    alice.send(&direct, "Are you there?").await;
    alice.create_group(&[&bruno]).await;
    streams[1].until(|event| event["reason"] == "MESSAGE_SENT").await;

    moderator.set_suspended(&bruno, false).await;
    streams[1].until(|event| event["reason"] == "RESYNC").await;
    assert_eq!(own_suspension(&bruno).await, Value::Null);
}

#[tokio::test]
async fn a_moderator_suspends_anyone_else_but_cannot_touch_what_the_backend_set() {
    let server = Server::start().await;
    let (Shop { customer, manager, support, .. }, backend) = (Shop::open(&server).await, &server.backend);
    backend.set_suspended(&customer, true).await;
    let moderator = server.moderator().await;
    let (past, lift) = (json!({"until": "2001-01-01T00:00:00Z"}), json!({"suspended": false}));
    let cases = [
        (&support, suspension(&manager, past.clone()), "FORBIDDEN/STAFF_ONLY"),
        (&customer, suspension(&customer, lift.clone()), "FORBIDDEN/STAFF_ONLY"),
        (&moderator, suspension(&moderator, json!({})), "BAD_USER_INPUT"),
        (&moderator, json!({"userId": "nobody", "suspended": true}), "NOT_FOUND"),
        (&moderator, suspension(&customer, lift.clone()), "FORBIDDEN/BACKEND_ONLY"),
        (&moderator, suspension(&customer, for_seconds(60)), "FORBIDDEN/BACKEND_ONLY"),
        (backend, suspension(&customer, lift.clone()), "OK"),
        (&moderator, suspension(&customer, json!({"reason": "Spam"})), "OK"),
        (backend, suspension(&customer, json!({})), "OK"),
        (&moderator, suspension(&customer, lift.clone()), "FORBIDDEN/BACKEND_ONLY"),
    ];
    for (caller, input, outcome) in cases {
        caller.assert_each(&[("setSuspension", input)], outcome).await;
    }
    let seen = backend.query(r#"user(id: "carla")"#, "suspension { reason actor { name } }").await;
    assert_eq!(seen["suspension"], json!({"reason": null, "actor": null}));

    backend.set_staff(MODERATION, &support, "AGENT").await;
    support.set_suspended(&moderator, true).await;
    let own_work = [("setSuspension", suspension(&moderator, lift)), ("setSuspension", suspension(&manager, past))];
    moderator.assert_each(&own_work, SUSPENDED).await;
}

#[tokio::test]
async fn until_is_any_future_instant_of_rfc_3339_with_an_offset() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let forms = [
        "2099-01-02T03:04:05.250Z",
        "2099-01-02 03:04:05.25Z",
        "2099-01-02t03:04:05.250000000z",
        "2099-01-02T12:04:05.250+09:00",
        "2099-01-01 21:34:05.250-05:30",
    ];
    for until in forms {
        let input = format!(r#"{{userId: "alice", suspended: true, until: {until:?}}}"#);
        let literal = format!("mutation {{ setSuspension(input: {input}) {{ __typename }} }}");
        assert_eq!(server.backend.execute(&literal, json!({})).await, "OK", "{until}");
        server.backend.perform("setSuspension", suspension(&alice, json!({"until": until}))).await;
        let written = text(&own_suspension(&alice).await["until"]);
        assert!(written.starts_with("2099-01-02T03:04:05.250"), "{until} became {written}");
        assert_eq!(DateTime::parse_from_rfc3339(&written).unwrap().offset().local_minus_utc(), 0);
    }
    let wrong = json!([
        "2099-01-02T03:04:05",
        "2099-01-02 03:04:05",
        "2099-01-02",
        "2099-02-30T03:04:05Z",
        "2001-01-02T03:04:05Z",
        "soon",
        "9999-12-31T23:59:60Z",
        "",
        4_070_000_000_u64
    ]);
    for until in items(&wrong) {
        let input = suspension(&alice, json!({"until": until}));
        server.backend.assert_each(&[("setSuspension", input)], "BAD_USER_INPUT").await;
    }
    server.backend.perform("setSuspension", suspension(&alice, json!({"until": "9999-12-31T23:59:59Z"}))).await;
    assert!(text(&own_suspension(&alice).await["until"]).starts_with("9999-12-31T23:59:59"));
}

#[tokio::test]
async fn it_ends_by_itself_at_the_latest_until_that_was_set() {
    let mut server = Server::start().await;
    let [alice, bruno, chloe] = server.users(["alice", "bruno", "chloe"]).await;
    let (moderator, group) = (server.moderator().await, alice.create_group(&[&bruno, &chloe]).await);
    for (user, then) in [(&alice, for_seconds(600)), (&bruno, for_seconds(1_800)), (&chloe, json!({}))] {
        server.backend.perform("setSuspension", suspension(user, for_seconds(600))).await;
        server.backend.perform("setSuspension", suspension(user, then)).await;
    }
    server.advance_clock(900).await;
    for (user, outcome) in [(&alice, "OK"), (&bruno, SUSPENDED), (&chloe, SUSPENDED)] {
        user.assert_each(&[("send", draft(&group, "Hello"))], outcome).await;
        assert_eq!(own_suspension(user).await.is_null(), outcome == "OK");
    }
    // What has run out is no longer the backend's.
    moderator.set_suspended(&alice, true).await;
}

#[tokio::test]
async fn its_end_gives_a_resync() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let mut stream = alice.changes(Transport::Sse, None, "viewer { user { suspension { until } } }").await;
    // Real seconds, since moving the clock is a restart, which gives a RESYNC of its own.
    server.backend.perform("setSuspension", suspension(&alice, for_seconds(3))).await;
    let events = stream.until(|event| event["viewer"]["user"]["suspension"].is_null()).await;
    assert!(items(&events).iter().all(|event| event["reason"] == "RESYNC"), "{events}");
    let jobs = "SELECT count(*) FROM dengon_job WHERE kind = 'SUSPENSION_END'";
    eventually("the job to go", async || (server.sandbox.count(jobs).await == 0).then_some(())).await;
}

#[tokio::test]
async fn the_way_to_the_current_moderation_inbox_stays_open_for_an_appeal() {
    let server = Server::start_with(&[("DENGON_USERS_MAY_OPEN", "direct")]).await;
    let ([alice, colleague], backend) = (server.users(["alice", "bruno"]).await, &server.backend);
    let moderator = server.moderator().await;
    moderator.perform("setIntake", json!({"inboxId": MODERATION, "intake": "CLOSED"})).await;
    assert_eq!(alice.try_mutate("openInquiry", question(MODERATION, "Hello")).await, "FORBIDDEN");
    moderator.set_suspended(&alice, true).await;
    let appeal = alice.open("openInquiry", question(MODERATION, "It was not me")).await;
    let answer = moderator.send(&appeal, "Who was it?").await;
    let appealing = || {
        [
            ("send", draft(&appeal, "My phone was stolen")),
            ("react", json!({"messageId": answer["id"], "emoji": "🙏"})),
            ("sendTyping", json!({"conversationId": appeal})),
            ("openInquiry", question(MODERATION, "Hello?")),
        ]
    };
    alice.assert_each(&appealing(), "OK").await;
    alice.attach(&appeal, "police.txt", b"Stolen").await;
    for status in ["SOLVED", "WAITING"] {
        alice.set_status(&appeal, status).await;
    }

    // A suspended moderator appeals in their own name alone.
    backend.set_staff(MODERATION, &colleague, "AGENT").await;
    moderator.set_suspended(&colleague, true).await;
    let own = colleague.open_inquiry(MODERATION).await;
    let state = colleague.conversation(&own, "sendRefusal sendableIdentities { subjectId }").await;
    assert_eq!(state, json!({"sendRefusal": null, "sendableIdentities": [{"subjectId": "bruno"}]}));
    colleague.send(&own, "Hear me out").await;
    let official = with(&draft(&own, "Granted"), json!({"actingAs": as_inbox(MODERATION)}));
    colleague.assert_each(&[("send", official), ("send", draft(&appeal, "Granted"))], SUSPENDED).await;

    backend.perform("setModerationInbox", json!({"inboxId": null})).await;
    alice.assert_each(&appealing()[..3], SUSPENDED).await;
}
