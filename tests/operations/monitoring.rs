//! The log and the metrics.

use crate::support::*;

#[tokio::test]
async fn the_log_has_request_ids_and_never_words_or_credentials() {
    let server = Server::start_with(&[("DENGON_LOG_FORMAT", "json"), ("RUST_LOG", "trace")]).await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    let mut stream = bob.changes(Transport::WebSocket, None, "message { body }").await;
    alice.with_header("x-request-id", "from-the-proxy").send(&id, "Confidential").await;
    stream.event().await;
    server.backend.try_query("webhooks").await;
    let search = bob
        .with_header("x-request-id", "not \"fit\"")
        .get(&[("query", r#"{ searchMessages(query: "Confidential") { __typename } }"#)]);
    let made = search.send().await.unwrap().headers()["x-request-id"].to_str().unwrap().to_owned();
    assert_eq!(made.len(), 16);

    let log = server.process.stderr();
    let whole_lines = log[..log.rfind('\n').unwrap()].lines();
    let ids = pluck(&whole_lines.map(|line| serde_json::from_str::<Value>(line).unwrap()).collect(), "span/request_id");
    assert!(items(&ids).contains(&json!("from-the-proxy")) && items(&ids).contains(&json!(made)));
    for secret in ["Confidential", BACKEND_KEY, "eyJ"] {
        assert!(!log.contains(secret), "the log holds {secret}");
    }
}

#[tokio::test]
async fn metrics_count_what_happens_and_are_the_backends_alone() {
    let server = Server::start().await;
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    // The server's own 404, so the call stays queued.
    let hook = json!({"id": "1", "url": format!("{}/nowhere", server.backend.origin()), "events": ["MESSAGE_SENT"]});
    server.backend.perform("upsertWebhook", hook).await;
    let _stream = customer.changes(Transport::Sse, None, "").await;
    customer.send(&inquiry, "Hello").await;
    assert_eq!(Reply::to(customer.http(Method::GET, "/metrics")).await, "FORBIDDEN/BACKEND_ONLY");
    let text = server.backend.http(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    let value =
        |name: &str| text.lines().find_map(|line| line.strip_prefix(&format!("dengon_{name} "))?.parse::<f64>().ok());
    let ones =
        [r#"http_requests_total{status="403"}"#, r#"errors_total{code="FORBIDDEN"}"#, "open_streams", "outbox_depth"];
    for name in ones {
        assert_eq!(value(name), Some(1.0), "{name} in {text}");
    }
    // Four first sign-ins, the inquiry and the send.
    assert_eq!(value("batch_size_sum"), Some(6.0), "{text}");
    for name in [r#"operation_seconds_count{kind="mutation"}"#, "event_lag_seconds_count", "outbox_age_seconds"] {
        assert!(value(name) > Some(0.0), "{name} in {text}");
    }
}
