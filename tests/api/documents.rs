//! How documents are run, above all where the GraphQL library would get it wrong if left to itself.

use crate::support::*;

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

/// Checks every way in, since each could have been left without the limit.
async fn assert_refused_everywhere(user: &Client, document: &str) {
    let reply = user.execute(document, json!({})).await;
    assert_eq!(reply, "BAD_USER_INPUT");
    assert!(reply.body["data"].is_null());
    for transport in Transport::BOTH {
        let (events, end) = user.subscribe(transport, document).await.finish().await;
        assert_eq!(events, json!([]));
        assert!(matches!(&end, End::Refused(code) if code.starts_with("BAD_USER_INPUT")), "{transport:?}: {end:?}");
    }
    assert_eq!(user.try_query("viewer").await, "OK", "the server must carry on");
}

#[tokio::test]
async fn deep_nesting_is_refused_before_it_overflows_the_stack() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let documents = [
        format!("{{ inbox(id: {}) {{ id }} }}", nest("[", "1", "]", 2000)),
        format!("{{ inbox(id: {}) {{ id }} }}", nest("{a:", "1", "}", 2000)),
        format!("{{ inbox(id: {}", "[".repeat(20_000)),
        format!("query ($a: {}) {{ __typename }}", nest("[", "ID", "]", 2000)),
        format!(r#"{{ inbox(id: "a") {{ {} }} }}"#, nest("supervisor {", "id", "}", 2000)),
        format!("{{ {} }}", nest("... {", "__typename", "}", 2000)),
        // Closing brackets in a string or a comment must not make up for real opening ones.
        format!("{{ inbox(id: {}) {{ id }} }}", nest("[\"\\\"]\" #]\n", "1", "]", 2000)),
        format!("{{ inbox(id: {}) {{ id }} }}", nest(r#"[""""]""" "#, "1", "]", 2000)),
    ];
    for document in documents {
        assert_refused_everywhere(&alice, &document).await;
    }
}

#[tokio::test]
async fn deeply_nested_variables_are_refused() {
    let server = Server::start().await;
    let alice = server.user("alice").await.with_header("content-type", "application/json");
    let body = format!(r#"{{"query": "{{ __typename }}", "variables": {{"a": {}}}}}"#, nest("[", "", "]", 20_000));
    assert_eq!(Reply::to(alice.http(Method::POST, "/graphql").body(body)).await, "BAD_USER_INPUT");
    assert_eq!(alice.try_query("viewer").await, "OK");
}

#[tokio::test]
async fn brackets_in_strings_and_comments_are_not_nesting() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let brackets = "[{(".repeat(80);
    let literals =
        [format!(r#""\"{brackets}""#), format!(r#""""a "{brackets}""""#), format!("# {brackets}\n \"plain\"")];
    for literal in literals {
        assert_eq!(alice.try_query(&format!("conversations(filter: {{key: {literal}}})")).await, "OK", "{literal}");
    }
}

#[tokio::test]
async fn fragments_that_explode_or_never_end_are_refused() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let chain = |length: usize, spreads: usize| {
        let link = |n: usize| format!("fragment F{n} on Query {{ {} }}", format!("...F{} ", n + 1).repeat(spreads));
        let links: Vec<String> = (0..length).map(link).collect();
        format!("{} fragment F{length} on Query {{ __typename }}", links.join(" "))
    };
    let documents = [
        format!("{{ ...F0 }} {}", chain(50, 2)),
        format!("{{ ...F0 }} {}", chain(5000, 1)),
        // Validation walks fragments that no operation uses, too.
        format!("{{ __typename }} {}", chain(50, 2)),
        "{ ...A } fragment A on Query { ...B } fragment B on Query { ...A }".to_owned(),
    ];
    for document in documents {
        assert_refused_everywhere(&alice, &document).await;
    }
}

#[tokio::test]
async fn a_costly_query_is_refused_even_when_its_sizes_are_variables() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let list = "conversations(first: $size) { nodes { members(first: $size) { nodes { user { id name } } } } }";
    let aliases: Vec<String> = (0..500).map(|number| format!("a{number}: {list}")).collect();
    assert_refused_everywhere(&alice, &format!("query ($size: Int = 100) {{ {} }}", aliases.join(" "))).await;
}

#[tokio::test]
async fn a_repeated_mutation_field_runs_once() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    // A second run would answer `replayed: true`.
    let documents = [
        "mutation ($i: SendInput!) { send(input: $i) { message { body } } send(input: $i) { replayed } }",
        "mutation ($i: SendInput!) { send(input: $i) { message { body } } ...F }
            fragment F on Mutation { send(input: $i) { replayed } }",
    ];
    for document in documents {
        let payload = alice.execute(document, json!({"i": draft(&id, "Once")})).await.field();
        assert_eq!(payload, json!({"message": {"body": "Once"}, "replayed": false}));
    }
}

#[tokio::test]
async fn aliased_mutations_run_in_order_and_see_each_other() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let document = "mutation ($one: SendInput!, $two: SendInput!) {
        b: send(input: $one) { conversation { lastReadSequence lastMessage { body } } }
        a: send(input: $two) { conversation { lastReadSequence lastMessage { body } } }
    }";
    let body = alice.execute(document, json!({"one": draft(&id, "One"), "two": draft(&id, "Two")})).await.body;
    assert_eq!(body["data"]["b"]["conversation"], json!({"lastReadSequence": 1, "lastMessage": {"body": "One"}}));
    assert_eq!(body["data"]["a"]["conversation"], json!({"lastReadSequence": 2, "lastMessage": {"body": "Two"}}));
}

