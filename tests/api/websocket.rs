//! The `graphql-transport-ws` protocol itself.

use std::collections::BTreeSet;

use crate::support::*;

const CHANGES: &str = "subscription { conversationChanged { reason } }";

#[tokio::test]
async fn a_message_that_is_not_in_the_protocol_closes_with_4400() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    for message in ["{", "[]", r#"{"type": "start", "id": "1"}"#, r#"{"type": "subscribe", "id": "1"}"#] {
        let mut socket = Socket::open(&alice).await.unwrap();
        socket.send_text(message).await;
        assert_eq!(socket.receive().await, Err(4400), "{message}");
    }
}

#[tokio::test]
async fn subscribing_before_signing_in_closes_with_4401() {
    let server = Server::start().await;
    let mut socket = Socket::connect(&server.anonymous).await;
    socket.subscribe("1", CHANGES).await;
    assert_eq!(socket.receive().await, Err(4401));
}

#[tokio::test]
async fn a_bad_credential_closes_with_4403() {
    let server = Server::start().await;
    for credential in ["nonsense".to_owned(), token(json!({"sub": "alice", "exp": now() - 1}))] {
        assert_eq!(Socket::open(&server.anonymous.with_token(&credential)).await.err(), Some(4403));
    }
}

#[tokio::test]
async fn never_signing_in_closes_with_4408() {
    let server = Server::start().await;
    assert_eq!(Socket::connect(&server.anonymous).await.closed().await, 4408);
}

#[tokio::test]
async fn an_id_in_use_closes_with_4409() {
    let server = Server::start().await;
    let mut socket = Socket::open(&server.user("alice").await).await.unwrap();
    socket.subscribe("1", CHANGES).await;
    socket.subscribe("1", CHANGES).await;
    assert_eq!(socket.closed().await, 4409);
}

#[tokio::test]
async fn signing_in_twice_closes_with_4429() {
    let server = Server::start().await;
    let mut socket = Socket::open(&server.user("alice").await).await.unwrap();
    socket.send(json!({"type": "connection_init"})).await;
    assert_eq!(socket.receive().await, Err(4429));
}

#[tokio::test]
async fn the_credential_may_be_named_in_any_case_and_a_ping_is_answered() {
    let server = Server::start().await;
    let mut socket = Socket::connect(&server.anonymous).await;
    let credential = format!("Bearer {}", token(json!({"sub": "alice"})));
    socket.send(json!({"type": "connection_init", "payload": {"AuthoriZation": credential}})).await;
    assert_eq!(socket.receive().await.unwrap()["type"], "connection_ack");
    socket.send(json!({"type": "ping"})).await;
    assert_eq!(socket.receive().await.unwrap()["type"], "pong");
    socket.subscribe("1", "{ viewer { id } }").await;
    assert_eq!(socket.receive().await.unwrap()["payload"]["data"]["viewer"]["id"], "alice");
}

#[tokio::test]
async fn queries_and_mutations_complete_and_free_their_id() {
    let server = Server::start().await;
    let mut socket = Socket::open(&server.user("alice").await).await.unwrap();
    let read = "{ viewer { directMessagePolicy } }";
    let write = "mutation { setDirectMessagePolicy(input: {policy: NOBODY}) { viewer { directMessagePolicy } } }";
    for (document, policy) in [(read, "EVERYONE"), (write, "NOBODY"), (read, "NOBODY")] {
        socket.subscribe("1", document).await;
        let next = socket.receive().await.unwrap();
        assert!(next["type"] == "next" && next["payload"]["data"].to_string().contains(policy), "{next}");
        assert_eq!(socket.receive().await, Ok(json!({"type": "complete", "id": "1"})));
    }
}

#[tokio::test]
async fn an_invalid_operation_fails_alone() {
    let server = Server::start().await;
    let mut socket = Socket::open(&server.user("alice").await).await.unwrap();
    socket.subscribe("1", "subscription { noSuchField }").await;
    let error = socket.receive().await.unwrap();
    assert_eq!(error["type"], "error", "{error}");
    assert_eq!(error["payload"][0]["extensions"]["code"], "BAD_USER_INPUT");
    socket.subscribe("1", CHANGES).await;
    assert_eq!(socket.receive().await.unwrap()["type"], "next");
}

#[tokio::test]
async fn a_socket_holds_100_subscriptions_and_completing_one_makes_room() {
    let server = Server::start().await;
    let mut socket = Socket::open(&server.user("alice").await).await.unwrap();
    for id in 0..100 {
        socket.subscribe(&id.to_string(), CHANGES).await;
    }
    let mut live = BTreeSet::new();
    while live.len() < 100 {
        let message = socket.receive().await.unwrap();
        assert_eq!(message["type"], "next", "{message}");
        live.insert(text(&message["id"]));
    }

    socket.subscribe("one too many", CHANGES).await;
    let refusal = socket.receive().await.unwrap();
    assert!(refusal["id"] == "one too many" && refusal.to_string().contains("TOO_MANY"), "{refusal}");
    socket.send(json!({"type": "complete", "id": "7"})).await;
    socket.subscribe("7", CHANGES).await;
    let accepted = loop {
        let message = socket.receive().await.unwrap();
        if message["id"] == "7" {
            break message;
        }
    };
    assert_eq!(accepted["payload"]["data"]["conversationChanged"]["reason"], "RESYNC");
}

#[tokio::test]
async fn a_frame_over_the_limit_is_not_run() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let padded = format!("{CHANGES}{}", " ".repeat(1 << 20));
    let (events, end) = alice.subscribe(Transport::WebSocket, &padded).await.finish().await;
    assert_eq!(events, json!([]));
    assert_ne!(end, End::Complete);
}

#[tokio::test]
async fn calls_do_not_count_as_subscriptions_however_many_are_sent_at_once() {
    let server = Server::start().await;
    let mut socket = Socket::open(&server.user("alice").await).await.unwrap();
    for n in 0..100 {
        socket.subscribe(&format!("stream-{n}"), "subscription { conversationChanged { reason } }").await;
    }
    for n in 0..250 {
        socket.subscribe(&format!("call-{n}"), "{ viewer { id } }").await;
    }
    let mut completed = 0;
    while completed < 250 {
        let message = socket.receive().await.unwrap();
        assert_ne!(message["type"], "error", "{message}");
        completed += usize::from(message["type"] == "complete");
    }
}

#[tokio::test]
async fn stopping_answers_every_send_that_it_stores() {
    let mut server = Server::start().await;
    let alice = server.user("alice").await;
    let id = alice.create_group(&[]).await;
    let mut socket = Socket::open(&alice).await.unwrap();
    for n in 0..60 {
        let input = format!(r#"{{conversationId: {id:?}, clientMessageId: "{n}", content: {{body: "Hi"}}}}"#);
        socket.subscribe(&n.to_string(), &format!("mutation {{ send(input: {input}) {{ replayed }} }}")).await;
    }
    let count = async {
        let mut answered = 0;
        while let Ok(message) = socket.receive().await {
            answered += u64::from(message["type"] == "next");
        }
        answered
    };
    let (exit, answered) = tokio::join!(server.process.terminate(), count);
    assert!(exit.success());
    server.restart().await;
    assert_eq!(alice.conversation(&id, "lastSequence").await["lastSequence"], answered);
}
