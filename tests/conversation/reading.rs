//! Read positions, unread counts and receipts.

use crate::support::*;

async fn position(caller: &Client, id: &str) -> Value {
    let seen = caller.conversation(id, "lastReadSequence unreadCount").await;
    json!([seen["lastReadSequence"], seen["unreadCount"]])
}

/// Pairs of reader and sequence, in the order served.
async fn receipts(caller: &Client, id: &str) -> Value {
    let seen = caller.conversation(id, "readReceipts { reader { name } lastReadSequence }").await;
    items(&seen["readReceipts"]).iter().map(|it| json!([it["reader"]["name"], it["lastReadSequence"]])).collect()
}

#[tokio::test]
async fn mark_read_answers_with_the_new_counts() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let (direct, group) = (alice.open_direct(&bruno).await, alice.create_group(&[&bruno]).await);
    for id in [&direct, &direct, &direct, &group] {
        alice.send(id, "Hello").await;
    }
    let selection = "conversation { lastReadSequence } viewer { unreadMessageCount unreadConversationCount }";
    for (sequence, reached, messages, conversations) in [(0, 0, 4, 2), (2, 2, 2, 2), (1, 2, 2, 2), (i32::MAX, 3, 1, 1)]
    {
        let payload =
            bruno.mutate("markRead", json!({"conversationId": direct, "sequence": sequence}), selection).await;
        assert_eq!(payload["conversation"]["lastReadSequence"], reached);
        assert_eq!(
            payload["viewer"],
            json!({"unreadMessageCount": messages, "unreadConversationCount": conversations})
        );
    }
}

#[tokio::test]
async fn a_receipt_keeps_its_time_until_the_position_moves() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    alice.send(&id, "One").await;
    alice.send(&id, "Two").await;
    assert_eq!(receipts(&alice, &id).await, json!([]));

    let mut seen = Vec::new();
    for sequence in [1, 1, 2] {
        bruno.mark_read(&id, sequence).await;
        seen.push(alice.conversation(&id, "readReceipts { readAt }").await);
    }
    assert_eq!(seen[0], seen[1]);
    assert_ne!(seen[1], seen[2]);
}

#[tokio::test]
async fn staff_see_each_other_and_the_requester_sees_inboxes() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    for body in ["Two", "Three", "Four"] {
        customer.send(&inquiry, body).await;
    }
    for (reader, sequence) in [(&agent, 1), (&manager, 2), (&support, 3)] {
        reader.mark_read(&inquiry, sequence).await;
    }
    assert_eq!(receipts(&customer, &inquiry).await, json!([["Help Desk", 3], ["Corner Shop", 2]]));
    assert_eq!(receipts(&agent, &inquiry).await, json!([["Carla", 4], ["Sonja", 3], ["Marek", 2]]));
    agent.send(&inquiry, "Sending is reading").await;
    assert_eq!(receipts(&customer, &inquiry).await, json!([["Corner Shop", 5], ["Help Desk", 3]]));
}

#[tokio::test]
async fn the_requesters_receipt_appears_once_they_have_read() {
    let server = Server::start().await;
    let Shop { customer, agent, .. } = Shop::open(&server).await;
    let id = server.backend.open("ensureInquiry", json!({"inboxId": SHOP, "requesterId": "carla", "key": "1"})).await;
    agent.send(&id, "Your parcel has left").await;
    let selection = "inquiry { requesterReceipt { reader { subjectId } lastReadSequence } }";
    assert_eq!(agent.conversation(&id, selection).await["inquiry"], json!({"requesterReceipt": null}));
    customer.mark_read(&id, 1).await;
    let receipt = json!({"reader": {"subjectId": "carla"}, "lastReadSequence": 1});
    assert_eq!(agent.conversation(&id, selection).await["inquiry"]["requesterReceipt"], receipt);
}

#[tokio::test]
async fn someone_added_to_a_group_starts_at_its_end_without_a_receipt() {
    let server = Server::start().await;
    let [alice, bruno, chloe] = server.users(["alice", "bruno", "chloe"]).await;
    let id = alice.create_group(&[&bruno]).await;
    bruno.send(&id, "Before").await;
    alice.set_member(&id, &chloe, "MEMBER").await;
    alice.send(&id, "After").await;
    assert_eq!(position(&chloe, &id).await, json!([1, 1]));
    assert_eq!(receipts(&alice, &id).await, json!([["Bruno", 1]]));
    chloe.mark_read(&id, 2).await;
    assert_eq!(receipts(&alice, &id).await, json!([["Chloe", 2], ["Bruno", 1]]));
}

#[tokio::test]
async fn staff_who_leave_and_return_keep_their_position() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    agent.mark_read(&inquiry, 1).await;
    server.backend.remove_staff(SHOP, &agent).await;
    customer.send(&inquiry, "Hello?").await;
    server.backend.set_staff(SHOP, &agent, "AGENT").await;
    assert_eq!(position(&agent, &inquiry).await, json!([1, 1]));
    assert_eq!(position(&manager, &inquiry).await, json!([0, 2]), "a colleague's reading is not one's own");
}

#[tokio::test]
async fn staff_work_counts_towards_the_badge_but_not_the_unread_totals() {
    let server = Server::start().await;
    let Shop { agent, .. } = Shop::open(&server).await;
    let counts = agent.viewer("unreadMessageCount unreadConversationCount unreadNotificationCount").await;
    assert_eq!(counts, json!({"unreadMessageCount": 0, "unreadConversationCount": 0, "unreadNotificationCount": 1}));
}

#[tokio::test]
async fn the_backend_has_no_read_position() {
    let server = Server::start().await;
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    let backend = &server.backend;
    backend.send(&inquiry, "Noted").await;
    customer.send(&inquiry, "Thanks").await;
    assert_eq!(position(backend, &inquiry).await, json!([0, 0]));
    assert_eq!(backend.conversation(&inquiry, "notificationLevel").await["notificationLevel"], "ALL");
    assert_eq!(backend.inbox(SHOP, "counts { unread }").await["counts"]["unread"], 0);
    assert_eq!(backend.ids(r#"inquiryInbox(inboxId: "shop", filter: {unreadOnly: true})"#).await, json!([]));
    assert_eq!(receipts(&customer, &inquiry).await, json!([]));
}
