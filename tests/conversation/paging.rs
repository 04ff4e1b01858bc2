//! Pages, cursors and the filters of the viewer's own list.

use crate::support::*;

/// Walks a connection two items at a time. `document` has `PAGE` for its selection, takes `$first` and `$after`,
/// and calls the connection `list` unless it is a root field.
async fn assert_pages_add_up(caller: &Client, document: &str, node: &str, total: usize) {
    let page_info = "pageInfo { hasNextPage startCursor endCursor }";
    let selection = format!("{{ nodes {{ {node} }} edges {{ cursor node {{ {node} }} }} {page_info} }}");
    let document = format!("query ($first: Int, $after: String) {{ {} }}", document.replace("PAGE", &selection));
    let page = async |first: usize, after: Value| {
        let root = caller.execute(&document, json!({"first": first, "after": after})).await.field();
        root.get("list").unwrap_or(&root).clone()
    };

    let whole = page(total, Value::Null).await;
    assert_eq!(items(&whole).len(), total, "{document}");
    assert_eq!(whole["pageInfo"]["hasNextPage"], false, "{document}");
    let mut after = Value::Null;
    for (index, expected) in items(&whole).chunks(2).enumerate() {
        let part = page(2, after).await;
        assert_eq!(items(&part), expected, "{document}");
        assert_eq!(pluck(&part["edges"], "node"), part["nodes"]);
        let cursors = (&part["edges"][0]["cursor"], &part["edges"][expected.len() - 1]["cursor"]);
        let (hint, more) = (&part["pageInfo"], 2 * (index + 1) < total);
        assert_eq!(*hint, json!({"hasNextPage": more, "startCursor": cursors.0, "endCursor": cursors.1}));
        after = hint["endCursor"].clone();
    }
    let beyond = page(2, after).await;
    assert_eq!(beyond["pageInfo"], json!({"hasNextPage": false, "startCursor": null, "endCursor": null}));
}

#[tokio::test]
async fn every_connection_can_be_walked() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let peers = server.users(["bruno", "chloe", "dario", "edith", "felix"]).await;
    // The members join in one instant, so their order needs a tie-breaker.
    let group = alice.create_group(&peers.each_ref()).await;
    for peer in &peers {
        server.backend.upsert_shop(&peer.id, None).await;
        server.backend.set_staff(&peer.id, &alice, "AGENT").await;
        peer.open_inquiry(&peer.id).await;
        peer.send(&peer.open_direct(&alice).await, "Hello").await;
        alice.send(&group, "Hello").await;
        alice.set_blocked(peer, true).await;
    }

    let range = "first: $first, after: $after";
    let lists = [
        (format!("conversations({range}) PAGE"), "id", 6),
        (format!("conversations(filter: {{unreadOnly: true}}, {range}) PAGE"), "id", 5),
        (format!("inquiryInbox({range}) PAGE"), "id", 5),
        (format!("inquiryInbox(order: LONGEST_WAITING_FIRST, {range}) PAGE"), "id", 5),
        (format!("inquiryInbox(filter: {{unreadOnly: true}}, {range}) PAGE"), "id", 5),
        (format!("notifications({range}) PAGE"), "id", 10),
        (format!("messages(conversationId: {group:?}, {range}) PAGE"), "id", 5),
        (format!("viewer {{ list: inboxes({range}) PAGE }}"), "id", 5),
        (format!("viewer {{ list: blockedUsers({range}) PAGE }}"), "id", 5),
        (format!("conversation(id: {group:?}) {{ list: members({range}) PAGE }}"), "user { id }", 6),
    ];
    for (document, node, total) in lists {
        assert_pages_add_up(&alice, &document, node, total).await;
    }
}

#[tokio::test]
async fn a_cursor_keeps_its_place_when_its_item_moves() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let mut groups = Vec::new();
    for _ in 0..4 {
        groups.push(alice.create_group(&[&bruno]).await);
    }
    let cursor = alice.query("conversations(first: 2)", "pageInfo { endCursor }").await["pageInfo"]["endCursor"].take();
    bruno.send(&groups[2], "To the top").await;
    assert_eq!(alice.ids(&format!("conversations(after: {cursor})")).await, json!([groups[1], groups[0]]));
}

#[tokio::test]
async fn history_windows_are_ascending_and_bounded() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    futures_util::future::join_all((0..55).map(|_| alice.send(&id, "Hello"))).await;
    let edges = bruno.query(&format!("messages(conversationId: {id:?}, first: 55)"), "edges { cursor }").await;
    let cursor = |sequence: usize| edges["edges"][sequence - 1]["cursor"].to_string();

    let windows = [
        (String::new(), 6..56),
        ("afterSequence: 0".to_owned(), 1..51),
        (format!("after: {}", cursor(2)), 3..53),
        ("beforeSequence: 54".to_owned(), 4..54),
        (format!("before: {}", cursor(4)), 1..4),
        ("last: 2".to_owned(), 54..56),
        ("afterSequence: 10, last: 2".to_owned(), 54..56),
        ("beforeSequence: 10, first: 2".to_owned(), 1..3),
        (format!("after: {}, before: {}, last: 9", cursor(20), cursor(24)), 21..24),
        ("afterSequence: 55".to_owned(), 0..0),
        ("beforeSequence: 1".to_owned(), 0..0),
    ];
    for (arguments, expected) in windows {
        let page = bruno.query(&format!("messages(conversationId: {id:?} {arguments})"), "nodes { sequence }").await;
        assert_eq!(pluck(&page, "sequence"), expected.collect::<Value>(), "{arguments}");
    }
}

