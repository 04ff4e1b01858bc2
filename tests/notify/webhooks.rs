//! Webhooks and bots.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use crate::support::*;

pub const ALL: [&str; 5] =
    ["MESSAGE_SENT", "MESSAGE_CHANGED", "INQUIRY_OPENED", "INQUIRY_STATUS_CHANGED", "NOTIFICATION_CREATED"];

/// Returns the secret. The receiver's origin is the webhook's id too.
pub async fn register(server: &Server, receiver: &Receiver, events: &[&str], bot: Option<&str>) -> String {
    let input = json!({"id": receiver.origin, "url": receiver.origin, "events": events, "botId": bot});
    text(&server.backend.mutate("upsertWebhook", input, "secret").await["secret"])
}

/// The webhook's state, once nothing is pending.
pub async fn settled(server: &Server, receiver: &Receiver) -> Value {
    eventually("the outbox to empty", async || {
        let all = server.backend.query("webhooks", "id pendingCount failedCount lastError").await;
        items(&all).iter().find(|hook| hook["id"] == *receiver.origin && hook["pendingCount"] == 0).cloned()
    })
    .await
}

pub fn bodies(receiver: &Receiver) -> Value {
    receiver.requests().iter().map(Received::json).collect()
}

/// A receiver that answers with whichever status the test has set.
async fn switchable(status: u16) -> (Receiver, Arc<AtomicU16>) {
    let status = Arc::new(AtomicU16::new(status));
    let current = status.clone();
    (Receiver::start(move |_, _| Answer::status(current.load(Ordering::SeqCst))).await, status)
}

#[tokio::test]
async fn a_body_is_signed_and_holds_the_message_as_the_schema_shows_it() {
    let (server, receiver) = (Server::start().await, Receiver::start(|_, _| Answer::status(204)).await);
    let Shop { agent, inquiry, .. } = Shop::open(&server).await;
    let secret = register(&server, &receiver, &["MESSAGE_SENT"], None).await;
    agent.attach(&inquiry, "photo.png", &picture(4, 4, ImageFormat::Png)).await;
    let request = receiver.wait_for(1).await.remove(0);

    assert!(request.is_signed_with(&secret), "{request:?}");
    let selection = "id sequence revision body actingAs { type subjectId name avatarUrl } sender { userId name role }
        attachments { id name contentType size width height url thumbnailUrl } metadata createdAt editedAt deletedAt";
    let data = json!({
        "conversation": {"id": inquiry, "kind": "INQUIRY", "key": null, "metadata": null},
        "inquiry": {"inboxId": SHOP, "requesterId": "carla", "status": "RECOGNISED", "assigneeId": null,
            "escalated": false, "rating": null},
        "message": server.backend.history(&inquiry, selection).await[1],
    });
    assert_eq!(
        request.json(),
        json!({"type": "message.sent", "timestamp": data["message"]["createdAt"], "data": data})
    );
}

#[tokio::test]
async fn a_delivery_fails_after_a_day_and_can_be_queued_again_as_its_message_then_is() {
    let (mut server, (receiver, status)) = (Server::start().await, switchable(500).await);
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    register(&server, &receiver, &["MESSAGE_SENT"], None).await;
    let message = customer.send(&inquiry, "My card number").await;
    receiver.wait_for(2).await;
    server.advance_clock(90_000).await;
    let state = settled(&server, &receiver).await;
    assert_eq!((&state["failedCount"], &state["lastError"]), (&json!(1), &json!("HTTP 500 Internal Server Error")));

    server.backend.delete(&message).await;
    status.store(200, Ordering::SeqCst);
    server.backend.perform("retryWebhook", json!({"id": receiver.origin})).await;
    assert_eq!(settled(&server, &receiver).await["failedCount"], 0);
    let requests = receiver.requests();
    assert_eq!(requests.iter().map(|request| request.header("webhook-id")).collect::<BTreeSet<_>>().len(), 1);
    assert_eq!(requests.last().unwrap().json()["data"]["message"]["body"], "");
}

#[tokio::test]
async fn an_endpoint_that_hangs_redirects_or_never_ends_harms_no_other() {
    let (server, healthy) = (Server::start().await, Receiver::start(|_, _| Answer::status(200)).await);
    let elsewhere = format!("{}/redirected", healthy.origin);
    let redirecting = Receiver::start(move |_, _| Answer::status(307).with_header("location", &elsewhere)).await;
    let (hanging, endless) =
        (Receiver::start(|_, _| Answer::hang()).await, Receiver::start(|_, _| Answer::endless()).await);
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    for receiver in [&hanging, &redirecting, &endless, &healthy] {
        register(&server, receiver, &["MESSAGE_SENT"], None).await;
    }
    futures_util::future::join_all((0..40).map(|_| customer.send(&inquiry, "Hello"))).await;
    for receiver in [&healthy, &endless] {
        assert_eq!(settled(&server, receiver).await["lastError"], Value::Null);
    }
    redirecting.wait_for(40).await;
    assert_eq!(healthy.requests().len(), 40);
    assert_eq!(hanging.wait_for(16).await.len(), 16, "at most so many are under way at once");
}

