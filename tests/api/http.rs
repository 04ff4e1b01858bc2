//! GraphQL over HTTP and SSE, and the routes beside it.

use crate::support::*;

const HIDE: &str = "mutation { setDirectMessagePolicy(input: {policy: NOBODY}) { __typename } }";

async fn assert_not_hidden(user: &Client) {
    assert_eq!(user.viewer("directMessagePolicy").await["directMessagePolicy"], "EVERYONE", "the mutation was run");
}

#[tokio::test]
async fn get_never_runs_a_mutation() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let both = format!("query Read {{ viewer {{ id }} }} {}", HIDE.replace("mutation", "mutation Write"));
    for parameters in [vec![("query", HIDE)], vec![("query", both.as_str()), ("operationName", "Write")]] {
        let response = alice.get(&parameters).send().await.unwrap();
        assert_eq!(response.status().as_u16(), 405);
        let streamed = alice.get(&parameters).header("accept", "text/event-stream").send().await.unwrap();
        assert!(streamed.text().await.unwrap().contains("errors"));
    }
    assert_not_hidden(&alice).await;
    let read = Reply::to(alice.get(&[("query", both.as_str()), ("operationName", "Read")])).await;
    assert_eq!(read.field(), json!({"id": "alice"}));
}

#[tokio::test]
async fn a_post_that_a_form_could_make_is_refused() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let post = || alice.http(Method::POST, "/graphql").body(json!({"query": HIDE}).to_string());
    for media_type in ["text/plain", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x"] {
        let reply = Reply::to(post().header("content-type", media_type)).await;
        assert_eq!(reply, "BAD_USER_INPUT", "{media_type}");
        assert_eq!(reply.status, 415, "{media_type}");
    }
    assert!(post().send().await.unwrap().status().is_client_error(), "without a media type");
    assert_not_hidden(&alice).await;
    assert_eq!(Reply::to(post().header("content-type", "application/json; charset=utf-8")).await, "OK");
}

#[tokio::test]
async fn a_malformed_request_is_a_coded_400() {
    let server = Server::start().await;
    let alice = server.user("alice").await.with_header("content-type", "application/json");
    for body in ["", "{", "{}", r#"{"query": 1}"#, r#"{"query": "{ __typename }", "variables": []}"#] {
        let reply = Reply::to(alice.http(Method::POST, "/graphql").body(body)).await;
        assert_eq!(reply, "BAD_USER_INPUT", "{body}");
        assert_eq!(reply.status, 400, "{body}");
    }
}

#[tokio::test]
async fn the_status_of_an_invalid_document_depends_on_the_media_type() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    for (media_type, status) in [("application/json", 200), ("application/graphql-response+json", 400)] {
        let caller = alice.with_header("accept", media_type);
        for document in ["{ viewer {", "{ noSuchField }"] {
            let reply = caller.execute(document, json!({})).await;
            assert_eq!(reply, "BAD_USER_INPUT", "{document}");
            assert_eq!((reply.status, reply.body.get("data")), (status, None), "{media_type} {document}");
        }
        let response = caller.post("{ viewer { id } }", json!({})).send().await.unwrap();
        assert!(response.headers()["content-type"].to_str().unwrap().starts_with(media_type));
    }
}

#[tokio::test]
async fn a_request_over_one_mebibyte_is_refused() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let padded = format!("{HIDE}{}", " ".repeat(1 << 20));
    // The server may hang up while the body is still being written, which loses its answer.
    let body = eventually("the refusal", async || {
        let response = alice.post(&padded, json!({})).send().await.ok()?;
        response.json::<Value>().await.ok()
    })
    .await;
    assert_eq!(body["errors"][0]["extensions"]["code"], "BAD_USER_INPUT");
    assert_not_hidden(&alice).await;
}

#[tokio::test]
async fn sse_by_get_is_left_alone_by_proxies() {
    let server = Server::start().await;
    let alice = server.user("alice").await.with_header("accept", "text/event-stream");
    let request = alice.get(&[("query", "subscription { conversationChanged { reason } }")]);
    let response = request.header("accept-encoding", "gzip").send().await.unwrap();
    let headers = response.headers();
    assert!(headers["content-type"].to_str().unwrap().starts_with("text/event-stream"));
    assert_eq!(headers["cache-control"], "no-cache");
    assert_eq!(headers["x-accel-buffering"], "no");
    assert!(!headers.contains_key("content-encoding"));
}

#[tokio::test]
async fn a_query_over_sse_is_one_event_and_complete() {
    let server = Server::start().await;
    let stream = server.user("alice").await.subscribe(Transport::Sse, "{ viewer { id } }").await;
    assert_eq!(stream.finish().await, (json!([{"id": "alice"}]), End::Complete));
}

#[tokio::test]
async fn health_limits_and_graphiql_are_public() {
    let server = Server::start().await;
    let anyone = &server.anonymous;
    for path in ["/healthz", "/readyz"] {
        assert!(anyone.http(Method::GET, path).send().await.unwrap().status().is_success(), "{path}");
    }
    let info = anyone.query("serverInfo", "version limits { bodyLength pageSize groupMembers }").await;
    let limits = json!({"bodyLength": 10_000, "pageSize": 100, "groupMembers": 1000});
    assert_eq!(info, json!({"version": env!("CARGO_PKG_VERSION"), "limits": limits}));

    let page = anyone.http(Method::GET, "/graphql").header("accept", "text/html,*/*;q=0.8").send().await.unwrap();
    let html = page.text().await.unwrap();
    assert!(html.to_lowercase().contains("graphiql"));
    let tags = html.split('<').filter_map(|rest| Some(rest.split_once('>')?.0));
    for tag in tags.filter(|tag| tag.starts_with("script") || tag.starts_with("link")) {
        assert!(!tag.contains("https://") || tag.contains("integrity="), "an asset is not pinned: {tag}");
    }
}

#[tokio::test]
async fn the_screens_are_served_under_a_policy_and_nothing_else_is() {
    let server = Server::start().await;
    let get = async |path: &str| server.anonymous.http(Method::GET, path).send().await.unwrap();
    let page = get("/").await;
    assert!(page.headers()["content-security-policy"].to_str().unwrap().contains("script-src 'self';"));
    let again = server.anonymous.http(Method::GET, "/").header("if-none-match", &page.headers()["etag"]);
    assert_eq!(again.send().await.unwrap().status(), 304);
    assert_eq!(get("/web/widget.js").await.headers()["access-control-allow-origin"], "*");
    for path in ["/web/missing.js", "/web/..%2Fbenches%2Frun.mjs", "/web/client/package.json", "/web/%FF"] {
        assert_eq!(get(path).await.status(), 404, "{path}");
    }
}
