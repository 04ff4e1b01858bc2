//! Revoking a user's sessions, and the secondary secrets' settings.

use crate::support::*;

async fn cookie_of(server: &Server, user: &Client) -> Client {
    let response = user.http(Method::POST, "/session").send().await.unwrap();
    let cookie = response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    server.anonymous.with_header("cookie", cookie).with_header("origin", &server.anonymous.origin())
}

#[tokio::test]
async fn every_older_credential_is_refused_for_good_and_a_newer_one_is_not() {
    let mut server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let undated = server.anonymous.with_token(&token(json!({"sub": "alice", "iat": null})));
    let renaming = server.anonymous.with_token(&token(json!({"sub": "alice", "name": "Thief"})));
    let cookie = cookie_of(&server, &alice).await;
    for old in [&undated, &cookie] {
        old.viewer("id").await;
    }
    let (socket, sse) =
        (alice.changes(Transport::WebSocket, None, "").await, cookie.changes(Transport::Sse, None, "").await);

    server.backend.perform("revokeSessions", json!({"userId": "alice"})).await;
    let renewed = server.anonymous.with_token(&token(json!({"sub": "alice"})));
    let mut fresh = cookie_of(&server, &renewed).await.changes(Transport::Sse, None, "").await;
    assert_eq!((socket.finish().await.1, sse.finish().await.1), (End::Closed(4403), End::Cut));
    bob.send(&bob.open_direct(&alice).await, "Hello").await;
    assert_eq!(fresh.event().await["reason"], "MESSAGE_SENT");
    for old in [&cookie, &renaming] {
        assert_eq!(old.try_query("viewer").await, "UNAUTHENTICATED");
    }

    server.backend.set_active(&alice, false).await;
    server.backend.set_active(&alice, true).await;
    server.restart().await;
    for old in [&alice, &undated] {
        assert_eq!(old.try_query("viewer").await, "UNAUTHENTICATED");
        assert_eq!(old.post_form(form("a.txt", b"Words")).await.status, 401);
    }
    renewed.viewer("id").await;
    assert_eq!(server.backend.query(r#"user(id: "alice")"#, "name").await["name"], "Alice");
    assert_eq!(server.backend.try_mutate("revokeSessions", json!({"userId": "nobody"})).await, "NOT_FOUND");
}

#[tokio::test]
async fn a_wrong_secondary_secret_or_retention_stops_the_start_and_an_empty_one_is_none() {
    let mut sandbox = Sandbox::create().await;
    for (name, wrong) in [
        ("DENGON_JWT_SECRET_SECONDARY", "short"),
        ("DENGON_BACKEND_KEY_SECONDARY", "short"),
        ("DENGON_RETENTION", "730"),
        ("DENGON_RETENTION", "23h"),
    ] {
        sandbox.set(name, wrong);
        assert!(sandbox.refusal().await.contains(name), "{name}");
        sandbox.set(name, "");
    }
    let server = Server::launch(sandbox, "serve").await;
    assert_eq!(server.anonymous.with_token("").try_query("users").await, "UNAUTHENTICATED");
}

/// A lone `send` has no look-up of its own before it.
#[tokio::test]
async fn a_send_is_refused_first_of_all_for_a_token_that_has_just_been_revoked() {
    let server = Server::start_with(&[("DENGON_RATE_LIMIT", "1")]).await;
    let bob = server.user("bob").await;
    for case in ["good", "retry", "too-long", "elsewhere", "over-the-limit"] {
        let sender = server.user(case).await;
        let id = sender.open_direct(&bob).await;
        let first = draft(&id, "Hello");
        sender.perform("send", first.clone()).await;
        while case == "over-the-limit" && sender.try_mutate("send", first.clone()).await != "RATE_LIMITED" {}
        let input = match case {
            "retry" => first,
            "too-long" => draft(&id, &"a".repeat(10_001)),
            "elsewhere" => draft("c_1", "Again"),
            _ => draft(&id, "Again"),
        };
        server.backend.perform("revokeSessions", json!({"userId": case})).await;
        assert_eq!(sender.try_mutate("send", input).await, "UNAUTHENTICATED", "{case}");
        assert_eq!(bob.bodies(&id).await, json!(["Hello"]), "{case}");
    }
}

#[tokio::test]
async fn a_revoked_token_cannot_use_up_its_users_rate_limit() {
    let server = Server::start_with(&[("DENGON_RATE_LIMIT", "1")]).await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = bob.open_direct(&alice).await;
    server.backend.perform("revokeSessions", json!({"userId": "alice"})).await;
    for _ in 0..20 {
        assert_eq!(alice.try_mutate("send", draft(&id, "Thief")).await, "UNAUTHENTICATED");
    }
    let renewed = server.anonymous.with_token(&token(json!({"sub": "alice"})));
    for _ in 0..3 {
        renewed.send(&id, "Hello").await;
    }
}
