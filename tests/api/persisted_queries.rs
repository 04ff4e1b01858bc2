//! Automatic persisted queries, as Apollo's and urql's clients send them.

use aws_lc_rs::digest::{SHA256, digest};

use crate::support::*;

const VIEWER: &str = "{ viewer { id } }";
const NOT_FOUND: &str = "PersistedQueryNotFound";

fn hashed(query: &str) -> Value {
    json!({"persistedQuery": {"version": 1, "sha256Hash": hex::encode(digest(&SHA256, query.as_bytes()))}})
}

async fn post(caller: &Client, request: Value) -> Reply {
    let accept = "application/graphql-response+json, application/json;q=0.9";
    Reply::to(caller.http(Method::POST, "/graphql").header("accept", accept).json(&request)).await
}

#[tokio::test]
async fn a_query_is_asked_for_once_and_then_runs_by_its_hash_for_anyone_on_any_transport() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let by_hash = json!({"extensions": hashed(VIEWER)});
    let by_get = async || Reply::to(bruno.get(&[("extensions", &hashed(VIEWER).to_string())])).await;
    for miss in [post(&alice, by_hash.clone()).await, by_get().await] {
        assert_eq!((miss.status, &miss.body["errors"][0]["message"]), (200, &json!(NOT_FOUND)));
    }
    assert_eq!(post(&alice, with(&by_hash, json!({"query": VIEWER}))).await.field()["id"], "alice");
    assert_eq!(post(&bruno, by_hash.clone()).await.field()["id"], "bruno");
    assert_eq!(by_get().await.field()["id"], "bruno");
    assert_eq!(post(&server.anonymous, by_hash.clone()).await, "UNAUTHENTICATED");
    let mut socket = Socket::open(&bruno).await.unwrap();
    socket.send(json!({"type": "subscribe", "id": "1", "payload": by_hash})).await;
    assert_eq!(socket.receive().await.unwrap()["payload"]["data"]["viewer"]["id"], "bruno");
}

#[tokio::test]
async fn a_hash_opens_no_way_round_the_rules() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let mutation = "mutation { markNotificationsRead(input: {}) { __typename } }";
    assert_eq!(post(&alice, json!({"query": mutation, "extensions": hashed(VIEWER)})).await, "OK");
    let planted = post(&alice, json!({"extensions": hashed(VIEWER)})).await;
    assert_eq!(planted.body["errors"][0]["message"], NOT_FOUND);
    assert_eq!(post(&alice, json!({"query": mutation, "extensions": hashed(mutation)})).await, "OK");
    assert_eq!(Reply::to(alice.get(&[("extensions", &hashed(mutation).to_string())])).await.status, 405);
    for malformed in [json!(null), json!({"version": 1}), json!({"sha256Hash": 5})] {
        assert_eq!(post(&alice, json!({"extensions": {"persistedQuery": malformed}})).await, "BAD_USER_INPUT");
    }
}

#[tokio::test]
async fn the_cache_is_bounded() {
    let server = Server::start().await;
    let queries: Vec<String> = (0..100).map(|n| format!("{{ __typename }} #{n}{}", "x".repeat(100_000))).collect();
    for query in &queries {
        assert_eq!(post(&server.anonymous, json!({"query": query, "extensions": hashed(query)})).await, "OK");
    }
    let mut kept = 0;
    for query in &queries {
        kept += usize::from(post(&server.anonymous, json!({"extensions": hashed(query)})).await == "OK");
    }
    assert!((1..=84).contains(&kept), "8 MiB hold 83 of these, and {kept} were kept");
}
