//! An import of many batches, when one of them fails or is slow.

use tempfile::TempDir;

use crate::support::*;

const MESSAGES: i64 = 2_000;

/// Waiting inquiries of `length` messages each. The bodies count up from `m0`.
fn inquiries_of(length: i64) -> TempDir {
    let mut lines = people(&["bob"]);
    lines.push(json!({"type": "inbox", "id": SHOP, "kind": "SHOP", "name": "Shop"}));
    for n in 0..MESSAGES {
        let name = format!("c{}", n / length);
        if n % length == 0 {
            let inquiry = json!({"type": "conversation", "ref": name, "kind": "INQUIRY", "status": "WAITING"});
            lines.push(with(&inquiry, json!({"inboxId": SHOP, "requesterId": "bob"})));
        }
        lines.push(said(&name, n, "bob", &format!("m{n}")));
    }
    folder_of(&lines)
}

async fn assert_whole(server: &Server, length: i64) {
    let bodies = server.sandbox.texts("SELECT body FROM message ORDER BY conversation_id, sequence").await;
    assert_eq!(bodies, Vec::from_iter((0..MESSAGES).map(|n| format!("m{n}"))));
    let inbox = server.backend.query(r#"inbox(id: "shop")"#, "counts { waiting }").await;
    assert_eq!(inbox["counts"]["waiting"], MESSAGES / length);
}

#[tokio::test]
async fn nothing_is_stored_after_a_batch_that_fails_so_that_a_second_run_leaves_no_gap() {
    // Batches that share a conversation wait for each other's locks. Others do not.
    for length in [MESSAGES, 10] {
        let (server, folder, mut stored) = (Server::start().await, inquiries_of(length), 0);
        let sandbox = &server.sandbox;
        // In the first batch, in one between, and in the last.
        for refused in [0, 1_100, MESSAGES - 1] {
            sandbox.refuse_rows("message", &format!("body = 'm{refused}'")).await;
            let mut import = sandbox.spawn(&["import", folder.path().to_str().unwrap()]);
            assert_eq!(import.exit().await.code(), Some(1));
            let before = std::mem::replace(&mut stored, sandbox.count("SELECT count(*) FROM message").await);
            assert!((refused - 600..=refused).contains(&stored), "{stored} are stored");
            assert!(import.stdout().contains(&format!(" {} messages\n", stored - before)), "{}", import.stdout());
            sandbox.accept_rows("message").await;
        }
        sandbox.import_from(&folder).await;
        assert_whole(&server, length).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn a_commit_that_outlasts_the_next_batchs_transaction_stops_nothing() {
    let server = Server::launch(Sandbox::on_postgres().await, "serve").await;
    let slow =
        "CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(6); RETURN new; END';
        CREATE TRIGGER linger BEFORE INSERT ON message FOR EACH ROW WHEN (new.body = 'm0') EXECUTE FUNCTION linger()";
    server.sandbox.alter(slow).await;
    let summary = server.sandbox.import_from(&inquiries_of(10)).await;
    assert_eq!(summary, "1 users, 1 inboxes, 200 conversations, 2000 messages");
    assert_whole(&server, 10).await;
}

#[tokio::test]
async fn two_imports_at_once_store_each_conversation_once_though_it_has_no_key() {
    let (server, folder) = (Server::start().await, inquiries_of(10));
    tokio::join!(server.sandbox.import_from(&folder), server.sandbox.import_from(&folder));
    assert_whole(&server, 10).await;
}
