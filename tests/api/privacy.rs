//! Fields that only some callers may see.

use crate::notify::webhooks::{ALL, bodies, register, settled};
use crate::support::*;

const MESSAGE: &str = "id body viewerIsSender clientMessageId metadata sender { userId name role }
    actingAs { type subjectId name avatarUrl } mentions { type subjectId name avatarUrl }
    removedByModerator card { title text imageUrl buttons { label url } }";

const SUSPENSION: &str = "suspension { reason actor { userId name } }";

/// Every route from a conversation to a person.
fn conversation_fields() -> String {
    let receipt = "reader { type subjectId name avatarUrl } lastReadSequence";
    let inbox = "id name metadata viewerRole members { user { id name } } shops(first: 1) { nodes { id } }";
    let blocked = "blockedUsers(first: 5) { nodes { id name } }";
    format!(
        "id key title avatarUrl metadata lastMessage {{ {MESSAGE} }} readReceipts {{ {receipt} }}
        members(first: 5) {{ edges {{ cursor node {{ user {{ id name }} }} }} }} sendableIdentities {{ subjectId name }}
        managed subject frozen sendRefusal
        inquiry {{ requesterBlocked assignee {{ id }} requester {{ {SUSPENSION} }} inbox {{ {blocked} }} }}
        inquiry {{ abuseReport {{ user {{ id name }} evidence {{ actingAs {{ name }} sender {{ userId name }} }} }} }}
        inquiry {{ lastPersonalMessage {{ {MESSAGE} }} }}
        inquiry {{ requester {{ id name }} requesterReceipt {{ {receipt} }} inbox {{ {inbox} supervisor {{ {inbox} }} }} }}"
    )
}

/// How many members of staff it names.
fn names_in(value: &Value) -> usize {
    let flat = value.to_string().to_lowercase();
    ["marek", "akira", "sonja", "mirko"].into_iter().filter(|name| flat.contains(*name)).count()
}

#[tokio::test]
async fn a_requester_never_learns_who_the_staff_are() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let conversation = conversation_fields();
    let message = format!("message {{ {MESSAGE} }}");
    let event = format!("{message} conversation {{ {conversation} }} notification {{ {message} }}");
    let mut watchers = Vec::new();
    for transport in Transport::BOTH {
        watchers.push(server.watch(&customer, transport, &event).await);
    }

    // The client id and the mention both name a member of staff.
    let reply = mentioning(&inquiry, &[as_user(&manager), as_user(&customer), as_inbox(TEAM)]);
    agent.perform("send", with(&reply, json!({"clientMessageId": "typed-by-akira"}))).await;
    manager.mark_read(&inquiry, 2).await;
    support.send(&inquiry, "We are on it").await;
    manager.set_status(&inquiry, "SOLVED").await;
    let guess = mentioning(&inquiry, &[as_user(&agent), as_user(&support)]);
    let mut seen = vec![customer.mutate("send", guess, &format!("{message} conversation {{ {conversation} }}")).await];
    agent.send(&inquiry, "Goodbye").await;
    server.backend.remove_staff(SHOP, &agent).await;

    let changes = format!("messageChanges(conversationId: {inquiry:?}, afterRevision: 0)");
    let notifications = format!("nodes {{ id {message} conversation {{ {conversation} }} }}");
    seen.push(customer.conversation(&inquiry, &conversation).await);
    seen.push(customer.history(&inquiry, MESSAGE).await);
    seen.push(customer.query(&changes, &format!("messages {{ {MESSAGE} }}")).await);
    seen.push(customer.query("conversations", &format!("nodes {{ {conversation} }}")).await);
    seen.push(customer.query("notifications", &notifications).await);
    seen.push(customer.try_mutate("setStatus", json!({"conversationId": inquiry, "status": "RECOGNISED"})).await.body);
    for watcher in &mut watchers {
        let events = watcher.drain().await;
        let sent_here =
            |event: &&Value| event["reason"] == "MESSAGE_SENT" && event["conversationId"] == inquiry.as_str();
        assert_eq!(items(&events).iter().filter(sent_here).count(), 4);
        seen.push(events);
    }

    for answer in &seen {
        assert_eq!(names_in(answer), 0, "{answer}");
    }
    // The same selection does show them to a colleague, so it is not blind.
    assert_eq!(names_in(&manager.conversation(&inquiry, &conversation).await), 3);
}

