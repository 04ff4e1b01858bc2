//! An event for many people takes little room in the change log, and reaches them on any node as it was.

use futures_util::future::join_all;

use crate::support::*;

async fn crowd(server: &Server, count: usize) -> Vec<String> {
    let ids: Vec<String> = (0..count).map(|_| uuid::Uuid::new_v4().to_string()).collect();
    for ids in ids.chunks(100) {
        let users: Vec<_> = ids.iter().map(|id| json!({"id": id})).collect();
        server.backend.perform("upsertUsers", json!({"users": users})).await;
    }
    ids
}

#[tokio::test]
async fn messages_to_a_thousand_share_one_roster_until_the_members_change() {
    let server = Server::start().await;
    let (alice, members) = (server.user("alice").await, crowd(&server, 999).await);
    let id = alice.open("createGroup", json!({"key": "all", "title": "All", "memberIds": members})).await;
    let rosters = async || server.sandbox.count("SELECT count(*) FROM dengon_roster").await;
    for _ in 0..3 {
        alice.send(&id, "Hello").await;
    }
    let longest = "SELECT CAST(max(length(events) + coalesce(length(rostered), 0)) AS bigint) FROM change_log";
    assert!((1_000..2_000).contains(&server.sandbox.count(longest).await));
    assert_eq!(rosters().await, 1);

    alice.perform("removeGroupMember", json!({"conversationId": id, "userId": members[0]})).await;
    assert_eq!(rosters().await, 2);
    // As if so many commits had passed that the log has none of those.
    server.sandbox.alter("UPDATE head SET n = 30097").await;
    for _ in 0..4 {
        alice.send(&id, "Later").await;
    }
    assert_eq!(rosters().await, 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn another_node_shows_each_of_them_what_this_one_does() {
    let here = Server::launch(Sandbox::on_postgres().await, "serve").await;
    let there = Server::launch(here.sandbox.share(), "serve").await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&here).await;
    for id in crowd(&here, 40).await {
        here.backend.perform("setInboxMember", json!({"inboxId": SHOP, "userId": id, "role": "AGENT"})).await;
    }
    let (selection, mut pairs) = ("message { body sender { name } } notification { kind }", Vec::new());
    for user in [&customer, &manager, &agent, &support] {
        let near = user.changes(Transport::Sse, None, selection).await;
        pairs.push((near, user.on(&there).changes(Transport::Sse, None, selection).await));
    }
    customer.send(&inquiry, "Anyone?").await;
    agent.send(&inquiry, "Yes").await;
    agent.assign(&inquiry, &manager).await;
    agent.perform("setEscalated", json!({"conversationId": inquiry, "escalated": true})).await;
    customer.send(&inquiry, "Last").await;
    assert!(here.sandbox.count("SELECT count(rostered) FROM change_log").await >= 5);
    let mut counts = Vec::new();
    for (mut near, mut far) in pairs {
        let is_last = |event: &Value| event["message"]["body"] == "Last";
        let events = near.until(is_last).await;
        assert_eq!(far.until(is_last).await, events);
        counts.push(items(&events).len());
    }
    assert_eq!(counts, [4, 5, 5, 2]);
}

#[tokio::test]
async fn twenty_tabs_miss_nothing_of_a_burst_in_a_group_of_a_thousand() {
    let server = Server::start().await;
    let (alice, members) = (server.user("alice").await, crowd(&server, 999).await);
    let id = alice.open("createGroup", json!({"key": "all", "title": "All", "memberIds": members})).await;
    let tabs = join_all((0..20).map(|_| alice.changes(Transport::WebSocket, None, "lastSequence"))).await;
    join_all((0..100).map(|_| alice.send(&id, "Hello"))).await;
    for mut tab in tabs {
        let events = tab.until(|event| event["lastSequence"] == 100).await;
        assert_eq!(pluck(&events, "lastSequence"), Value::from_iter(1..=100));
    }
}
