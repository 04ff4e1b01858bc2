//! Sharing a PostgreSQL database with others, and reaching it through a pooler.

use uuid::Uuid;

use crate::support::*;

/// Another installation in the same database, with these server options, such as `search_path=dengon`.
fn beside(owner: &Sandbox, option: &str) -> Sandbox {
    let mut url = url::Url::parse(owner.get("DENGON_DATABASE_URL").unwrap()).unwrap();
    url.query_pairs_mut().append_pair("options", &format!("-c {option}"));
    let mut sandbox = owner.share();
    sandbox.set("DENGON_DATABASE_URL", url.as_str());
    sandbox
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn installations_in_schemas_of_their_own_leave_each_other_and_the_host_alone() {
    let host = Sandbox::on_postgres().await;
    host.alter("CREATE TABLE message (n int); CREATE SCHEMA live; CREATE SCHEMA staging").await;
    assert!(host.refusal().await.contains("CREATE SCHEMA dengon"));
    host.alter("CREATE TABLE seaql_migrations (version text, applied_at bigint); INSERT INTO seaql_migrations VALUES ('m20240101_000001_shops', 0)").await;
    assert!(beside(&host, "search_path=missing").refusal().await.contains("CREATE SCHEMA"));
    let live = Server::launch(beside(&host, "search_path=live"), "serve").await;
    let staging = Server::launch(beside(&host, "search_path=staging"), "serve").await;
    // So that both give their first conversation the same id, as a copy of a database would.
    host.alter("UPDATE live.head SET last_id = 9e15; UPDATE staging.head SET last_id = 9e15").await;
    let mut sides = Vec::new();
    for (server, names) in [(&live, ["alice", "reader"]), (&staging, ["bruno", "reader"])] {
        let [writer, reader] = server.users(names).await;
        let id = writer.create_group(&[&reader]).await;
        writer.send(&id, &format!("Hello from {}", writer.id)).await;
        sides.push((writer, reader, id));
    }
    for (writer, reader, _) in &sides {
        reader.finds("hello", "", &[&format!("Hello from {}", writer.id)]).await;
    }
    assert_eq!(host.count("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").await, 2);

    let [(alice, reader, id), (bruno, _, same_id)] = &sides[..] else { panic!() };
    assert_eq!(id, same_id);
    let second_node = Server::launch(live.sandbox.share(), "serve").await;
    let document = format!("subscription {{ typing(conversationId: {id:?}) {{ typist {{ name }} }} }}");
    let mut stream = reader.on(&second_node).subscribe(Transport::WebSocket, &document).await;
    let keep_typing = eventually("typing", async || {
        for typist in [bruno, alice] {
            typist.perform("sendTyping", json!({"conversationId": id})).await;
        }
        None
    });
    let seen = async {
        for _ in 0..3 {
            assert_eq!(stream.event().await["typist"]["name"], "Alice");
        }
    };
    tokio::select! { () = seen => {}, never = keep_typing => never };
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn a_role_that_may_not_create_tables_is_told_what_to_do_and_can_then_serve() {
    let owner = Sandbox::on_postgres().await;
    let role = format!("dengon_test_{}", Uuid::new_v4().simple());
    owner.alter(&format!("CREATE ROLE {role}; REVOKE CREATE ON SCHEMA public FROM PUBLIC")).await;
    let limited = beside(&owner, &format!("role={role}"));
    let said = limited.refusal().await;
    assert!(said.matches("permission denied").count() == 1 && said.contains("dengon migrate"), "{said}");

    owner.run(&["migrate"]).await;
    owner.alter(&format!("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role}")).await;
    let server = Server::launch(limited, "serve").await;
    Shop::open(&server).await.customer.finds("ship", "", &["Do you ship abroad?"]).await;
    drop(server);
    owner.alter(&format!("DROP OWNED BY {role}; DROP ROLE {role}")).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn where_listening_cannot_work_a_node_says_so_once_and_polls() {
    let sandbox = Sandbox::on_postgres().await;
    let mut pooled = sandbox.share();
    let relay = Relay::insert(&mut pooled).await;
    let dropped = relay.drop_signals();
    let (direct, node) = (Server::launch(sandbox, "serve").await, Server::launch(pooled, "serve").await);
    let warnings = || node.process.stderr().matches("LISTEN does not work").count();
    eventually("the warning", async || (warnings() > 0).then_some(())).await;
    let [alice, bruno] = direct.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let mut stream = bruno.on(&node).changes(Transport::Sse, None, "message { body }").await;
    for body in ["One", "Two", "Three", "Four"] {
        alice.send(&id, body).await;
        assert_eq!(stream.event().await["message"]["body"], body);
    }
    // PgBouncer logs a warning for each that it drops.
    assert_eq!((warnings(), dropped()), (1, 1));
    assert!(!direct.process.stderr().contains("LISTEN"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn a_server_whose_transactions_are_stricter_by_default_is_no_obstacle() {
    let owner = Sandbox::on_postgres().await;
    let server = Server::launch(beside(&owner, "default_transaction_isolation=serializable"), "serve").await;
    Shop::open(&server).await.customer.finds("ship", "", &["Do you ship abroad?"]).await;

    // Enough for several batches.
    let group = |n| json!({"type": "conversation", "ref": n, "kind": "GROUP", "title": "Club", "memberIds": [], "ownerIds": ["bob"]});
    let summary = server.sandbox.import(&[people(&["bob"]), (0..500).map(group).collect()].concat()).await;
    assert_eq!(summary, "1 users, 500 conversations, 0 messages");
}