#[tokio::test]
async fn a_reporter_learns_neither_who_wrote_an_official_reply_nor_who_moderates() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let (moderator, insult) = (server.moderator().await, agent.send(&inquiry, "Go away").await);
    let conversation = conversation_fields();
    let within = format!("conversation {{ {conversation} }}");
    let event = format!("message {{ {MESSAGE} }} {within} notification {{ message {{ {MESSAGE} }} }}");
    let mut watcher = server.watch(&customer, Transport::WebSocket, &event).await;

    let input = complaint(json!({"messageId": insult["id"]}));
    let mut seen = vec![customer.mutate("reportAbuse", input.clone(), &within).await];
    let report = text(&seen[0]["conversation"]["id"]);
    moderator.assign(&report, &moderator).await;
    moderator.remove_reported(&report, &insult).await;
    moderator.set_suspended(&agent, true).await;
    manager.set_inbox_block(SHOP, &agent, true).await;
    moderator.send(&report, "We have dealt with it").await;
    let events = watcher.drain().await;
    assert!(items(&events).iter().any(|event| event["message"]["removedByModerator"] == true), "{events}");
    seen.push(events);

    moderator.set_suspended(&customer, true).await;
    seen.push(customer.mutate("reportAbuse", input.clone(), &within).await);
    seen.push(customer.try_mutate("reportAbuse", with(&input, json!({"comment": "Other"}))).await.body);
    seen.push(customer.viewer(&format!("user {{ {SUSPENSION} }}")).await);
    seen.push(customer.query("moderationInbox", "members { user { id } }").await);
    seen.push(customer.query("notifications", &format!("nodes {{ message {{ {MESSAGE} }} {within} }}")).await);
    for id in [&inquiry, &report] {
        seen.push(customer.conversation(id, &conversation).await);
        seen.push(customer.history(id, MESSAGE).await);
    }
    for answer in &seen {
        assert_eq!(names_in(answer), 0, "{answer}");
    }
    assert_eq!(names_in(&moderator.conversation(&report, &conversation).await), 2, "the selection is not blind");
}

#[tokio::test]
async fn a_reported_person_learns_nothing() {
    let server = Server::start().await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    let direct = alice.open_direct(&bruno).await;
    let message = bruno.send(&direct, "Send me a gift card").await;
    let mut watcher = server.watch(&bruno, Transport::Sse, "").await;
    let everything = format!(
        "{{ viewer {{ unreadNotificationCount user {{ {SUSPENSION} }} }} notifications {{ nodes {{ id }} }}
        conversations {{ nodes {{ revision {} }} }} }}",
        conversation_fields()
    );
    let before = bruno.execute(&everything, json!({})).await;
    assert_eq!(before, "OK");

    for report in [alice.report_message(&message).await, alice.report_user(&bruno).await] {
        moderator.perform("send", mentioning(&report, &[as_user(&bruno)])).await;
        moderator.set_status(&report, "SOLVED").await;
        assert_eq!(bruno.try_query(&format!("conversation(id: {report:?})")).await, "NOT_FOUND");
    }
    assert_eq!(bruno.execute(&everything, json!({})).await.body, before.body);
    assert_eq!(watcher.drain().await, json!([]));
}

