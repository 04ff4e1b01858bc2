//! Values that are too long, too many or impossible get a coded refusal and store nothing.

use crate::support::*;

const TOO_LONG: &str = "BAD_USER_INPUT/TOO_LONG";
const TOO_MANY: &str = "BAD_USER_INPUT/TOO_MANY";

#[tokio::test]
async fn a_body_is_trimmed_and_otherwise_kept() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let longest = "𠮷".repeat(10_000);
    let bodies = ["two\r\n\n  lines", "<b>&amp;</b> '; -- \\ %_ $1 ?", "e\u{301} 👩‍👩‍👧 伝言", longest.as_str()];
    for body in bodies {
        assert_eq!(alice.send(&id, body).await["body"], body);
    }
    assert_eq!(pluck(&bruno.history(&id, "body").await, "body"), json!(bodies));
    assert_eq!(alice.send(&id, "\u{3000}\t padded \n").await["body"], "padded");

    let reply = alice.try_mutate("send", draft(&id, &format!("{longest}!"))).await;
    assert_eq!(reply, TOO_LONG);
    assert_eq!(reply.extension("limit"), 10_000);
    assert!(text(&reply.extension("field")).contains("body"));
}

#[tokio::test]
async fn a_message_needs_content() {
    let server = Server::start().await;
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    for content in [json!({}), json!({"body": null}), json!({"body": ""}), json!({"body": " \u{3000}\n"})] {
        for (name, input) in [("send", draft(&inquiry, "")), ("openInquiry", question(SHOP, ""))] {
            let reply = customer.try_mutate(name, with(&input, json!({"content": content}))).await;
            assert_eq!(reply, "BAD_USER_INPUT/EMPTY_MESSAGE", "{name} {content}");
        }
    }
    let listed = customer.query("conversations", "nodes { lastSequence }").await;
    assert_eq!(pluck(&listed, "lastSequence"), json!([1]));
}

#[tokio::test]
async fn short_texts_hold_255_code_points_and_no_nul() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let backend = &server.backend;
    let group = customer.create_group(&[&agent]).await;
    let order = json!({"inboxId": SHOP, "requesterId": "carla", "key": "k"});
    let new_group = json!({"key": "k", "title": "t", "memberIds": ["akira"]});
    let inbox = json!({"id": "i", "kind": "SHOP", "name": "n"});
    let chat = json!({"userIds": ["carla", "akira"], "key": "k"});
    server.moderator().await;
    let fields = [
        (backend, "arrangeChat", chat.clone(), "key"),
        (backend, "arrangeChat", chat, "subject"),
        (&customer, "reportAbuse", complaint(json!({"userId": "akira"})), "clientReportId"),
        (&customer, "send", draft(&inquiry, "Hello"), "clientMessageId"),
        (&customer, "openInquiry", question(SHOP, "Hello"), "clientMessageId"),
        (&customer, "openInquiry", question(SHOP, "Hello"), "key"),
        (&customer, "openInquiry", question(SHOP, "Hello"), "subject"),
        (&customer, "createGroup", new_group.clone(), "key"),
        (&customer, "createGroup", new_group, "title"),
        (&customer, "updateGroup", json!({"conversationId": group}), "title"),
        (backend, "ensureInquiry", order.clone(), "key"),
        (backend, "ensureInquiry", order, "subject"),
        (backend, "upsertInbox", inbox.clone(), "id"),
        (backend, "upsertInbox", inbox, "name"),
    ];
    let values = [("𠮷".repeat(256), TOO_LONG), ("a\u{0}b".to_owned(), "BAD_USER_INPUT"), ("𠮷".repeat(255), "OK")];
    for (value, expected) in values {
        for (caller, name, input, field) in &fields {
            let mut input = input.clone();
            input[*field] = json!(value);
            assert_eq!(caller.try_mutate(name, input).await, expected, "{name}.{field}");
        }
        for user in [json!({"id": value}), json!({"id": "u", "name": value})] {
            assert_eq!(backend.try_mutate("upsertUsers", json!({"users": [user]})).await, expected, "{user}");
        }
    }
}

