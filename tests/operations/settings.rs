//! Settings that change what the server accepts.

use crate::support::*;

#[tokio::test]
async fn a_wrong_setting_stops_the_start_and_is_named() {
    let wrong = [
        ("LISTEN", "127.0.0.1:port"),
        ("DATABASE_URL", "not a url"),
        ("JWT_SECRET", "one byte short of the length: 1"),
        ("BACKEND_KEY", "one-byte-short-of-the-length:-1"),
        ("BACKEND_KEY", "one-byte-short-of-the-length:-1\n"),
        ("PUBLIC_URL", "not a url"),
        ("ALLOWED_ORIGINS", "not an origin"),
        ("USERS_MAY_OPEN", "direct,broadcast"),
        ("RATE_LIMIT", "1.5 or so"),
    ];
    for (name, value) in wrong {
        let mut sandbox = Sandbox::create().await;
        sandbox.set(&format!("DENGON_{name}"), value);
        let mut process = sandbox.spawn(&["serve"]);
        assert!(!process.exit().await.success(), "{name}");
        // It may be named as the variable or as the flag.
        let message = process.stderr().to_uppercase().replace('-', "_");
        assert!(message.contains(name) && !message.contains("PANICKED"), "{name}: {message}");
    }
}

#[tokio::test]
async fn another_claim_can_name_the_user() {
    let server = Server::start_with(&[("DENGON_JWT_USER_CLAIM", "account")]).await;
    let caller = |credential: &str| server.anonymous.with_token(credential);
    assert_eq!(caller(&token(json!({"sub": "ignored", "account": "alice"}))).viewer("id").await["id"], "alice");
    assert_eq!(caller(&token(json!({"account": "bruno"}))).viewer("id").await["id"], "bruno");
    assert_eq!(caller(&token(json!({"sub": "alice"}))).try_query("viewer").await, "UNAUTHENTICATED");
    let printed = server.sandbox.run(&["token", "chloe"]).await;
    assert_eq!(caller(printed.trim()).viewer("id").await["id"], "chloe");
}

#[tokio::test]
async fn users_start_only_the_listed_kinds_but_carry_on_in_all() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let existing = [inquiry, customer.open_direct(&agent).await, customer.create_group(&[&agent]).await];
    for (allowed, stranger) in [("direct", "nadia"), ("group", "oscar"), ("inquiry", "rufus")] {
        server.sandbox.set("DENGON_USERS_MAY_OPEN", allowed);
        server.restart().await;
        let stranger = server.user(stranger).await;
        let openings = [
            ("direct", "openDirect", json!({"userId": stranger.id})),
            ("group", "createGroup", json!({"key": allowed, "title": "Choir", "memberIds": [manager.id]})),
            ("inquiry", "openInquiry", question(SHOP, "Hello")),
        ];
        for (kind, name, input) in openings {
            let expected = if kind == allowed { "OK" } else { "FORBIDDEN/BACKEND_ONLY" };
            assert_eq!(customer.try_mutate(name, input).await, expected, "{name} under {allowed}");
        }
        let backends = server.backend.create_group(&[&customer]).await;
        for id in existing.iter().chain([&backends]) {
            assert_eq!(customer.try_mutate("send", draft(id, "Hello")).await, "OK");
        }
    }
}

#[tokio::test]
async fn the_rate_limit_holds_back_one_users_writes() {
    let server = Server::start_with(&[("DENGON_RATE_LIMIT", "1")]).await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = server.backend.create_group(&[&alice, &bruno]).await;

    let replies = futures_util::future::join_all((0..40).map(|_| alice.try_mutate("send", draft(&id, "Hello")))).await;
    let refused: Vec<&Reply> = replies.iter().filter(|reply| **reply != "OK").collect();
    assert!((1..=35).contains(&refused.len()), "the burst is five, and {} of 40 were refused", refused.len());
    for reply in &refused {
        assert_eq!(**reply, "RATE_LIMITED");
        assert!(reply.extension("retryAfterMs").is_u64(), "{reply:?}");
    }
    assert_eq!(alice.conversation(&id, "lastSequence").await["lastSequence"], 40 - refused.len());

    assert_eq!(bruno.try_mutate("send", draft(&id, "Hello")).await, "OK");
    for _ in 0..12 {
        assert_eq!(server.backend.try_mutate("send", draft(&id, "Hello")).await, "OK");
    }
    // Being refused must not push the next turn further away.
    let retry = async || (alice.try_mutate("send", draft(&id, "Again")).await == "OK").then_some(());
    eventually("Alice's next turn", retry).await;
}

#[tokio::test]
async fn a_line_end_is_dropped_from_the_backend_key_and_reported_in_the_jwt_secret() {
    let mut server = Server::start_with(&[("DENGON_BACKEND_KEY", &format!(" {BACKEND_KEY}\r\n"))]).await;
    assert_eq!(server.backend.try_query("webhooks").await, "OK");
    assert!(!server.process.stderr().contains("white space"));
    let secret = server.sandbox.get("DENGON_JWT_SECRET").unwrap().to_owned();
    server.sandbox.set("DENGON_JWT_SECRET", &format!("{secret}\n"));
    server.restart().await;
    let log = server.process.stderr();
    assert!(log.contains("DENGON_JWT_SECRET begins or ends with white space") && !log.contains(&secret), "{log}");
    assert_eq!(
        server.anonymous.with_token(&token(json!({"sub": "alice"}))).try_query("viewer").await,
        "UNAUTHENTICATED"
    );
    assert!(server.process.stderr().contains("does not match DENGON_JWT_SECRET"));
}
