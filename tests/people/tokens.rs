//! User tokens under the shared secret, and the profiles that they carry.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::support::*;

async fn profile(server: &Server, claims: Value) -> Value {
    let user = server.anonymous.with_token(&token(with(&claims, json!({"sub": "alice"}))));
    user.viewer("user { name avatarUrl }").await["user"].take()
}

#[tokio::test]
async fn a_token_needs_a_user_and_a_current_validity() {
    let server = Server::start().await;
    let cases = [
        (json!({"iat": now() + 30, "nbf": now() + 30}), "OK"),
        (json!({"iss": "anyone", "aud": "anything"}), "OK"),
        (json!({"iat": now() + 300}), "UNAUTHENTICATED"),
        (json!({"nbf": now() + 300}), "UNAUTHENTICATED"),
        (json!({"exp": now() - 1}), "UNAUTHENTICATED"),
        (json!({"exp": null}), "UNAUTHENTICATED"),
        (json!({"sub": null}), "UNAUTHENTICATED"),
        (json!({"sub": ""}), "UNAUTHENTICATED"),
        (json!({"sub": "a\u{0}b"}), "UNAUTHENTICATED"),
        (json!({"sub": "a".repeat(256)}), "UNAUTHENTICATED"),
    ];
    for (claims, expected) in cases {
        let claims = with(&json!({"sub": "alice"}), claims);
        assert_eq!(server.anonymous.with_token(&token(claims.clone())).try_query("viewer").await, expected, "{claims}");
    }
}

#[tokio::test]
async fn a_token_needs_its_own_signature() {
    let server = Server::start().await;
    let (alices, brunos) = (token(json!({"sub": "alice"})), token(json!({"sub": "bruno"})));
    // Accepted first, in case a cache remembers too little of it.
    assert_eq!(server.anonymous.with_token(&alices).try_query("viewer").await, "OK");
    let (alices, brunos): (Vec<&str>, Vec<&str>) = (alices.split('.').collect(), brunos.split('.').collect());
    let unsigned = URL_SAFE_NO_PAD.encode(r#"{"alg":"none"}"#);
    let forgeries =
        [[alices[0], brunos[1], alices[2]], [alices[0], alices[1], brunos[2]], [unsigned.as_str(), alices[1], ""]];
    for parts in forgeries {
        assert_eq!(server.anonymous.with_token(&parts.join(".")).try_query("viewer").await, "UNAUTHENTICATED");
    }
}

#[tokio::test]
async fn no_credential_is_read_from_the_url() {
    let server = Server::start().await;
    let credential = token(json!({"sub": "alice"}));
    for name in ["token", "access_token", "authorization"] {
        let request = server.anonymous.get(&[("query", "{ viewer { id } }"), (name, credential.as_str())]);
        assert_eq!(Reply::to(request).await, "UNAUTHENTICATED", "{name}");
    }
}

#[tokio::test]
async fn simultaneous_first_requests_create_one_user() {
    let server = Server::start().await;
    let alice = server.anonymous.with_token(&token(json!({"sub": "idp|Älice 1"})));
    for viewer in futures_util::future::join_all((0..10).map(|_| alice.viewer("user { id name }"))).await {
        assert_eq!(viewer["user"], json!({"id": "idp|Älice 1", "name": "idp|Älice 1"}));
    }
}

#[tokio::test]
async fn the_newest_token_and_then_the_backend_own_the_profile() {
    let mut server = Server::start().await;
    let picture = |name: &str| format!("https://example.com/{name}.png");
    let claims = |name: &str, age: u64| json!({"name": name, "picture": picture(name), "iat": now() - age});
    assert_eq!(profile(&server, claims("middle", 200)).await["name"], "middle");
    server.restart().await;
    assert_eq!(profile(&server, claims("old", 300)).await, json!({"name": "middle", "avatarUrl": picture("middle")}));

    server.backend.perform("upsertUsers", json!({"users": [{"id": "alice", "avatarUrl": picture("official")}]})).await;
    assert_eq!(profile(&server, claims("new", 100)).await, json!({"name": "new", "avatarUrl": picture("official")}));
}

#[tokio::test]
async fn an_unusable_claim_is_ignored() {
    let server = Server::start().await;
    let unusable = [
        json!({"name": "n".repeat(256), "picture": "javascript:void(0)"}),
        json!({"name": {"given": "Alice"}, "picture": 7}),
        json!({"name": "A\u{0}", "picture": "/relative.png"}),
    ];
    for claims in unusable {
        assert_eq!(profile(&server, claims).await, json!({"name": "alice", "avatarUrl": null}));
    }
}

#[tokio::test]
async fn a_fresh_token_does_not_revive_an_inactive_user() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    server.backend.set_active(&alice, false).await;
    let again = server.anonymous.with_token(&token(json!({"sub": "alice", "iat": now() + 10})));
    for caller in [&alice, &again] {
        assert_eq!(caller.try_query("viewer").await, "UNAUTHENTICATED");
    }
    server.backend.set_active(&alice, true).await;
    assert_eq!(alice.try_query("viewer").await, "OK");
}

#[tokio::test]
async fn a_fault_in_saving_a_profile_is_not_hidden() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    server.sandbox.refuse_rows("account", "name = 'Alicia'").await;
    let renamed = alice.with_token(&token(json!({"sub": "alice", "name": "Alicia", "iat": now() + 5})));
    assert_eq!(renamed.try_query("viewer").await, "INTERNAL");
}

#[tokio::test]
async fn a_newer_token_that_changes_nothing_still_outdates_the_ones_before_it() {
    let (server, start) = (Server::start().await, now() - 100);
    let name_after = async |name: &str, iat: u64| {
        let user = server.anonymous.with_token(&token(json!({"sub": "alice", "name": name, "iat": iat})));
        user.viewer("user { name }").await["user"]["name"].take()
    };
    assert_eq!(name_after("Alice", start).await, "Alice");
    for round in 1..20 {
        assert_eq!(name_after("Alice", start + 2 * round).await, "Alice");
        assert_eq!(name_after("Former", start + 2 * round - 1).await, "Alice");
    }
}

#[tokio::test]
async fn a_send_goes_out_under_the_name_that_its_token_brings_back() {
    let server = Server::start().await;
    let (alice, bob) =
        (server.anonymous.with_token(&token(json!({"sub": "alice", "name": "Alice"}))), server.user("bob").await);
    let id = alice.open_direct(&bob).await;
    for name in [json!("Ms Abe"), Value::Null] {
        server.backend.perform("upsertUsers", json!({"users": [{"id": "alice", "name": name}]})).await;
        alice.send(&id, "Hello").await;
    }
    assert_eq!(pluck(&bob.history(&id, "actingAs { name }").await, "actingAs/name"), json!(["Ms Abe", "Alice"]));
}
