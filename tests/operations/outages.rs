//! A node that loses its PostgreSQL connections says so, and recovers by itself. SQLite has no connection to lose.

use crate::support::*;

/// A node behind a relay, and a healthy one. The healthy one owns the database, so it is bound first.
async fn two_nodes() -> (Server, Server, Relay) {
    let sandbox = Sandbox::on_postgres().await;
    let mut shared = sandbox.share();
    let relay = Relay::insert(&mut shared).await;
    (Server::launch(sandbox, "serve").await, Server::launch(shared, "serve").await, relay)
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn connections_that_stop_answering_are_replaced() {
    let (healthy, node, relay) = two_nodes().await;
    let [alice, bob] = node.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    let mut stream = bob.changes(Transport::WebSocket, None, "message { body }").await;
    relay.silence();
    let input = draft(&id, "Still there?");
    eventually("the send to go through", async || {
        let reply = alice.try_mutate("send", input.clone()).await;
        assert!(reply == "OK" || reply == "UNAVAILABLE", "{reply:?}");
        (reply == "OK").then_some(())
    })
    .await;
    alice.on(&healthy).send(&id, "From the other node").await;
    let events = stream.until(|event| event["message"]["body"] == "From the other node").await;
    assert_eq!(pluck(&events, "message/body"), json!(["Still there?", "From the other node"]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn streams_outlast_an_outage_and_miss_nothing() {
    let (healthy, node, relay) = two_nodes().await;
    let [alice, bob] = healthy.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    let selection = "lastSequence viewer { unreadMessageCount }";
    let mut stream = bob.on(&node).changes(Transport::Sse, None, selection).await;
    // The first of these is likely to be caught between its arrival and the loading of its fields.
    alice.send(&id, "Before").await;
    relay.cut();
    alice.send(&id, "During").await;
    let late = bob.on(&node).subscribe(Transport::Sse, "subscription { conversationChanged { reason } }").await;
    assert_eq!(late.finish().await.1, End::Refused("UNAVAILABLE".into()));
    assert_eq!(Reply::to(node.anonymous.http(Method::GET, "/readyz")).await.status, 503);
    relay.mend();
    assert_eq!(pluck(&stream.until(|event| event["lastSequence"] == 2).await, "lastSequence"), json!([1, 2]));
}