#[tokio::test]
async fn the_texts_of_cards_reports_suspensions_and_rules_are_held_to_their_lengths_and_hold_no_nul() {
    let server = Server::start().await;
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    let (backend, moderator) = (&server.backend, server.moderator().await);
    let card = || {
        let card = json!({"title": "t", "text": "t", "buttons": [{"label": "l"}]});
        saying(&inquiry, json!({"body": "Hello", "card": card}))
    };
    let rules = json!({"rules": [{"id": "i", "pattern": "p", "notice": "n"}]});
    let fields = [
        (backend, "send", card(), "/content/card/title", 255),
        (backend, "send", card(), "/content/card/text", 1_000),
        (backend, "send", card(), "/content/card/buttons/0/label", 255),
        (&customer, "reportAbuse", complaint(json!({"userId": "akira"})), "/comment", 10_000),
        (&moderator, "setSuspension", json!({"userId": "akira", "suspended": true, "reason": "r"}), "/reason", 1_000),
        (backend, "setContentRules", rules.clone(), "/rules/0/id", 255),
        (backend, "setContentRules", rules.clone(), "/rules/0/pattern", 10_000),
        (backend, "setContentRules", rules, "/rules/0/notice", 1_000),
    ];
    for (caller, name, mut input, path, limit) in fields {
        let values =
            [("𠮷".repeat(limit + 1), TOO_LONG), ("a\u{0}b".to_owned(), "BAD_USER_INPUT"), ("𠮷".repeat(limit), "OK")];
        for (value, expected) in values {
            *input.pointer_mut(path).unwrap() = json!(value);
            let reply = caller.try_mutate(name, input.clone()).await;
            assert_eq!(reply, expected, "{name} {path}");
            assert!(expected != TOO_LONG || reply.extension("limit") == limit, "{name} {path}: {reply:?}");
        }
    }
}

#[tokio::test]
async fn a_nul_in_a_lookup_never_reaches_the_database() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let lookups = [
        (&customer, "conversation(id: NUL)"),
        (&customer, "inbox(id: NUL)"),
        (&customer, "conversations(filter: {key: NUL})"),
        (&customer, "conversations(filter: {inboxId: NUL})"),
        (&agent, "inquiryInbox(inboxId: NUL)"),
        (&agent, "inquiryInbox(filter: {requesterId: NUL, key: NUL})"),
        (&server.backend, "user(id: NUL)"),
    ];
    let mut replies = Vec::new();
    for (caller, field) in lookups {
        replies.push(caller.try_query(&field.replace("NUL", r#""a\u0000b""#)).await);
    }
    let nul = "a\u{0}b";
    let writes = [
        ("openDirect", json!({"userId": nul})),
        ("setBlocked", json!({"userId": nul, "blocked": true})),
        ("openInquiry", question(nul, "Hello")),
        ("createGroup", json!({"key": "k", "title": "t", "memberIds": [nul]})),
        ("markNotificationsRead", json!({"ids": [nul]})),
        ("send", mentioning(&inquiry, &[as_inbox(nul)])),
    ];
    for (name, input) in writes {
        replies.push(customer.try_mutate(name, input).await);
    }
    server.moderator().await;
    for about in [json!({"userId": nul}), json!({"messageId": nul})] {
        replies.push(customer.try_mutate("reportAbuse", complaint(about)).await);
    }
    let backends = [
        ("arrangeChat", json!({"userIds": ["carla", nul], "key": "k"})),
        ("setFrozen", json!({"conversationId": nul, "frozen": true})),
        ("deleteConversation", json!({"conversationId": nul})),
        ("revokeSessions", json!({"userId": nul})),
        ("setModerationInbox", json!({"inboxId": nul})),
        ("removeReportedMessage", json!({"conversationId": inquiry, "messageId": nul})),
        ("setSuspension", json!({"userId": nul, "suspended": true})),
        ("setInboxBlock", json!({"inboxId": SHOP, "userId": nul, "blocked": true})),
        ("setInboxBlock", json!({"inboxId": nul, "userId": "carla", "blocked": true})),
        ("deleteNote", json!({"entryId": nul})),
    ];
    for (name, input) in backends {
        replies.push(server.backend.try_mutate(name, input).await);
    }
    for reply in replies {
        assert!(["BAD_USER_INPUT", "NOT_FOUND", "OK"].into_iter().any(|outcome| reply == outcome), "{reply:?}");
    }
}

#[tokio::test]
async fn metadata_is_a_small_object_that_comes_back_as_given() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let carrying =
        |metadata: &Value| with(&draft(&id, ""), json!({"content": {"body": "Hello", "metadata": metadata}}));
    for metadata in [json!([1]), json!("text"), json!(7)] {
        assert_eq!(alice.try_mutate("send", carrying(&metadata)).await, "BAD_USER_INPUT", "{metadata}");
    }
    // The limit is in bytes: these are fewer than 3,000 characters.
    assert_eq!(alice.try_mutate("send", carrying(&json!({"text": "語".repeat(2800)}))).await, TOO_LONG);

    let metadata = json!({"z": [1, null, {"a": true}], "big": 9_007_199_254_740_993_u64, "price": 0.1, "注文 #": ""});
    alice.perform("send", carrying(&metadata)).await;
    assert_eq!(bruno.history(&id, "metadata").await, json!([{"metadata": metadata}]));
}

#[tokio::test]
async fn an_avatar_is_a_web_url_of_bounded_length() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let of_length = |length: usize| format!("{:a<length$}", "https://example.com/");
    let urls = [
        ("data:image/png;base64,AAAA".to_owned(), "BAD_USER_INPUT"),
        ("javascript:void(0)".to_owned(), "BAD_USER_INPUT"),
        (of_length(2049), TOO_LONG),
        (of_length(2048), "OK"),
    ];
    for (url, expected) in urls {
        let writes = [
            ("upsertUsers", json!({"users": [{"id": alice.id, "avatarUrl": url}]})),
            ("upsertInbox", json!({"id": SHOP, "kind": "SHOP", "name": "n", "avatarUrl": url})),
            ("createGroup", json!({"key": "k", "title": "t", "memberIds": [alice.id], "avatarUrl": url})),
        ];
        for (name, input) in writes {
            assert_eq!(server.backend.try_mutate(name, input).await, expected, "{name}");
        }
    }
}