#[tokio::test]
async fn what_a_killed_node_was_delivering_is_taken_up_again() {
    let (mut server, receiver) = (
        Server::start().await,
        Receiver::start(|n, _| if n == 1 { Answer::hang() } else { Answer::status(200) }).await,
    );
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    register(&server, &receiver, &["MESSAGE_SENT"], None).await;
    customer.send(&inquiry, "Hello").await;
    receiver.wait_for(1).await;
    server.advance_clock(20).await;
    let requests = receiver.wait_for(2).await;
    assert_eq!(
        (requests[0].header("webhook-id"), &requests[0].body),
        (requests[1].header("webhook-id"), &requests[1].body)
    );
}

#[tokio::test]
async fn bots_hear_people_and_never_each_other_or_what_they_have_lost() {
    let (server, (receiver, status)) = (Server::start().await, switchable(200).await);
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    server
        .backend
        .perform("upsertUsers", json!({"users": [{"id": "robo", "bot": true}, {"id": "auto", "bot": true}]}))
        .await;
    let [robo, auto] = server.users(["robo", "auto"]).await;
    for bot in [&robo, &auto] {
        server.backend.set_staff(SHOP, bot, "AGENT").await;
    }
    let tap = json!({"id": "tap", "url": receiver.origin, "events": ALL, "botId": customer.id});
    assert_eq!(server.backend.try_mutate("upsertWebhook", tap).await, "BAD_USER_INPUT");
    register(&server, &receiver, &ALL, Some("robo")).await;

    let question = customer.send(&inquiry, "Anyone?").await;
    auto.perform("send", mentioning(&inquiry, &[as_inbox(SHOP)])).await;
    auto.react(&question, "👀").await;
    server.backend.send(&inquiry, "Your order has shipped").await;
    assert_eq!(customer.conversation(&inquiry, "inquiry { status }").await["inquiry"]["status"], "WAITING");
    settled(&server, &receiver).await;
    assert_eq!(sorted(pluck(&bodies(&receiver), "type")), json!(["message.sent", "notification.created"]));
    assert_eq!(pluck(&bodies(&receiver), "data/message/id"), json!([question["id"], question["id"]]));

    status.store(503, Ordering::SeqCst);
    customer.send(&inquiry, "Still there?").await;
    receiver.wait_for(4).await;
    server.backend.remove_staff(SHOP, &robo).await;
    // The endpoint still fails, so the outbox can empty only by dropping them.
    assert_eq!(settled(&server, &receiver).await["failedCount"], 0);
}

#[tokio::test]
async fn nothing_is_queued_when_there_is_nobody_to_tell() {
    let server = Server::start_with(&[("RUST_LOG", "dengon::sql=debug")]).await;
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    customer.send(&inquiry, "Hello").await;
    let log = server.process.stderr();
    assert!(log.contains(r#"INSERT INTO "message""#) && !log.contains(r#"INSERT INTO "outbox""#));
}

#[tokio::test]
async fn the_host_is_told_of_no_notification_to_someone_who_is_shut_out() {
    let (server, host) = (Server::start().await, Receiver::start(|_, _| Answer::status(200)).await);
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    server
        .backend
        .perform("upsertWebhook", json!({"id": "mail", "url": host.origin, "events": ["NOTIFICATION_CREATED"]}))
        .await;
    server.backend.set_active(&agent, false).await;
    customer.send(&inquiry, "Anyone there?").await;
    eventually("the outbox to empty", async || {
        (server.backend.query("webhooks", "pendingCount").await[0]["pendingCount"] == 0).then_some(())
    })
    .await;
    let told: Value = host.requests().iter().map(Received::json).collect();
    assert_eq!(pluck(&told, "data/notification/userId"), json!(["marek"]));
}

#[tokio::test]
async fn a_change_says_when_the_message_was_edited() {
    let (server, receiver) = (Server::start().await, Receiver::start(|_, _| Answer::status(204)).await);
    let alice = server.user("alice").await;
    register(&server, &receiver, &["MESSAGE_CHANGED"], None).await;
    let message = alice.send(&server.backend.create_group(&[&alice]).await, "At noon").await;
    let edit = json!({"messageId": message["id"], "body": "At one"});
    let edited_at = text(&alice.mutate("editMessage", edit, "message { editedAt }").await["message"]["editedAt"]);
    assert_eq!(receiver.wait_for(1).await[0].json()["data"]["message"]["editedAt"], edited_at);
}

#[tokio::test]
async fn a_notifications_call_loads_its_message_once() {
    let server = Server::start_with(&[("RUST_LOG", "dengon::sql=debug")]).await;
    let receiver = Receiver::start(|_, _| Answer::status(204)).await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = server.backend.create_group(&[&alice, &bruno]).await;
    register(&server, &receiver, &["NOTIFICATION_CREATED"], None).await;
    alice.send(&id, "Hello").await;
    assert_eq!(receiver.wait_for(1).await[0].json()["data"]["message"]["body"], "Hello");
    let by_id = |line: &&str| line.contains(r#""message"."fingerprint""#) && line.contains("CROSS JOIN");
    assert_eq!(server.process.stderr().lines().filter(by_id).count(), 1);
}
