//! Asking the host before a message is stored, against a mock on loopback.

use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::Semaphore;

use crate::inbox::broadcasts::{announcement, finished};
use crate::support::*;

const SECRET: &str = "whsec_dGhlIHRlc3RzIHNpZ24gdGhlaXIgY2hlY2tzIHNvLi4u";
/// So that a check which was not answered cannot pass for one that allowed.
const STRICT: [(&str, &str); 2] = [("DENGON_SEND_CHECK_TIMEOUT", "5s"), ("DENGON_SEND_CHECK_ON_FAILURE", "refuse")];

fn allow() -> Answer {
    Answer::json(200, json!({"allow": true}))
}

/// A server whose check gives the `answer` to each message's body.
async fn checked(
    settings: &[(&str, &str)],
    answer: impl Fn(&str) -> Answer + Send + Sync + 'static,
) -> (Server, Receiver) {
    let check = Receiver::start(move |_, request| answer(&text(&request.json()["data"]["message"]["body"]))).await;
    let url = format!("{}/check", check.origin);
    let mut all = vec![("DENGON_SEND_CHECK_URL", url.as_str()), ("DENGON_SEND_CHECK_SECRET", SECRET)];
    all.extend_from_slice(settings);
    (Server::start_with(&all).await, check)
}

/// A server whose check keeps back its answer to the body `Held` until the test adds a permit.
async fn holding() -> (Server, Receiver, Arc<Semaphore>) {
    let gate = Arc::new(Semaphore::new(0));
    let held = gate.clone();
    let answer =
        move |body: &str| if body == "Held" { Answer::held(held.clone(), json!({"allow": true})) } else { allow() };
    let (server, check) = checked(&STRICT, answer).await;
    (server, check, gate)
}