#[tokio::test]
async fn include_and_skip_honour_a_variables_default() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let document =
        "query ($on: Boolean = true) { viewer { included: id @include(if: $on) skipped: id @skip(if: $on) } }";
    // The same text each time, so that a cache of documents must not remember the variables.
    for (variables, expected) in [
        (json!({}), json!({"included": "alice"})),
        (json!({"on": false}), json!({"skipped": "alice"})),
        (json!({}), json!({"included": "alice"})),
    ] {
        assert_eq!(alice.execute(document, variables).await.field(), expected);
    }
}

#[tokio::test]
async fn a_subscription_can_be_selected_through_a_fragment() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let documents = [
        "subscription { ...F } fragment F on Subscription { change: conversationChanged { reason } }",
        "subscription { ... on Subscription { conversationChanged { reason } } }",
        "subscription { ... { conversationChanged { reason } } }",
    ];
    for transport in Transport::BOTH {
        for document in documents {
            assert_eq!(alice.subscribe(transport, document).await.event().await, json!({"reason": "RESYNC"}));
        }
    }
}

#[tokio::test]
async fn two_fields_cannot_share_a_name() {
    let server = Server::start().await;
    let document = "{ viewer { a: id ... on Viewer { a: unreadMessageCount } } }";
    assert_eq!(server.user("alice").await.execute(document, json!({})).await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn a_document_that_validation_would_blow_up_is_refused_before_it() {
    let server = Server::start().await;
    let many = |count: usize, part: &dyn Fn(usize) -> String| (0..count).map(part).collect::<Vec<_>>().join(" ");
    let long_name =
        format!("query {}({}) {{ __typename }}", "n".repeat(200_000), many(2_500, &|n| format!("$v{n}: ID")));
    let uses = |count| format!("fragment F on Query {{ user(id: [{}]) {{ id }} }}", "$v ".repeat(count));
    let many_operations = format!("{} {}", many(1_500, &|n| format!("query Q{n} {{ ...F }}")), uses(2_000));
    let unused_fragment = format!("query ($v: String) {{ __typename }} {}", uses(1_000));
    for document in [long_name, many_operations, unused_fragment] {
        let reply = server.anonymous.execute(&document, json!({"v": "v".repeat(500_000)})).await;
        assert_eq!(reply, "BAD_USER_INPUT/TOO_MANY");
    }
    let conflicts =
        format!("query A {{ __typename }} query B {{ a: {} {} }}", "f".repeat(500_000), "a: b ".repeat(5_000));
    assert!(
        text(&server.anonymous.execute(&conflicts, json!({})).await.body["errors"][0]["message"]).contains("long name")
    );
}
