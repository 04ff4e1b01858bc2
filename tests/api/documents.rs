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

#[tokio::test]
async fn a_document_that_has_passed_validation_is_still_refused_with_wrong_variables() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let document = "mutation ($first: SendInput!, $level: SetNotificationLevelInput!, $size: Int) {
        send(input: $first) { replayed }
        setNotificationLevel(input: $level) { conversation { members(first: $size) { nodes { role } } } } }";
    let right = || json!({"first": draft(&id, "Hello"), "level": {"conversationId": id, "level": "ALL"}, "size": 1});
    for _ in 0..2 {
        assert_eq!(alice.execute(document, right()).await, "OK");
    }
    let wrong = [
        json!({"level": {"conversationId": id, "level": "LOUD"}}),
        json!({"level": {"conversationId": id, "level": "DIRECT"}}),
        json!({"level": {"conversationId": id, "level": null}}),
        json!({"level": {"conversationId": id, "levels": "ALL"}}),
        json!({"level": {"conversationId": id}}),
        json!({"level": {"conversationId": true, "level": "ALL"}}),
        json!({"size": "1"}),
        json!({"size": [1]}),
    ];
    for change in wrong {
        // Twice, since a refusal must not be remembered as a pass either.
        for _ in 0..2 {
            let reply = alice.execute(document, with(&right(), change.clone())).await;
            assert_eq!(reply, "BAD_USER_INPUT", "{change}");
            assert!(reply.body.get("data").is_none(), "{change}: {reply:?}");
        }
    }
    assert_eq!(alice.bodies(&id).await, json!(["Hello", "Hello"]), "a refused request has run its first field");
}

#[tokio::test]
async fn a_wrong_literal_is_found_once_the_variable_beside_it_is_given() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let document =
        "query ($key: String) { viewer { id } conversations(filter: {key: $key, unreadOnly: 1}) { nodes { id } } }";
    alice.execute(document, json!({})).await;
    let reply = alice.execute(document, json!({"key": "a"})).await;
    assert!(reply == "BAD_USER_INPUT" && reply.body.get("data").is_none(), "{reply:?}");
}

/// `messages` writes its own objects, and `messageChanges` leaves them to the library.
#[tokio::test]
async fn a_page_holds_what_the_library_would_have_written() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let bodies = [r#"["a", {"b": null}]"#, "123", "null", "\"\\u0041\\\" \u{1}\t\u{7f}\u{2028} 伝言 👨‍👩‍👧 ?; $1 LIMIT ?"];
    for body in bodies {
        let content = json!({"body": body, "metadata": {"body": body, "large": i64::MAX}});
        alice.perform("send", saying(&id, content)).await;
    }
    assert_eq!(bruno.bodies(&id).await, json!(bodies));
    let wide: String = (0..70).map(|number| format!("a{number}: sequence ")).collect();
    let selections = [
        "body metadata sequence editedAt actingAs { __typename name } sender { role }",
        "viewerCanEdit id viewerCanDelete text: body reactions { reactors { name } } mentions { name }",
        "id ... { id __typename } ... on Message { __typename sequence } id sender { name } sender { role }",
        "id @skip(if: true) actingAs { name @include(if: false) }",
        &wide,
    ];
    for selection in selections {
        let document = format!(
            "{{ messages(conversationId: {id:?}) {{ nodes {{ ...F }} edges {{ node {{ ...F }} }} }}
            messageChanges(conversationId: {id:?}, afterRevision: 0) {{ messages {{ ...F }} }} }} fragment F on Message {{ {selection} }}"
        );
        let text = alice.post(&document, json!({})).send().await.unwrap().text().await.unwrap();
        let answer: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(answer.to_string(), text, "a key is repeated");
        let (page, expected) = (&answer["data"]["messages"], &answer["data"]["messageChanges"]["messages"]);
        assert_eq!(expected.as_array().map(Vec::len), Some(bodies.len()), "{text}");
        // As text, so that the order of the keys counts too.
        assert_eq!(page["nodes"].to_string(), expected.to_string());
        assert_eq!(page["edges"][3]["node"].to_string(), expected[3].to_string());
    }
}