async fn failures(server: &Server) -> usize {
    let metrics = server.backend.http(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    metrics.lines().find_map(|line| line.strip_prefix("dengon_send_check_failures_total ")).unwrap().parse().unwrap()
}

#[tokio::test]
async fn it_gets_one_signed_description_of_each_send_edit_inquiry_and_broadcast() {
    let (server, check) = checked(&STRICT, |_| allow()).await;
    let Shop { customer, manager, inquiry, .. } = Shop::open(&server).await;
    let listing = json!({"userIds": ["carla", "marek"], "key": "bicycle", "metadata": {"price": 90}});
    let (chat, direct) = (server.backend.open("arrangeChat", listing).await, customer.open_direct(&manager).await);
    let upload = customer.upload("offer.txt", b"Eighty").await;
    let offer = saying(&chat, json!({"body": "My offer", "metadata": {"bid": 80}, "uploadIds": [upload]}));
    customer.perform("send", offer).await;
    let sent = customer.send(&direct, "At noon").await;
    customer.perform("editMessage", json!({"messageId": sent["id"], "body": "At one"})).await;
    manager.send(&inquiry, "We do").await;
    let order =
        server.backend.open("ensureInquiry", json!({"inboxId": SHOP, "requesterId": "marek", "key": "7"})).await;
    manager.perform("openInquiry", with(&question(SHOP, "My order"), json!({"key": "7"}))).await;
    manager.perform("broadcast", announcement("Sale")).await;
    assert_eq!(finished(&manager).await["deliveredCount"], 2);

    let plain = |id: &str, kind: &str| json!({"id": id, "kind": kind, "key": null, "metadata": null, "managed": false});
    let bare = json!({"metadata": null, "attachments": [], "edit": false});
    let by = |sender: &str, body: &str| with(&bare, json!({"senderId": sender, "body": body}));
    let edit = with(&by("carla", "At one"), json!({"edit": true}));
    let file = json!({"name": "offer.txt", "contentType": "text/plain", "size": 6});
    let listing =
        with(&plain(&chat, "ARRANGED"), json!({"key": "bicycle", "metadata": {"price": 90}, "managed": true}));
    let offer = with(&by("carla", "My offer"), json!({"metadata": {"bid": 80}, "attachments": [file]}));
    let order = with(&plain(&order, "INQUIRY"), json!({"key": "7", "managed": true}));
    let expected = [
        json!({"conversation": null, "inboxId": SHOP, "message": by("carla", "Do you ship abroad?")}),
        json!({"conversation": listing, "message": offer}),
        json!({"conversation": plain(&direct, "DIRECT"), "message": by("carla", "At noon")}),
        json!({"conversation": plain(&direct, "DIRECT"), "message": edit}),
        json!({"conversation": plain(&inquiry, "INQUIRY"), "inboxId": SHOP, "message": by("marek", "We do")}),
        json!({"conversation": order, "inboxId": SHOP, "message": by("marek", "My order")}),
        json!({"conversation": null, "inboxId": SHOP, "message": by("marek", "Sale")}),
    ];
    let requests = check.requests();
    assert_eq!(requests.len(), expected.len());
    for (request, data) in requests.iter().zip(expected) {
        let timestamp = text(&request.json()["timestamp"]);
        assert_eq!(request.json(), json!({"type": "message.checking", "timestamp": timestamp, "data": data}));
        assert!(chrono::DateTime::parse_from_rfc3339(&timestamp).is_ok(), "{timestamp}");
        assert!(request.method == Method::POST && request.path == "/check" && request.is_signed_with(SECRET));
    }
}

#[tokio::test]
async fn it_is_not_asked_about_the_exempt_the_refused_or_a_retry() {
    let (server, check) = checked(&STRICT, |_| allow()).await;
    let (Shop { customer, manager, agent, inquiry, .. }, backend) = (Shop::open(&server).await, &server.backend);
    let (moderator, robo) = (server.moderator().await, server.bot("robo").await);
    let (group, frozen) = (customer.create_group(&[&robo, &agent]).await, backend.create_group(&[&customer]).await);
    let stored = [
        ("send", draft(&inquiry, "Hello")),
        ("openInquiry", question(TEAM, "Hello")),
        ("broadcast", announcement("Sale")),
    ];
    manager.assert_each(&stored, "OK").await;
    let theirs = customer.send(&group, "Hello").await;
    backend.set_frozen(&frozen, true).await;
    backend.set_inbox_block(SHOP, &customer, true).await;
    backend.forbid("cash").await;
    let asked = check.requests().len();

    manager.assert_each(&stored, "OK").await;
    let report = customer.report_user(&agent).await;
    let calls = [
        (backend, "send", draft(&inquiry, "Hello"), "OK"),
        (backend, "broadcast", announcement("News"), "OK"),
        (&robo, "send", draft(&group, "Hello"), "OK"),
        (&customer, "send", draft(&report, "Hello"), "OK"),
        (&customer, "openInquiry", question(MODERATION, "Hello"), "OK"),
        (&moderator, "send", draft(&report, "Hello"), "OK"),
        (&agent, "addNote", json!({"conversationId": inquiry, "clientNoteId": "1", "body": "Hello"}), "OK"),
        (&customer, "updateGroup", json!({"conversationId": group, "title": "Band"}), "OK"),
        (&customer, "send", draft(&group, "Cash"), "FORBIDDEN/CONTENT_REFUSED"),
        (&customer, "send", draft(&group, " "), "BAD_USER_INPUT/EMPTY_MESSAGE"),
        (&customer, "send", draft(&frozen, "Hello"), "FORBIDDEN/FROZEN"),
        (&customer, "openInquiry", question(SHOP, "Hello"), "FORBIDDEN/RECIPIENT_UNAVAILABLE"),
        (&manager, "send", draft(&group, "Hello"), "NOT_FOUND"),
        (&manager, "send", with(&stored[0].1, json!({"content": {"body": "Other"}})), "CONFLICT/CLIENT_ID_REUSED"),
        (&agent, "editMessage", json!({"messageId": theirs["id"], "body": "Mine"}), "FORBIDDEN"),
        (&agent, "broadcast", announcement("Mine"), "FORBIDDEN/STAFF_ONLY"),
    ];
    for (caller, name, input, outcome) in calls {
        caller.assert_each(&[(name, input.clone())], outcome).await;
        assert_eq!(check.requests().len(), asked, "{name} {input}");
    }
}

#[tokio::test]
async fn it_refuses_or_replaces_a_body_and_the_original_is_kept_nowhere() {
    let answer = |body: &str| {
        let verdict = match body {
            "Refuse swordfish" => json!({"allow": false, "notice": "Pay on the site"}),
            "Hide swordfish" | "Mask swordfish" => json!({"allow": true, "body": " [hidden]\n"}),
            "Empty swordfish" => json!({"allow": true, "body": " "}),
            "Long swordfish" => json!({"allow": true, "body": "x".repeat(10_001)}),
            _ => json!({"allow": true, "body": null, "score": 0.1}),
        };
        Answer::json(200, verdict)
    };
    let (server, check) = checked(&STRICT, answer).await;
    let Shop { customer, manager, inquiry, .. } = Shop::open(&server).await;
    let direct = manager.open_direct(&customer).await;
    let own = manager.send(&direct, "Hello").await;
    assert_eq!(own["body"], "Hello");
    let writes = |body: &str| {
        [
            ("editMessage", json!({"messageId": own["id"], "body": body})),
            ("send", with(&draft(&direct, body), json!({"clientMessageId": "1"}))),
            ("openInquiry", with(&question(TEAM, body), json!({"clientMessageId": "1"}))),
            ("broadcast", with(&announcement(body), json!({"clientBroadcastId": "1"}))),
        ]
    };
    for (name, input) in writes("Refuse swordfish") {
        let reply = manager.try_mutate(name, input).await;
        assert!(reply == "FORBIDDEN/CONTENT_REFUSED" && reply.extension("notice") == "Pay on the site", "{reply:?}");
    }
    manager.assert_each(&writes("Empty swordfish"), "BAD_USER_INPUT/EMPTY_MESSAGE").await;
    manager.assert_each(&writes("Long swordfish"), "BAD_USER_INPUT/TOO_LONG").await;
    manager.assert_each(&writes("Hide swordfish"), "OK").await;
    finished(&manager).await;

    let asked = check.requests().len();
    manager.assert_each(&writes("Hide swordfish")[1..], "OK").await;
    for other in ["Mask swordfish", "[hidden]"] {
        manager.assert_each(&writes(other)[1..], "CONFLICT/CLIENT_ID_REUSED").await;
    }
    assert_eq!((check.requests().len(), failures(&server).await), (asked, 0));
    assert_eq!(customer.bodies(&direct).await, json!(["[hidden]", "[hidden]"]));
    assert_eq!(customer.bodies(&inquiry).await, json!(["Do you ship abroad?", "[hidden]"]));
    manager.finds("hidden", "", &["[hidden]"; 3]).await;
    assert!(!server.sandbox.dump().await.contains("swordfish") && !server.process.stderr().contains("swordfish"));
}

#[tokio::test]
async fn a_failure_is_one_counted_attempt_that_allows_unless_the_server_is_set_to_refuse() {
    // A body that is JSON is its own answer.
    let answer = |body: &str| match body {
        "Broken" => Answer::json(500, json!({"allow": true})),
        "Created" => Answer::json(201, json!({"allow": true})),
        "Moved" => Answer::status(307).with_header("location", "/elsewhere"),
        "Empty" => Answer::status(200),
        "Slow" => Answer::hang(),
        "Endless" => Answer::endless(),
        verdict => Answer::json(200, serde_json::from_str(verdict).unwrap()),
    };
    let failing = [
        "Broken",
        "Created",
        "Moved",
        "Empty",
        "Slow",
        "Endless",
        "{}",
        "true",
        r#"{"allow": "yes"}"#,
        r#"{"allow": false}"#,
        r#"{"allow": true, "body": 7}"#,
    ];
    let (mut server, check) = checked(&[], answer).await;
    let alice = server.user("alice").await;
    let id = server.backend.create_group(&[&alice]).await;
    let send_all = async |inputs: &[Value], outcome: &str| {
        for reply in join_all(inputs.iter().map(|input| alice.try_mutate("send", input.clone()))).await {
            assert_eq!(reply, outcome);
        }
    };
    assert_eq!(failures(&server).await, 0);
    let stored = failing.map(|body| draft(&id, body));
    send_all(&stored, "OK").await;
    assert_eq!([check.requests().len(), failures(&server).await], [failing.len(); 2]);

    server.sandbox.set("DENGON_SEND_CHECK_ON_FAILURE", "refuse");
    server.sandbox.set("DENGON_SEND_CHECK_TIMEOUT", "300ms");
    server.restart().await;
    send_all(&failing.map(|body| draft(&id, body)), "UNAVAILABLE").await;
    send_all(&stored, "OK").await;
    assert_eq!(failures(&server).await, failing.len());
    assert_eq!(sorted(alice.bodies(&id).await), sorted(json!(failing)));
}

#[tokio::test]
async fn a_wrong_setting_stops_the_start_and_is_named() {
    let check = Receiver::start(|_, _| allow()).await;
    let wrong = [
        ("URL", Some("not a url")),
        ("SECRET", None),
        ("SECRET", Some("without the prefix")),
        ("SECRET", Some("whsec_not base64!")),
        ("TIMEOUT", Some("5001ms")),
        ("TIMEOUT", Some("soon")),
        ("ON_FAILURE", Some("maybe")),
    ];
    for (name, value) in wrong {
        let mut sandbox = Sandbox::create().await;
        sandbox.set("DENGON_SEND_CHECK_URL", &check.origin);
        sandbox.set("DENGON_SEND_CHECK_SECRET", SECRET);
        let variable = format!("DENGON_SEND_CHECK_{name}");
        match value {
            Some(value) => sandbox.set(&variable, value),
            None => sandbox.unset(&variable),
        }
        let mut process = sandbox.spawn(&["serve"]);
        assert!(!process.exit().await.success(), "{name}");
        // It may be named as the variable or as the flag.
        let message = process.stderr().to_uppercase().replace('-', "_");
        assert!(message.contains(&format!("SEND_CHECK_{name}")) && !message.contains("PANICKED"), "{name}: {message}");
    }
}

#[tokio::test]
async fn the_right_to_write_is_judged_again_after_the_answer() {
    let (server, check, gate) = holding().await;
    let (Shop { customer, manager, agent, inquiry, .. }, backend) = (Shop::open(&server).await, &server.backend);
    let (moderator, group) = (server.moderator().await, manager.create_group(&[&customer]).await);
    let (chat, direct) = (backend.arrange([&customer, &agent], "bicycle").await, customer.open_direct(&agent).await);
    let own = customer.send(&direct, "Pay me").await;
    let report = agent.report_message(&own).await;
    let block = |inbox: &str| json!({"inboxId": inbox, "userId": customer.id, "blocked": true});
    let cases = [
        (
            (&customer, "editMessage", json!({"messageId": own["id"], "body": "Held"})),
            (&moderator, "removeReportedMessage", json!({"conversationId": report, "messageId": own["id"]})),
            "NOT_FOUND",
        ),
        (
            (&customer, "send", draft(&group, "Held")),
            (&manager, "removeGroupMember", json!({"conversationId": group, "userId": customer.id})),
            "NOT_FOUND",
        ),
        (
            (&customer, "send", draft(&chat, "Held")),
            (backend, "setFrozen", json!({"conversationId": chat, "frozen": true})),
            "FORBIDDEN/FROZEN",
        ),
        (
            (&agent, "send", draft(&inquiry, "Held")),
            (&manager, "setInboxBlock", block(SHOP)),
            "FORBIDDEN/RECIPIENT_UNAVAILABLE",
        ),
        (
            (&customer, "openInquiry", question(TEAM, "Held")),
            (backend, "setInboxBlock", block(TEAM)),
            "FORBIDDEN/RECIPIENT_UNAVAILABLE",
        ),
        (
            (&customer, "send", draft(&direct, "Held")),
            (&moderator, "setSuspension", json!({"userId": customer.id, "suspended": true})),
            "FORBIDDEN/SUSPENDED",
        ),
        (
            (&manager, "broadcast", announcement("Held")),
            (backend, "removeInboxMember", json!({"inboxId": SHOP, "userId": manager.id})),
            "FORBIDDEN/STAFF_ONLY",
        ),
    ];
    for ((writer, write, input), (other, change, change_input), outcome) in cases {
        let asked = check.requests().len();
        let meanwhile = async {
            check.wait_for(asked + 1).await;
            other.perform(change, change_input).await;
            gate.add_permits(1);
        };
        let (reply, ()) = tokio::join!(writer.try_mutate(write, input), meanwhile);
        assert_eq!(reply, outcome, "{write} against {change}");
    }
    assert!(!server.sandbox.dump().await.contains("Held"));
}

#[tokio::test]
async fn a_held_check_delays_only_its_own_message_which_is_stored_once() {
    // More than one user's share of running mutations.
    const HELD: usize = 260;
    let (server, check, gate) = holding().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = server.backend.arrange([&alice, &bruno], "bicycle").await;
    // Each is sent twice, as by a client that has lost patience.
    let inputs: Vec<Value> = (0..HELD / 2).flat_map(|_| vec![draft(&id, "Held"); 2]).collect();
    let held = join_all(inputs.into_iter().map(|input| alice.mutate("send", input, "replayed")));
    let meanwhile = async {
        check.wait_for(HELD).await;
        for caller in [&alice, &bruno, &server.backend] {
            caller.send(&id, "Quick").await;
        }
        assert_eq!(bruno.bodies(&id).await, json!(["Quick", "Quick", "Quick"]));
        gate.add_permits(HELD);
    };
    let (answers, ()) = tokio::join!(held, meanwhile);
    assert_eq!(answers.iter().filter(|answer| answer["replayed"] == true).count(), HELD / 2);
    assert_eq!(bruno.conversation(&id, "lastSequence").await["lastSequence"], 3 + HELD / 2);
}

/// Each alias costs 100 points.
fn many_bodies(count: usize) -> String {
    (0..count).map(|n| format!("b{n}: body ")).collect()
}

fn held_send(id: &str, selection: &str) -> String {
    format!(
        r#"send(input: {{conversationId: "{id}", clientMessageId: "1", content: {{body: "Held"}}}}) {{ {selection} }}"#
    )
}

#[tokio::test]
async fn messages_that_wait_for_it_leave_the_nodes_room_to_others() {
    let (server, check, gate) = holding().await;
    let users = server.users(["a", "b", "c", "d", "e", "f"]).await;
    let id = server.backend.create_group(&users.each_ref()).await;
    // Together they cost more than the node runs at once.
    let costly = format!("mutation {{ {} }}", held_send(&id, &format!("message {{ {} }}", many_bodies(2_000))));
    let held = join_all(users.iter().map(|user| user.execute(&costly, json!({}))));
    let meanwhile = async {
        check.wait_for(users.len()).await;
        assert_eq!(server.backend.send(&id, "Quick").await["sequence"], 1);
        gate.add_permits(users.len());
    };
    for reply in tokio::join!(held, meanwhile).0 {
        assert_eq!(reply, "OK");
    }
}

#[tokio::test]
async fn a_request_that_has_a_large_answer_already_does_not_wait_for_it() {
    let (server, check, _gate) = holding().await;
    let alice = server.user("alice").await;
    let id = server.backend.create_group(&[&alice]).await;
    server.backend.send(&id, &"x".repeat(10_000)).await;
    let selection = format!("conversation {{ lastMessage {{ {} }} }}", many_bodies(100));
    let large = format!(r#"markRead(input: {{conversationId: "{id}", sequence: 1}}) {{ {selection} }}"#);
    let reply = alice.execute(&format!("mutation {{ {large} {} }}", held_send(&id, "replayed")), json!({})).await;
    assert_eq!(reply, "BAD_USER_INPUT/TOO_MANY");
    assert!(check.requests().is_empty());
}