#[tokio::test]
async fn lists_are_held_to_their_counts() {
    let server = Server::start().await;
    let backend = &server.backend;
    let ids: Vec<String> = (0..1001).map(|number| format!("u-{number}")).collect();
    let each = |count: usize, make: fn(&String) -> Value| ids[..count].iter().map(make).collect::<Value>();
    let users: Vec<Value> = ids.iter().map(|id| json!({"id": id})).collect();
    let reply = backend.try_mutate("upsertUsers", json!({"users": &users[..101]})).await;
    assert_eq!(reply, TOO_MANY);
    assert_eq!(reply.extension("limit"), 100);
    for batch in users.chunks(100) {
        backend.perform("upsertUsers", json!({"users": batch})).await;
    }

    let group = |count: usize| json!({"key": "k", "title": "t", "memberIds": each(count, |id| json!(id))});
    assert_eq!(backend.try_mutate("createGroup", group(1001)).await, TOO_MANY);
    let full = backend.open("createGroup", group(1000)).await;
    let member = |id: &str| json!({"conversationId": full, "userId": id, "role": "MEMBER"});
    assert_eq!(backend.try_mutate("setGroupMember", member("u-1000")).await, TOO_MANY);
    assert_eq!(backend.try_mutate("setGroupMember", member("u-0")).await, "OK", "already a member");

    for (count, expected) in [(51, TOO_MANY), (50, "OK")] {
        let mentions = each(count, |id| json!({"type": "USER", "subjectId": id}));
        assert_eq!(backend.try_mutate("send", mentioning(&full, items(&mentions))).await, expected);
    }
    for (count, expected) in [(1001, TOO_MANY), (1000, "OK")] {
        let members = each(count, |id| json!({"userId": id, "role": "AGENT"}));
        let shop = json!({"id": SHOP, "kind": "SHOP", "name": "n", "members": members});
        assert_eq!(backend.try_mutate("upsertInbox", shop).await, expected);
    }
    let staff = |id: &str| json!({"inboxId": SHOP, "userId": id, "role": "MANAGER"});
    assert_eq!(backend.try_mutate("setInboxMember", staff("u-1000")).await, TOO_MANY);
    assert_eq!(backend.try_mutate("setInboxMember", staff("u-0")).await, "OK", "already a member");
}

#[tokio::test]
async fn a_variable_of_the_wrong_shape_is_bad_input() {
    let server = Server::start().await;
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    let attempts = [
        ("markRead", json!({"conversationId": inquiry})),
        ("markRead", json!({"conversationId": inquiry, "sequence": "one"})),
        ("markRead", json!({"conversationId": inquiry, "sequence": 1_u64 << 40})),
        ("setStatus", json!({"conversationId": inquiry, "status": "CLOSED"})),
        ("send", Value::Null),
    ];
    for (name, input) in attempts {
        assert_eq!(customer.try_mutate(name, input.clone()).await, "BAD_USER_INPUT", "{name} {input}");
    }
}

