//! The session cookie, and the origins from which it counts.

use crate::support::*;

const APP: &str = "https://app.example.com";
const CHANGES: &str = "subscription { conversationChanged { reason } }";

async fn set_cookie(caller: &Client, method: Method) -> String {
    let response = caller.http(method, "/session").send().await.unwrap();
    assert_eq!(response.status().as_u16(), 204);
    response.headers()["set-cookie"].to_str().unwrap().to_owned()
}

/// A caller who has Alice's cookie and no token.
async fn browser(server: &Server) -> Client {
    let header = set_cookie(&server.user("alice").await, Method::POST).await;
    server.anonymous.with_header("cookie", &format!("theme=dark; {}", header.split(';').next().unwrap()))
}

/// `expected` is "OK" if the cookie counts from this origin, and otherwise "UNAUTHENTICATED".
async fn assert_outcome_from(browser: &Client, origin: &str, expected: &str) {
    let page = browser.with_header("origin", origin);
    assert_eq!(page.try_mutate("markNotificationsRead", json!({})).await, expected, "POST from {origin}");
    assert_eq!(Reply::to(page.get(&[("query", "{ viewer { id } }")])).await, expected, "GET from {origin}");
    for transport in Transport::BOTH {
        let mut stream = page.subscribe(transport, CHANGES).await;
        if expected == "OK" {
            assert_eq!(stream.event().await["reason"], "RESYNC");
        } else {
            let (events, end) = stream.finish().await;
            assert!(items(&events).is_empty() && end.is_unauthenticated(), "{transport:?} from {origin}: {end:?}");
        }
    }
}

#[tokio::test]
async fn the_cookie_is_hidden_from_scripts_and_lasts_as_long_as_the_token() {
    let server = Server::start().await;
    let alice = server.anonymous.with_token(&token(json!({"sub": "alice", "exp": now() + 900})));
    let seconds_left = |header: String| {
        let cookie = cookie::Cookie::parse(header).unwrap();
        let until_expiry = cookie.expires_datetime().map(|at| at.unix_timestamp() - now() as i64);
        cookie.max_age().map(|age| age.whole_seconds()).or(until_expiry).unwrap()
    };
    let header = set_cookie(&alice, Method::POST).await;
    assert!(header.contains("HttpOnly") && header.contains("SameSite=Lax"), "{header}");
    assert!((800..=900).contains(&seconds_left(header)));
    assert!(seconds_left(set_cookie(&alice, Method::DELETE).await) <= 0);
}

#[tokio::test]
async fn only_a_users_token_buys_a_cookie() {
    let server = Server::start().await;
    for (caller, status, outcome) in [(&server.anonymous, 401, "UNAUTHENTICATED"), (&server.backend, 403, "FORBIDDEN")]
    {
        let reply = Reply::to(caller.http(Method::POST, "/session")).await;
        assert_eq!(reply, outcome);
        assert_eq!(reply.status, status);
    }
    let header = set_cookie(&server.user("alice").await, Method::POST).await;
    let cookie = format!("{}={BACKEND_KEY}", header.split_once('=').unwrap().0);
    let page = server.anonymous.with_header("cookie", &cookie).with_header("origin", &server.anonymous.origin());
    assert_eq!(page.try_query(r#"user(id: "alice")"#).await, "UNAUTHENTICATED", "the backend key is no cookie");
}

#[tokio::test]
async fn a_cookie_counts_from_the_own_origin_and_the_allowed_ones() {
    let server = Server::start_with(&[("DENGON_ALLOWED_ORIGINS", APP)]).await;
    let browser = browser(&server).await;
    assert_outcome_from(&browser, &browser.origin(), "OK").await;
    assert_outcome_from(&browser, APP, "OK").await;
    for origin in ["http://app.example.com", "https://app.example.com:8443", "http://127.0.0.1", "null"] {
        assert_outcome_from(&browser, origin, "UNAUTHENTICATED").await;
    }
}

#[tokio::test]
async fn without_an_origin_a_cookie_counts_on_get_alone() {
    let server = Server::start().await;
    let browser = browser(&server).await;
    assert_eq!(Reply::to(browser.get(&[("query", "{ viewer { id } }")])).await.field()["id"], "alice");
    assert_eq!(browser.try_query("viewer").await, "UNAUTHENTICATED");
}

#[tokio::test]
async fn the_public_url_replaces_the_host_as_the_own_origin() {
    let server = Server::start_with(&[("DENGON_PUBLIC_URL", "https://chat.example.com/dengon")]).await;
    let browser = browser(&server).await;
    assert_outcome_from(&browser, "https://chat.example.com", "OK").await;
    assert_outcome_from(&browser, &browser.origin(), "UNAUTHENTICATED").await;
}

#[tokio::test]
async fn cors_names_only_allowed_origins() {
    let origins = format!("https://admin.example.com,{APP}");
    let server = Server::start_with(&[("DENGON_ALLOWED_ORIGINS", origins.as_str())]).await;
    let alice = server.user("alice").await;
    for (origin, allowed) in [(APP, true), ("https://elsewhere.example.com", false)] {
        let preflight = |path: &str, method: &'static str| {
            let request = server.anonymous.http(Method::OPTIONS, path).header("access-control-request-method", method);
            request.header("access-control-request-headers", "authorization")
        };
        let requests = [
            preflight("/graphql", "POST"),
            preflight("/session", "DELETE"),
            alice.post("{ viewer { id } }", json!({})),
        ];
        for request in requests {
            let response = request.header("origin", origin).send().await.unwrap();
            let header = |name: &str| response.headers().get(name).map(|value| value.to_str().unwrap().to_owned());
            assert_eq!(header("access-control-allow-origin"), allowed.then(|| origin.to_owned()));
            if allowed {
                assert_eq!(header("access-control-allow-credentials").as_deref(), Some("true"));
            }
        }
    }
}
