//! A caller who is over their share waits, and nobody else does. How long others wait is for `benches` to say.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::support::*;

/// Long enough for a request that does not wait to be answered.
const A_WHILE: Duration = Duration::from_secs(2);

fn aliased(count: usize, field: &str) -> String {
    (0..count).map(|n| format!("a{n}: {field} ")).collect()
}

/// A conversation of a hundred messages of 10,000 letters, and a query for so many copies of them.
async fn long_history(user: &Client) -> impl Fn(usize) -> String + use<> {
    let (id, body) = (user.create_group(&[]).await, "x".repeat(10_000));
    join_all((0..100).map(|_| user.send(&id, &body))).await;
    move |copies| {
        format!("{{ messages(conversationId: {id:?}, last: 100) {{ nodes {{ {} }} }} }}", aliased(copies, "body"))
    }
}

/// A connection that has sent the start of a request, and reads nothing.
async fn begin(server: &Server, user: &str, head: &str, body: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(server.anonymous.origin().trim_start_matches("http://")).await.unwrap();
    let head = format!("{head}\r\nHost: a\r\nAuthorization: Bearer {}\r\n\r\n", token(json!({"sub": user})));
    stream.write_all(&[head.as_bytes(), body].concat()).await.unwrap();
    stream
}

fn posting(length: usize) -> String {
    format!("POST /graphql HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: {length}")
}

/// A client's frame, masked with zeros. It says that it has `length` bytes.
fn frame(first_byte: u8, length: usize, payload: &[u8]) -> Vec<u8> {
    [&[first_byte, 0x80 | 127][..], &(length as u64).to_be_bytes(), &[0; 4], payload].concat()
}

async fn read_until(stream: &mut TcpStream, wanted: &str) {
    let mut seen = Vec::new();
    while !seen.ends_with(wanted.as_bytes()) {
        seen.push(timeout(30 * A_WHILE, stream.read_u8()).await.expect(wanted).expect(wanted));
    }
}

async fn raw_socket(server: &Server, user: &str) -> TcpStream {
    let upgrade = "GET /graphql HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
        Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: graphql-transport-ws";
    let (mut stream, init) = (begin(server, user, upgrade, b"").await, br#"{"type":"connection_init"}"#);
    read_until(&mut stream, "\r\n\r\n").await;
    stream.write_all(&frame(0x81, init.len(), init)).await.unwrap();
    read_until(&mut stream, "connection_ack").await;
    stream
}

#[tokio::test]
async fn large_requests_that_stop_halfway_hold_up_only_their_sender() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let (id, long) = (alice.open_direct(&bob).await, "あ".repeat(10_000));
    for transport in Transport::BOTH {
        let mut stalled = Vec::new();
        // Together they announce more than the node has room for.
        for _ in 0..80 {
            stalled.push(match transport {
                Transport::Sse => begin(&server, "alice", &posting(1_000_000), &[b' '; 20_000]).await,
                Transport::WebSocket => {
                    let mut socket = raw_socket(&server, "alice").await;
                    socket.write_all(&frame(0x81, 1_000_000, &[b' '; 20_000])).await.unwrap();
                    socket
                }
            });
        }
        bob.send(&id, &long).await;
        alice.send(&id, "A short one needs no room").await;
        let mut own = alice.send(&id, &long).boxed_local();
        assert!(timeout(A_WHILE, &mut own).await.is_err(), "{transport:?}: she is over her share");
        drop(stalled);
        own.await;
    }
}

#[tokio::test]
async fn a_large_message_may_come_in_parts_and_what_follows_it_is_not_lost() {
    let server = Server::start().await;
    let mut socket = raw_socket(&server, "alice").await;
    let ask = |id: &str, padding: usize| {
        let query = format!("{{ {id}: __typename {} }}", " ".repeat(padding));
        json!({"type": "subscribe", "id": id, "payload": {"query": query}}).to_string().into_bytes()
    };
    let (parted, whole, small) = (ask("parted", 100_000), ask("whole", 900_000), ask("small", 0));
    let (start, end) = parted.split_at(10_000);
    let frames = [(0x01, start), (0x89, b"ping"), (0x80, end), (0x81, &whole), (0x81, &small)];
    socket.write_all(&frames.map(|(first, payload)| frame(first, payload.len(), payload)).concat()).await.unwrap();
    let (mut heard, mut buffer) = (String::new(), [0; 1024]);
    while !["parted", "whole", "small"].iter().all(|id| heard.contains(&format!(r#""{id}":"Query""#))) {
        let length = timeout(30 * A_WHILE, socket.read(&mut buffer)).await.unwrap().unwrap();
        assert!(length > 0, "closed after {heard}");
        heard += &String::from_utf8_lossy(&buffer[..length]);
    }
}

#[tokio::test]
async fn large_answers_that_are_never_read_hold_up_only_their_caller() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let (hers, his) = (long_history(&alice).await, long_history(&bob).await);
    let body = json!({"query": hers(12)}).to_string();
    let mut unread = vec![begin(&server, "alice", &posting(body.len()), body.as_bytes()).await];
    read_until(&mut unread[0], "200 OK").await;
    for _ in 0..20 {
        unread.push(begin(&server, "alice", &posting(body.len()), body.as_bytes()).await);
    }
    // The most that a document may cost.
    let page = bob.execute(&his(24), json!({})).await.field();
    assert_eq!((items(&page).len(), text(&page["nodes"][99]["a23"]).len()), (100, 10_000));
    assert!(unread[1..].iter().all(|waiting| waiting.try_read(&mut [0]).is_err()), "a second one was made");
    drop(unread);
    assert_eq!(alice.execute(&hers(12), json!({})).await, "OK");
}

#[tokio::test]
async fn an_answer_that_cannot_be_held_is_refused() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    join_all((0..100).map(|_| alice.send(&id, "Short"))).await;
    // It costs next to nothing, yet repeats its alias of a million letters a hundred times.
    let alias = "a".repeat(1_010_000);
    let page =
        |size| format!("{{ messages(conversationId: {id:?}, last: {size}) {{ nodes {{ {alias}: __typename }} }} }}");
    let refused = alice.execute(&page(100), json!({})).await;
    assert_eq!(
        refused.body["errors"][0]["extensions"],
        json!({"code": "BAD_USER_INPUT", "reason": "TOO_MANY", "limit": 100_000_000})
    );
    for transport in Transport::BOTH {
        let end = alice.subscribe(transport, &page(100)).await.finish().await.1;
        assert_eq!(end, End::Refused("BAD_USER_INPUT/TOO_MANY".into()));
    }
    assert_eq!(items(&alice.execute(&page(10), json!({})).await.field()).len(), 10);
}