#[tokio::test]
async fn pages_that_are_read_at_once_each_hold_their_own_messages_short_and_long() {
    const PAIRS: usize = 12;
    const EACH: usize = 6;
    let server = Server::start().await;
    // Every third conversation has a message that is too long for a shared statement.
    let body = |pair: usize, n: usize| {
        format!("{pair}-{n}-あ").repeat(if pair.is_multiple_of(3) && n == 3 { 1_000 } else { 1 })
    };
    let mut talks = Vec::new();
    for pair in 0..PAIRS {
        let people = [server.user(&format!("buyer-{pair}")).await, server.user(&format!("seller-{pair}")).await];
        let id = people[0].open_direct(&people[1]).await;
        for n in 0..EACH {
            people[n % 2].send(&id, &body(pair, n)).await;
        }
        talks.push((id, people));
    }
    let read = async |(pair, skipped): (usize, usize)| {
        let (id, people) = &talks[pair];
        let field = format!("messages(conversationId: {id:?}, afterSequence: {skipped})");
        let page = people[0].query(&field, "nodes { body actingAs { subjectId } sender { userId } }").await;
        let sent = |n: usize| {
            let author = &people[n % 2].id;
            json!({"body": body(pair, n), "actingAs": {"subjectId": author}, "sender": {"userId": author}})
        };
        assert_eq!(page["nodes"], Value::from_iter((skipped..EACH).map(sent)), "{field}");
    };
    let windows = (0..=EACH).flat_map(|skipped| (0..PAIRS).map(move |pair| (pair, skipped)));
    futures_util::future::join_all(windows.map(read)).await;
}

#[tokio::test]
async fn message_changes_catch_up_in_steps() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let mut revision = bruno.query(&format!("messages(conversationId: {id:?})"), "revision").await["revision"].take();
    assert_eq!(revision, 0);
    for body in ["a", "b", "c", "d"] {
        alice.send(&id, body).await;
    }
    for (bodies, more) in [(json!(["a", "b"]), true), (json!(["c", "d"]), false), (json!([]), false)] {
        let field = format!("messageChanges(conversationId: {id:?}, afterRevision: {revision}, first: 2)");
        let changes = bruno.query(&field, "messages { body } revision hasMore").await;
        assert_eq!(pluck(&changes["messages"], "body"), bodies);
        assert_eq!(changes["hasMore"], more);
        revision = changes["revision"].clone();
    }
    assert_eq!(revision, 4);
}

#[tokio::test]
async fn the_viewers_list_can_be_filtered() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let complaint = customer.open("openInquiry", with(&question(TEAM, "Hello"), json!({"key": "k"}))).await;
    let group = agent.open("createGroup", json!({"key": "k", "title": "Choir", "memberIds": ["carla"]})).await;
    let direct = agent.open_direct(&customer).await;
    agent.send(&direct, "Hello").await;
    let cases = [
        ("{}", json!([direct, group, complaint, inquiry])),
        ("{kinds: [GROUP, DIRECT]}", json!([direct, group])),
        (r#"{key: "k"}"#, json!([group, complaint])),
        (r#"{key: "k", kinds: [INQUIRY]}"#, json!([complaint])),
        (r#"{inboxId: "shop"}"#, json!([inquiry])),
        ("{unreadOnly: true}", json!([direct])),
        ("{unreadOnly: true, kinds: [GROUP]}", json!([])),
    ];
    for (filter, expected) in cases {
        assert_eq!(customer.ids(&format!("conversations(filter: {filter})")).await, expected, "{filter}");
    }
}

#[tokio::test]
async fn impossible_sizes_and_cursors_are_refused() {
    let server = Server::start().await;
    let Shop { agent, inquiry, .. } = Shop::open(&server).await;
    let messages = format!("messages(conversationId: {inquiry:?},");
    let cases = [
        ("first: 100", "OK"),
        ("first: 101", "BAD_USER_INPUT/TOO_MANY"),
        ("first: -1", "BAD_USER_INPUT"),
        (r#"after: "%% no cursor %%""#, "BAD_USER_INPUT"),
    ];
    for list in ["conversations(", "inquiryInbox(", "notifications(", messages.as_str()] {
        for (argument, expected) in cases {
            assert_eq!(agent.try_query(&format!("{list} {argument})")).await, expected, "{list} {argument})");
        }
    }
}