#[tokio::test]
async fn a_report_opens_its_direct_conversation_to_neither_moderators_nor_the_backend() {
    let server = Server::start().await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    let direct = alice.open_direct(&bruno).await;
    let file = bruno.attach(&direct, "card.txt", b"Words").await;
    let (shown, reported) = (alice.history(&direct, "id").await[0].take(), bruno.send(&direct, "Pay me").await);
    let later = alice.send(&direct, "Between us").await;
    let report = alice.report_message(&reported).await;
    let mut watcher = server.watch(&moderator, Transport::Sse, "").await;
    moderator.remove_reported(&report, &reported).await;
    assert_eq!(pluck(&watcher.drain().await, "conversationId"), json!([report]));

    let reads = [
        format!("conversation(id: {direct:?})"),
        format!("messages(conversationId: {direct:?})"),
        format!("messageChanges(conversationId: {direct:?}, afterRevision: 0)"),
        format!(r#"searchMessages(query: "us", conversationId: {direct:?})"#),
    ];
    let writes = [
        ("send", draft(&direct, "Hello")),
        ("deleteMessage", json!({"messageId": shown["id"]})),
        ("removeReportedMessage", json!({"conversationId": report, "messageId": later["id"]})),
        ("removeReportedMessage", json!({"conversationId": direct, "messageId": shown["id"]})),
    ];
    for caller in [&moderator, &server.backend] {
        for field in &reads {
            assert_eq!(caller.try_query(field).await, "NOT_FOUND", "{field}");
        }
        caller.assert_each(&writes, "NOT_FOUND").await;
        assert_eq!(Reply::to(caller.file(&file["url"])).await, "NOT_FOUND");
    }
}

#[tokio::test]
async fn webhooks_tell_of_a_report_only_to_its_staff_and_the_backend_and_never_of_the_evidence() {
    let server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    let (moderator, direct) = (server.moderator().await, customer.open_direct(&agent).await);
    let message = agent.send(&direct, "Confidential").await;
    let mut hooks = Vec::new();
    for (bot, inbox) in [(None, MODERATION), (Some("triage"), MODERATION), (Some("clerk"), SHOP)] {
        if let Some(bot) = bot {
            server.backend.set_staff(inbox, &server.bot(bot).await, "AGENT").await;
        }
        let receiver = Receiver::start(|_, _| Answer::status(204)).await;
        register(&server, &receiver, &ALL, bot).await;
        hooks.push(receiver);
    }
    let report = customer.report_message(&message).await;
    moderator.remove_reported(&report, &message).await;
    moderator.set_status(&report, "SOLVED").await;
    support.team_note(&inquiry, "Confidential").await;
    for receiver in &hooks {
        settled(&server, receiver).await;
    }

    for receiver in &hooks[..2] {
        let heard = bodies(receiver);
        let telling: Vec<Value> = items(&heard)
            .iter()
            .filter(|body| !body["data"]["inquiry"]["abuseReport"].is_null())
            .map(|body| json!([body["type"], body["data"]["inquiry"]["abuseReport"]]))
            .collect();
        assert_eq!(telling, [json!(["inquiry.opened", {"category": "SCAM", "userId": "akira"}])]);
        assert!(items(&heard).iter().all(|body| body["data"]["conversation"]["id"] == report.as_str()), "{heard}");
        assert!(!heard.to_string().contains("Confidential"), "{heard}");
    }
    assert_eq!(bodies(&hooks[2]), json!([]), "the shop's bot");
}

#[tokio::test]
async fn the_inside_of_an_inbox_is_for_those_who_work_on_it() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, .. } = Shop::open(&server).await;
    let shop = json!({"id": SHOP, "kind": "SHOP", "name": "Corner Shop", "metadata": {"plan": "gold"}});
    server.backend.perform("upsertInbox", shop).await;
    let selection = "viewerRole metadata members { role } counts { waiting } blockedUsers { nodes { id } }";

    let insiders = [(&manager, Some("MANAGER")), (&agent, Some("AGENT")), (&support, None), (&server.backend, None)];
    for (caller, role) in insiders {
        let inbox = caller.inbox(SHOP, selection).await;
        assert_eq!(inbox["viewerRole"], json!(role));
        assert_eq!(inbox["metadata"], json!({"plan": "gold"}));
        assert_eq!(sorted(pluck(&inbox["members"], "role")), json!(["AGENT", "MANAGER"]));
        assert_eq!(inbox["counts"]["waiting"], 1);
        assert_eq!(inbox["blockedUsers"], json!({"nodes": []}));
    }
    let hidden = json!({"viewerRole": null, "metadata": null, "members": null, "counts": null, "blockedUsers": null});
    assert_eq!(customer.inbox(SHOP, selection).await, hidden);
    assert_eq!(manager.inbox(SHOP, &format!("supervisor {{ {selection} }}")).await["supervisor"], hidden);
}

