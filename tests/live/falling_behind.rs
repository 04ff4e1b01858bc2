//! A subscriber or a node that has missed events says so with a RESYNC, and goes on.

use futures_util::future::join_all;

use crate::support::*;

async fn a_full_queue_becomes_a_resync(transport: Transport) {
    const LONG: usize = 40;
    const SHORT: usize = 1_100;
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let (direct, group) = (alice.open_direct(&bob).await, alice.create_group(&[&bob]).await);
    let copies: String = (0..15).map(|n| format!("copy{n}: body ")).collect();
    let mut stream = bob.changes(transport, None, &format!("message {{ sequence body {copies} }}")).await;
    // Nobody reads the stream, and these are more than its socket can hold.
    let long = "😀".repeat(10_000);
    join_all((0..LONG).map(|_| alice.send(&direct, &long))).await;
    alice.remove_member(&group, &bob).await;
    for _ in 0..SHORT / 100 {
        join_all((0..100).map(|_| alice.send(&direct, "Short"))).await;
    }
    alice.send(&direct, "Last").await;

    let events = stream.until(|event| event["message"]["body"] == "Last").await;
    let sequences =
        |events: &[Value]| Vec::from_iter(events.iter().filter_map(|event| event["message"]["sequence"].as_u64()));
    let resync = items(&events).iter().position(|event| event["reason"] == "RESYNC").expect("a RESYNC");
    let (before, after) = items(&events).split_at(resync);
    let (early, late) = (sequences(before), sequences(after));
    assert_eq!(early, Vec::from_iter(1..=early.len() as u64));
    assert_eq!(late, Vec::from_iter(late[0]..=(LONG + SHORT + 1) as u64));
    assert!(early.len() + 1_000 < late[0] as usize, "the backlog was not dropped");
    let lost = |event: &Value| event["reason"] == "ACCESS_LOST" && event["conversationId"] == group.as_str();
    assert!(before.iter().any(lost), "a loss of access must not go with the backlog");
}

#[tokio::test]
async fn a_full_queue_becomes_a_resync_over_websocket() {
    a_full_queue_becomes_a_resync(Transport::WebSocket).await;
}

#[tokio::test]
async fn a_full_queue_becomes_a_resync_over_sse() {
    a_full_queue_becomes_a_resync(Transport::Sse).await;
}

#[tokio::test]
async fn a_gap_in_the_change_log_becomes_a_resync_and_ends_what_it_may_have_ended() {
    let server = Server::start().await;
    let [alice, bob, carl] = server.users(["alice", "bob", "carl"]).await;
    let (direct, group) = (alice.open_direct(&bob).await, alice.create_group(&[&bob]).await);
    alice.send(&direct, "Before").await;
    bob.finds("before", "", &["Before"]).await;
    let mut account = bob.changes(Transport::WebSocket, None, "message { body }").await;
    let removed = bob.changes(Transport::Sse, Some(&group), "").await;
    let deactivated = carl.changes(Transport::WebSocket, None, "").await;
    // As if other nodes had made five commits, and the log had since lost all but the last.
    let unseen = "BEGIN; UPDATE head SET n = n + 5; INSERT INTO change_log (n) SELECT n FROM head;
        UPDATE account SET active = false WHERE id = 'carl'; UPDATE message SET body = 'Edited';
        UPDATE participant SET role = NULL, departed = true, listed_at = NULL
        WHERE user_id = 'bob' AND conversation_id IN (SELECT id FROM conversation WHERE kind = 'GROUP'); COMMIT";
    server.sandbox.alter(unseen).await;

    assert_eq!(account.event().await["reason"], "RESYNC");
    assert_eq!(removed.finish().await, (json!([{"reason": "ACCESS_LOST", "conversationId": group}]), End::Complete));
    assert!(deactivated.finish().await.1.is_unauthenticated());
    alice.send(&direct, "After").await;
    assert_eq!(account.event().await["message"]["body"], "After");
    bob.finds("edited", "", &["Edited"]).await;
}

#[tokio::test]
async fn an_event_of_a_later_version_becomes_a_resync() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let direct = alice.open_direct(&bob).await;
    let mut stream = bob.changes(Transport::Sse, None, "message { body }").await;
    let unknown = r#"BEGIN; UPDATE head SET n = n + 1;
        INSERT INTO change_log (n, events) SELECT n, '[{"not_invented_yet": {}}]' FROM head; COMMIT"#;
    server.sandbox.alter(unknown).await;
    alice.send(&direct, "After").await;
    assert_eq!(stream.event().await["reason"], "RESYNC");
    assert_eq!(stream.event().await["message"]["body"], "After");
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn an_event_that_is_withheld_from_someone_since_removed_becomes_a_resync() {
    let here = Server::launch(Sandbox::on_postgres().await, "serve").await;
    let there = Server::launch(here.sandbox.share(), "serve").await;
    let [alice, bob] = here.users(["alice", "bob"]).await;
    let group = alice.create_group(&[&bob]).await;
    let mut stream = bob.on(&there).changes(Transport::Sse, None, "message { body }").await;

    // The other node loads the first message only once it holds words that Bob may not see.
    there.process.signal("STOP");
    let first = alice.send(&group, "One").await;
    alice.send(&group, "Two").await;
    alice.remove_member(&group, &bob).await;
    alice.perform("editMessage", json!({"messageId": first["id"], "body": "Secret"})).await;
    there.process.signal("CONT");

    let events = stream.until(|event| event["reason"] == "ACCESS_LOST").await;
    let reasons: Vec<_> = items(&events).iter().map(|event| event["reason"].as_str().unwrap()).collect();
    assert_eq!(reasons, ["RESYNC", "MESSAGE_SENT", "ACCESS_LOST"]);
    assert!(!events.to_string().contains("Secret"));
}
