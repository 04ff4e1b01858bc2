//! Erasing a user.

use futures_util::future::join_all;

use crate::support::*;

pub async fn erased(server: &Server, user: &Client) {
    eventually("the erasure to finish", async || {
        server.backend.query(&format!("user(id: {:?})", user.id), "erasedAt").await["erasedAt"].as_str().map(drop)
    })
    .await;
}

pub async fn erase(server: &Server, user: &Client) {
    server.backend.perform("eraseUser", json!({"userId": user.id})).await;
    erased(server, user).await;
}

/// How many messages the search index has under "iv". A search cannot tell, since it checks each hit against its text.
pub async fn indexed_as_private(server: &Server) -> i64 {
    let token = crc32fast::hash(b"iv") >> 1;
    let under = if server.sandbox.is_postgres() {
        format!("{token} = ANY (tokens)")
    } else {
        format!("search MATCH '{token}'")
    };
    server.sandbox.count(&format!("SELECT count(*) FROM search WHERE {under}")).await
}

/// Everything that is the user's own holds the word `Private`, and nothing else does.
#[tokio::test]
async fn a_requester_is_gone_from_every_table_and_the_store_across_a_kill() {
    const CHATTER: usize = 1_500;
    let mut server = Server::start_with(&[("DENGON_ALLOW_PRIVATE_PUSH", "true")]).await;
    let Shop { customer, manager, agent, .. } = Shop::open(&server).await;
    let profile = json!({"id": customer.id, "name": "Private Name", "avatarUrl": "https://example.com/Private", "metadata": {"a": "Private"}});
    server.backend.perform("upsertUsers", json!({"users": [profile]})).await;
    let topic = json!({"subject": "Private subject", "metadata": {"a": "Private"}, "clientMessageId": "Private id"});
    let inquiry = customer.open("openInquiry", with(&question(SHOP, "Private question"), topic)).await;
    let asked = customer
        .mutate(
            "send",
            saying(&inquiry, json!({"body": "Private words", "metadata": {"a": "Private"}})),
            "message { id }",
        )
        .await;
    let answer = json!({"body": "Our answer", "replyToId": asked["message"]["id"], "mentions": [as_user(&customer)]});
    let answer = agent.mutate("send", saying(&inquiry, answer), "message { id }").await;
    customer.react(&answer["message"], "👍").await;
    customer.delete(&customer.send(&inquiry, "Private slip").await).await;
    customer.set_status(&inquiry, "SOLVED").await;
    customer.attach(&inquiry, "Private.png", &picture(20, 20, ImageFormat::Png)).await;
    customer.upload("Private unsent.txt", b"Private bytes").await;
    agent.attach(&inquiry, "invoice.txt", b"The shop's own").await;
    let group = manager.create_group(&[&customer]).await;
    customer.send(&group, "Private farewell").await;
    customer.remove_member(&group, &customer).await;
    let direct = customer.open_direct(&agent).await;
    for _ in 0..CHATTER / 50 {
        join_all((0..50).map(|_| customer.send(&direct, "Private chatter"))).await;
    }
    customer.perform("registerDevice", browser(&format!("{}/Private", server.backend.origin()))).await;
    let in_group = format!("conversationId: {group:?}");
    let searches = [
        (&agent, "private words", r#"inboxId: "shop""#, "Private words"),
        (&manager, "private farewell", "", "Private farewell"),
        (&manager, "private", &in_group, "Private farewell"),
    ];
    for (searcher, query, scope, hit) in searches {
        searcher.finds(query, scope, &[hit]).await;
    }
    eventually("the chatter to be indexed", async || {
        (indexed_as_private(&server).await > CHATTER as i64).then_some(())
    })
    .await;

    let mut stream = agent.changes(Transport::WebSocket, Some(&direct), "").await;
    server.backend.perform("eraseUser", json!({"userId": customer.id})).await;
    stream.event().await;
    server.process.kill();
    let left = server.sandbox.dump().await.matches("Private chatter").count();
    assert!(0 < left && left < CHATTER, "the kill must fall in the middle, but {left} were left");
    server.restart().await;
    assert_eq!(customer.try_query("viewer").await, "UNAUTHENTICATED");
    erased(&server, &customer).await;

    let dump = server.sandbox.dump().await;
    assert_eq!(dump.to_lowercase().matches("private").count(), 0);
    assert!(dump.contains("Our answer") && !dump.contains('👍'));
    assert_eq!(server.sandbox.stored_files().await, 1, "the shop's invoice alone");
    assert_eq!(indexed_as_private(&server).await, 0);
    for (searcher, query, scope, _) in searches {
        assert!(searcher.search(query, scope).await.is_empty(), "{query} in {scope}");
    }
    let state = agent.conversation(&direct, "title unreadCount revision").await;
    assert_eq!(state, json!({"title": "Deleted user", "unreadCount": 0, "revision": 2 * CHATTER}));
    for change in [json!({"active": true}), json!({"name": "Back again"})] {
        let users = json!({"users": [with(&json!({"id": customer.id}), change)]});
        assert_eq!(server.backend.try_mutate("upsertUsers", users).await, "BAD_USER_INPUT");
    }
    let topic = json!({"inboxId": SHOP, "requesterId": customer.id, "key": "1", "subject": "Their name"});
    assert_eq!(server.backend.try_mutate("ensureInquiry", topic).await, "BAD_USER_INPUT");
    let again = server.backend.mutate("eraseUser", json!({"userId": customer.id}), "user { erasedAt }").await;
    assert!(again["user"]["erasedAt"].is_string());
}

#[tokio::test]
async fn staff_lose_their_name_and_the_inbox_keeps_their_work() {
    let server = Server::start().await;
    let Shop { manager, agent, support, inquiry, .. } = Shop::open(&server).await;
    let file = manager.attach(&inquiry, "terms.txt", b"Our terms").await;
    manager.note(&inquiry, "Sent the terms").await;
    manager.assign(&inquiry, &manager).await;
    let group = manager.create_group(&[&agent, &support]).await;
    manager.perform("broadcast", json!({"inboxId": SHOP, "clientBroadcastId": "1", "content": {"body": "Sale"}})).await;
    server.backend.perform("eraseUser", json!({"userId": manager.id})).await;
    erased(&server, &manager).await;
    agent.finds("sale", r#"inboxId: "shop""#, &["Sale"]).await;
    assert!(!server.sandbox.dump().await.contains("Marek"));
    assert_eq!(agent.download(&file["url"]).await, b"Our terms");
    agent.remove_member(&group, &agent).await;
    let members = support.conversation(&group, "members { nodes { role } }").await;
    assert_eq!(pluck(&members["members"], "role"), json!(["MEMBER", "OWNER"]), "it passes on, and never back");
    let log = agent.log(&inquiry, "body actor { name } assignee { id }").await;
    assert_eq!((&log[1]["body"], &log[1]["actor"]["name"]), (&json!("Sent the terms"), &json!("Deleted user")));
    assert_eq!(log[3], json!({"body": null, "actor": null, "assignee": null}));
}

#[tokio::test]
async fn evidence_loses_an_erased_users_own_words_files_and_name_and_keeps_the_rest() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let moderator = server.moderator().await;
    server.backend.perform("upsertUsers", json!({"users": [{"id": agent.id, "name": "Private Name"}]})).await;
    let group = customer.create_group(&[&agent, &moderator]).await;
    customer.send(&group, "Who is this?").await;
    agent.attach(&group, "Private.txt", b"Private bytes").await;
    let threat = agent.send(&group, "Private threat").await;
    let reports = [customer.report_message(&threat).await, moderator.report_message(&threat).await];
    // Only the evidence still holds these, and the user is no longer in the conversation.
    for message in &items(&agent.history(&group, "id").await)[1..] {
        agent.delete(message).await;
    }
    agent.remove_member(&group, &agent).await;
    agent.attach(&inquiry, "terms.txt", b"Our terms").await;
    let official = customer.report_message(&agent.send(&inquiry, "Our answer").await).await;
    let copy = moderator.evidence(&reports[0], "attachments { url }").await[1]["attachments"][0]["url"].take();
    erase(&server, &agent).await;

    assert_eq!(server.sandbox.dump().await.to_lowercase().matches("private").count(), 0);
    assert_eq!(server.sandbox.stored_files().await, 1, "the shop's terms alone");
    assert_eq!(Reply::to(moderator.file(&copy)).await, "NOT_FOUND");
    let selection = "body actingAs { name } sender { name } attachments { url }";
    let by = |name: &str, body: &str| {
        let named = json!({"name": name});
        json!({"body": body, "actingAs": named, "sender": named, "attachments": []})
    };
    for report in &reports {
        let expected = json!([by("Carla", "Who is this?"), by("Deleted user", ""), by("Deleted user", "")]);
        assert_eq!(moderator.evidence(report, selection).await, expected);
    }
    let evidence = moderator.evidence(&official, selection).await;
    assert_eq!(evidence[2], with(&by("Deleted user", "Our answer"), json!({"actingAs": {"name": "Corner Shop"}})));
    assert_eq!(moderator.download(&evidence[1]["attachments"][0]["url"]).await, b"Our terms");
}

#[tokio::test]
async fn evidence_outlives_its_reporter() {
    let server = Server::start().await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    let direct = alice.open_direct(&bruno).await;
    alice.send(&direct, "Private question").await;
    bruno.attach(&direct, "bill.txt", b"Pay this").await;
    let demand = bruno.send(&direct, "Pay me").await;
    let input = json!({"messageId": demand["id"], "clientReportId": "Private id", "comment": "Private comment"});
    let report = alice.open("reportAbuse", complaint(input)).await;
    erase(&server, &alice).await;

    let dump = server.sandbox.dump().await;
    assert!(!dump.contains("Private") && !dump.contains("Alice"));
    let evidence = moderator.evidence(&report, "body attachments { url }").await;
    assert_eq!(pluck(&evidence, "body"), json!(["", "", "Pay me"]));
    assert_eq!(moderator.download(&evidence[1]["attachments"][0]["url"]).await, b"Pay this");
    moderator.remove_reported(&report, &demand).await;
}

#[tokio::test]
async fn subjects_go_and_only_managed_metadata_stays() {
    let server = Server::start().await;
    let Shop { customer, agent, .. } = Shop::open(&server).await;
    let backend = &server.backend;
    let (hosts, theirs) = (json!({"order": 7}), json!({"a": "Private"}));
    let chat = json!({"userIds": [customer.id, agent.id], "key": "listing"});
    let order = |key: &str| json!({"inboxId": SHOP, "requesterId": customer.id, "key": key});
    let topic = json!({"subject": "Private subject", "metadata": hosts});
    for key in ["claimed", "found"] {
        let own = json!({"key": key, "subject": "Private subject", "metadata": theirs});
        customer.perform("openInquiry", with(&question(SHOP, "Hello"), own)).await;
    }
    let cases = [
        // It has no message, so nothing but its membership leads to it.
        (backend.open("arrangeChat", with(&chat, topic.clone())).await, hosts.clone()),
        (backend.open("ensureInquiry", with(&order("made"), topic.clone())).await, hosts.clone()),
        (backend.open("ensureInquiry", with(&order("claimed"), topic)).await, hosts.clone()),
        (backend.open("ensureInquiry", order("found")).await, Value::Null),
    ];
    erase(&server, &customer).await;

    for (id, metadata) in cases {
        assert_eq!(backend.conversation(&id, "subject metadata").await, json!({"subject": null, "metadata": metadata}));
    }
    assert!(!server.sandbox.dump().await.contains("Private"));
    for topic in [json!({"subject": "Their name"}), json!({"metadata": hosts})] {
        assert_eq!(backend.try_mutate("arrangeChat", with(&chat, topic)).await, "BAD_USER_INPUT");
    }
}

#[tokio::test]
async fn a_suspension_loses_its_reason_with_its_user_and_its_moderators_name_with_them() {
    let server = Server::start().await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    let suspension = |user: &Client, reason: &str| json!({"userId": user.id, "suspended": true, "reason": reason});
    moderator.perform("setSuspension", suspension(&alice, "Private reason")).await;
    moderator.perform("setSuspension", suspension(&bruno, "Spam")).await;
    for user in [&alice, &moderator] {
        erase(&server, user).await;
    }

    let dump = server.sandbox.dump().await;
    assert!(!dump.contains("Private") && !dump.contains("Mirko"));
    let kept = server.backend.query(r#"user(id: "bruno")"#, "suspension { reason actor { name } }").await;
    assert_eq!(kept["suspension"], json!({"reason": "Spam", "actor": {"name": "Deleted user"}}));
    assert_eq!(server.backend.try_mutate("setSuspension", suspension(&alice, "Again")).await, "BAD_USER_INPUT");
}