#[tokio::test]
async fn an_answer_that_is_made_in_many_turns_is_whole() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    for message in join_all((0..40).map(|_| alice.send(&id, "日本語"))).await {
        bob.react(&message, "👍").await;
    }
    let each = aliased(30, "reactions { reactors { name } }");
    let page = format!("messages(conversationId: {id:?}, last: 40) {{ nodes {{ body {each} }} }}");
    let mut message = json!({"body": "日本語"});
    (0..30).for_each(|n| message[format!("a{n}")] = json!([{"reactors": [{"name": "Bob"}]}]));
    let (document, expected) = (format!("{{ {} }}", aliased(10, &page)), json!({"nodes": vec![message; 40]}));
    let answer = alice.execute(&document, json!({})).await;
    assert!((0..10).all(|n| answer.body["data"][format!("a{n}")] == expected));
    let mut socket = Socket::open(&alice).await.unwrap();
    socket.subscribe("1", &document).await;
    assert_eq!(socket.receive().await.unwrap()["payload"], answer.body);
}

#[tokio::test]
async fn a_users_subscriptions_are_bounded_by_their_weight() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    // Each weighs a little over 10,000 by its length.
    let heavy = format!("subscription {{ conversationChanged {{ reason }} }} {}", " ".repeat(1_000_000));
    let start = async |socket: &mut Socket, id: usize| {
        let payload = json!({"query": "subscription { conversationChanged { reason } }", "padding": &heavy});
        socket.send(json!({"type": "subscribe", "id": id.to_string(), "payload": payload})).await;
        socket.receive().await.unwrap()
    };
    let (mut first, mut second) = (Socket::open(&alice).await.unwrap(), Socket::open(&alice).await.unwrap());
    for id in 0..99 {
        assert_eq!(start(&mut first, id).await["type"], "next");
    }
    let refused = start(&mut second, 0).await;
    assert_eq!(
        refused["payload"][0]["extensions"],
        json!({"code": "BAD_USER_INPUT", "reason": "TOO_MANY", "limit": 1_000_000})
    );
    assert_eq!(start(&mut Socket::open(&bob).await.unwrap(), 0).await["type"], "next");
    drop(first);
    eventually("room", async || (start(&mut second, 0).await["type"] == "next").then_some(())).await;
}

#[tokio::test]
async fn a_tab_that_has_stopped_reading_holds_up_none_of_the_others() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let (id, long) = (alice.open_direct(&bob).await, "😀".repeat(10_000));
    let selection = "lastSequence message { body reactions { reactors { name avatarUrl } } metadata }";
    let mut stalled =
        bob.changes(Transport::WebSocket, None, &format!("{selection} message {{ {} }}", aliased(9, "body"))).await;
    let mut tabs = join_all((0..20).map(|_| bob.changes(Transport::WebSocket, None, "lastSequence"))).await;
    // Far fewer than a queue holds by number.
    for round in 0..50 {
        join_all((0..10).map(|_| alice.send(&id, &long))).await;
        for tab in &mut tabs {
            let events = tab.until(|event| event["lastSequence"] == round * 10 + 10).await;
            assert_eq!(pluck(&events, "lastSequence"), Value::from_iter(round * 10 + 1..=round * 10 + 10));
        }
    }
    let events = stalled.until(|event| event["reason"] == "RESYNC" || event["lastSequence"] == 500).await;
    assert!(items(&events).len() < 100, "its queue is bounded in bytes");
}

#[tokio::test]
async fn a_socket_that_has_stopped_reading_answers_holds_up_none_of_its_users_other_calls() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let ask = json!({"query": long_history(&alice).await(1)});
    for _ in 0..6 {
        let mut socket = Socket::open(&alice).await.unwrap();
        for id in 0..20 {
            socket.send(json!({"type": "subscribe", "id": id.to_string(), "payload": ask})).await;
        }
        // Until well after its writes have stalled. One that waited for that socket would take 40 s.
        for _ in 0..30 {
            timeout(10 * A_WHILE, alice.viewer("id")).await.expect("an answer");
        }
    }
}