#[tokio::test]
async fn a_refusal_names_the_item_of_the_list() {
    let server = Server::start().await;
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    let (backend, long) = (&server.backend, "x".repeat(256));
    let users = |bad: Value| json!({"users": [{"id": "fine"}, bad]});
    let inbox = |bad: &str| {
        let members = ["marek", bad].map(|id| json!({"userId": id, "role": "AGENT"}));
        json!({"id": "other", "kind": "SHOP", "name": "Other", "members": members})
    };
    let group = |bad: &str| json!({"key": "k", "title": "Choir", "memberIds": ["marek", bad]});
    let sticker = |id: &str| json!({"id": id, "imageUrl": "https://example.com/a.png", "altText": "A"});
    let set =
        |bad: Value| json!({"id": "set", "name": "Set", "enabledByDefault": true, "stickers": [sticker("a"), bad]});
    backend
        .perform("upsertStickerSet", with(&set(Value::Null), json!({"id": "older", "stickers": [sticker("taken")]})))
        .await;
    let broadcast = json!({"inboxId": SHOP, "clientBroadcastId": "b", "content": {"body": "Sale"}, "requesterIds": ["carla", long]});
    let upload = customer.upload("a.txt", b"a").await;
    let cases = [
        (backend, "upsertUsers", users(json!({"id": "bad", "name": long})), "bad"),
        (backend, "upsertUsers", users(json!({"id": "bad", "metadata": {"a": "x".repeat(100_000)}})), "bad"),
        (backend, "upsertUsers", users(json!({"id": "carla", "bot": true})), "carla"),
        (backend, "upsertUsers", users(json!({"id": long})), &long),
        (backend, "upsertInbox", inbox("unknown"), "unknown"),
        (backend, "upsertInbox", inbox(&long), &long),
        (backend, "createGroup", group("unknown"), "unknown"),
        (backend, "createGroup", group(&long), &long),
        (backend, "upsertStickerSet", set(with(&sticker("bad"), json!({"imageUrl": "nowhere"}))), "bad"),
        (backend, "upsertStickerSet", set(sticker("a")), "a"),
        (backend, "upsertStickerSet", set(sticker("taken")), "taken"),
        (backend, "upsertStickerSet", set(sticker(&long)), &long),
        (backend, "broadcast", broadcast, &long),
        (&customer, "send", carrying(&inquiry, &[&upload, "unknown"]), "unknown"),
        (&customer, "send", carrying(&inquiry, &[&upload, &long]), &long),
        (&customer, "send", mentioning(&inquiry, &[as_inbox(SHOP), as_inbox(&long)]), &long),
    ];
    for (caller, name, input, id) in cases {
        let reply = caller.try_mutate(name, input).await;
        assert_eq!(reply.extension("id"), id, "{name}: {reply:?}");
    }
}

#[tokio::test]
async fn an_int_beyond_32_bits_is_named_before_anything_runs() {
    let server = Server::start().await;
    let Shop { customer, inquiry, .. } = Shop::open(&server).await;
    let send = |metadata: &str| {
        let content = format!(r#"{{body: "Hi", metadata: {metadata}}}"#);
        format!(
            r#"send(input: {{conversationId: {inquiry:?}, clientMessageId: "a", content: {content}}}) {{ replayed }}"#
        )
    };
    let (first, mark) = (send("null"), |n: &str| {
        format!("markRead(input: {{conversationId: {inquiry:?}, sequence: {n}}}) {{ __typename }}")
    });
    for value in [json!(2_147_483_648_i64), json!(-2_147_483_649_i64), json!(u64::MAX)] {
        let variables = json!({"n": value, "input": {"conversationId": inquiry, "sequence": value}});
        let documents = [
            ("sequence", format!("mutation {{ {first} {} }}", mark(&value.to_string()))),
            ("sequence", format!("mutation ($n: Int!) {{ {first} ...F }} fragment F on Mutation {{ {} }}", mark("$n"))),
            (
                "sequence",
                format!("mutation ($input: MarkReadInput!) {{ {first} markRead(input: $input) {{ __typename }} }}"),
            ),
            (
                "first",
                format!(
                    "query ($d: Int = {value}, $a: String) {{ viewer {{ inboxes(first: $d, after: $a) {{ __typename }} }} }}"
                ),
            ),
        ];
        for (field, document) in documents {
            let reply = customer.execute(&document, variables.clone()).await;
            assert!(reply == "BAD_USER_INPUT" && reply.body.get("data").is_none(), "{document}: {reply:?}");
            assert_eq!(reply.extension("field"), field);
            assert!(text(&reply.body["errors"][0]["message"]).contains(&value.to_string()), "{reply:?}");
        }
    }
    assert_eq!(customer.conversation(&inquiry, "lastSequence").await["lastSequence"], 1);
    let fine = format!("mutation {{ {} {} }}", send("{first: 5000000000}"), mark("2147483647"));
    assert_eq!(customer.execute(&fine, json!({})).await, "OK", "JSON holds any number");
    let fine = format!("mutation ($json: JSON) {{ {} }}", send("$json"));
    assert_eq!(customer.execute(&fine, json!({"json": {"first": 5_000_000_000_u64}})).await, "OK");
}