#[tokio::test]
async fn a_users_metadata_and_activity_are_for_them_and_the_backend() {
    let server = Server::start().await;
    let Shop { customer, manager, inquiry, .. } = Shop::open(&server).await;
    server.backend.perform("upsertUsers", json!({"users": [{"id": "carla", "metadata": {"tier": 2}}]})).await;
    let open = json!({"name": "Carla", "active": true, "metadata": {"tier": 2}});
    let closed = json!({"name": "Carla", "active": null, "metadata": null});
    for (caller, expected) in [(&customer, &open), (&server.backend, &open), (&manager, &closed)] {
        let seen = caller.conversation(&inquiry, "inquiry { requester { name active metadata } }").await;
        assert_eq!(seen["inquiry"]["requester"], *expected);
    }
}

#[tokio::test]
async fn a_client_id_is_shown_only_to_its_sender() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    alice.perform("send", with(&draft(&id, "Hello"), json!({"clientMessageId": "phone-1"}))).await;
    let selection = "clientMessageId viewerIsSender";
    assert_eq!(alice.history(&id, selection).await, json!([{"clientMessageId": "phone-1", "viewerIsSender": true}]));
    assert_eq!(bruno.history(&id, selection).await, json!([{"clientMessageId": null, "viewerIsSender": false}]));
}

#[tokio::test]
async fn a_requester_learns_nothing_of_labels_snoozes_due_times_or_who_is_away() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    manager.configure(SHOP, json!({"replyWithinSeconds": HOUR})).await;
    customer.send(&inquiry, "Hello?").await;
    let everything = format!(
        "revision lastActivityAt {} inquiry {{ labels {{ name }} snoozedUntil replyDueAt statusChangedAt
            inbox {{ labels savedReplies {{ body }} settings {{ autoAssign }} members {{ away }} counts {{ snoozed }} }} }}",
        conversation_fields()
    );
    let before = customer.conversation(&inquiry, &everything).await;
    assert_eq!([&before["inquiry"]["labels"], &before["inquiry"]["replyDueAt"]], [&Value::Null; 2]);

    let mut watcher = server.watch(&customer, Transport::Sse, "").await;
    agent.label(&inquiry, "Difficult").await;
    agent.snooze(&inquiry, 9).await;
    agent.perform("setPreferences", json!({"away": true})).await;
    agent.perform("upsertSavedReply", json!({"inboxId": SHOP, "title": "No", "body": "No"})).await;
    assert_eq!(customer.conversation(&inquiry, &everything).await, before);
    // Moving the clock would end the stream.
    server
        .sandbox
        .alter("UPDATE inquiry SET snoozed_until = 1, reply_due_at = 1; UPDATE dengon_job SET run_at = 1")
        .await;
    eventually("the timers", async || (agent.told_of("OVERDUE").await == json!([inquiry])).then_some(())).await;
    assert_eq!(agent.told_of("SNOOZE_ENDED").await, json!([inquiry]));
    assert_eq!(watcher.drain().await, json!([]));
    assert_eq!(customer.conversation(&inquiry, &everything).await, before);
    assert_eq!(customer.viewer("unreadNotificationCount").await["unreadNotificationCount"], 0);
}
