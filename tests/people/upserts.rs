//! Updates in which an omitted field stays as it is and null clears it.

use crate::support::*;

const AVATAR: &str = "https://example.com/avatar.png";

#[tokio::test]
async fn users() {
    let server = Server::start().await;
    let upsert = async |fields: Value| {
        let input = json!({"users": [with(&fields, json!({"id": "u-1"}))]});
        let selection = "name avatarUrl active metadata";
        let user =
            server.backend.mutate("upsertUsers", input, &format!("users {{ {selection} }}")).await["users"][0].take();
        assert_eq!(server.backend.query(r#"user(id: "u-1")"#, selection).await, user);
        user
    };
    assert_eq!(upsert(json!({})).await, json!({"name": "u-1", "avatarUrl": null, "active": true, "metadata": null}));
    let full = json!({"name": "Uma", "avatarUrl": AVATAR, "active": false, "metadata": {"tier": 2}});
    assert_eq!(upsert(full.clone()).await, full);
    assert_eq!(upsert(json!({})).await, full);
    let cleared = json!({"avatarUrl": null, "metadata": null});
    assert_eq!(upsert(cleared.clone()).await, with(&full, cleared));
}

#[tokio::test]
async fn a_batch_of_users_is_all_or_nothing() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    let users = json!([{"id": "alice", "name": "Alicia"}, {"id": "new"}, {"id": "bad", "avatarUrl": "not a url"}]);
    assert_eq!(server.backend.try_mutate("upsertUsers", json!({"users": users})).await, "BAD_USER_INPUT");
    assert_eq!(alice.viewer("user { name }").await["user"]["name"], "Alice");
    assert_eq!(server.backend.try_query(r#"user(id: "new")"#).await, "NOT_FOUND");
}

#[tokio::test]
async fn inboxes() {
    let server = Server::start().await;
    Shop::open(&server).await;
    let required = json!({"id": SHOP, "kind": "SHOP", "name": "Corner Shop"});
    let upsert = async |fields: Value| {
        let selection = "inbox { avatarUrl metadata supervisor { id } members { role user { id } } }";
        server.backend.mutate("upsertInbox", with(&required, fields), selection).await["inbox"].take()
    };
    let full = upsert(json!({"avatarUrl": AVATAR, "metadata": {"plan": 1}})).await;
    assert_eq!(full["avatarUrl"], AVATAR);
    assert_eq!(full["supervisor"]["id"], TEAM);
    assert_eq!(sorted(pluck(&full["members"], "user/id")), json!(["akira", "marek"]));
    assert_eq!(upsert(json!({})).await, full);

    let staff = json!([{"userId": "akira", "role": "MANAGER"}]);
    let replaced = json!({"members": [{"role": "MANAGER", "user": {"id": "akira"}}]});
    assert_eq!(upsert(json!({"members": staff})).await, with(&full, replaced));
    let cleared = upsert(json!({"avatarUrl": null, "metadata": null, "supervisorId": null, "members": []})).await;
    assert_eq!(cleared, json!({"avatarUrl": null, "metadata": null, "supervisor": null, "members": []}));
}

#[tokio::test]
async fn an_impossible_inbox_changes_nothing() {
    let server = Server::start().await;
    Shop::open(&server).await;
    server.backend.upsert_shop("rival", None).await;
    let selection = "kind name supervisor { id } members { user { id } }";
    let before = server.backend.inbox(SHOP, selection).await;
    let attempts = [
        (json!({"kind": "TEAM"}), "BAD_USER_INPUT"),
        (json!({"supervisorId": "rival"}), "BAD_USER_INPUT"),
        (json!({"id": "night", "kind": "TEAM", "supervisorId": TEAM}), "BAD_USER_INPUT"),
        (json!({"supervisorId": "nowhere"}), "NOT_FOUND"),
        (json!({"members": [{"userId": "nobody", "role": "AGENT"}]}), "NOT_FOUND"),
    ];
    for (fields, expected) in attempts {
        let input = with(&json!({"id": SHOP, "kind": "SHOP", "name": "Renamed"}), fields);
        assert_eq!(server.backend.try_mutate("upsertInbox", input.clone()).await, expected, "{input}");
    }
    assert_eq!(server.backend.inbox(SHOP, selection).await, before);
    assert_eq!(server.backend.try_query(r#"inbox(id: "night")"#).await, "NOT_FOUND");
}

#[tokio::test]
async fn groups() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.create_group(&[&bruno]).await;
    let update = async |fields: Value| {
        let input = with(&fields, json!({"conversationId": id}));
        alice.mutate("updateGroup", input, "conversation { title avatarUrl metadata }").await["conversation"].take()
    };
    let full = json!({"title": "Band", "avatarUrl": AVATAR, "metadata": {"genre": "folk"}});
    assert_eq!(update(full.clone()).await, full);
    assert_eq!(update(json!({})).await, full);
    assert_eq!(update(json!({"avatarUrl": null})).await, with(&full, json!({"avatarUrl": null})));
    assert_eq!(update(json!({"metadata": null})).await, json!({"title": "Band", "avatarUrl": null, "metadata": null}));
}

#[tokio::test]
async fn inquiries() {
    let server = Server::start().await;
    let Shop { customer, .. } = Shop::open(&server).await;
    let id = customer.open("openInquiry", with(&question(SHOP, "Hello"), json!({"key": "1", "subject": "Hers"}))).await;
    let required = json!({"inboxId": SHOP, "requesterId": "carla", "key": "1"});
    let steps = [
        (json!({}), json!("Hers"), Value::Null),
        (json!({"subject": "Order 1", "metadata": {"total": 5}}), json!("Order 1"), json!({"total": 5})),
        (json!({"subject": null}), Value::Null, json!({"total": 5})),
        (json!({"metadata": null}), Value::Null, Value::Null),
    ];
    for (fields, subject, metadata) in steps {
        let selection = "created conversation { id metadata inquiry { subject status } }";
        let payload = server.backend.mutate("ensureInquiry", with(&required, fields), selection).await;
        let conversation =
            json!({"id": id, "metadata": metadata, "inquiry": {"subject": subject, "status": "WAITING"}});
        assert_eq!(payload, json!({"created": false, "conversation": conversation}));
    }
    for unknown in [json!({"inboxId": "nowhere"}), json!({"requesterId": "nobody"})] {
        assert_eq!(server.backend.try_mutate("ensureInquiry", with(&required, unknown)).await, "NOT_FOUND");
    }
}

#[tokio::test]
async fn a_rename_reaches_titles_but_not_old_messages() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    alice.send(&id, "Before").await;
    let renamed = json!({"users": [{"id": "alice", "name": "Alicia", "avatarUrl": AVATAR}]});
    server.backend.perform("upsertUsers", renamed).await;
    alice.send(&id, "After").await;
    assert_eq!(bruno.conversation(&id, "title").await["title"], "Alicia");
    let signatures = pluck(&bruno.history(&id, "actingAs { name avatarUrl }").await, "actingAs");
    assert_eq!(signatures, json!([{"name": "Alice", "avatarUrl": null}, {"name": "Alicia", "avatarUrl": AVATAR}]));
}
