//! `dengon backup`, and serving what it made.

use std::cell::Cell;

use crate::custody::erasure::erased;
use crate::support::*;

#[tokio::test]
async fn a_backup_taken_under_load_restores_whole() {
    let server = Server::launch(Sandbox::on_sqlite().await, "serve").await;
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("backup").display().to_string();
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    let photo = picture(700, 20, ImageFormat::Png);
    let kept = alice.attach(&id, "photo.png", &photo).await;
    for _ in 0..30 {
        alice.attach(&id, "file.txt", b"Words").await;
    }
    // Files come and go while it runs.
    let done = Cell::new(false);
    let churn = async {
        for sequence in 2.. {
            alice.attach(&id, "file.txt", b"Words").await;
            let field = format!("messages(conversationId: {id:?}, afterSequence: {}, first: 1)", sequence - 1);
            alice.delete(&alice.query(&field, "nodes { id }").await["nodes"][0]).await;
            if done.get() {
                break;
            }
        }
    };
    let backup = async {
        assert!(server.sandbox.run(&["backup", &target]).await.contains("Copying files: 0 of"));
        done.set(true);
    };
    tokio::join!(churn, backup);
    assert!(!server.sandbox.spawn(&["backup", &target]).exit().await.success(), "it must not write over a backup");

    let mut sandbox = Sandbox::on_sqlite().await;
    sandbox.set("DENGON_DATA_DIR", &target);
    sandbox.unset("DENGON_STORAGE_URL");
    let restored = Server::launch(sandbox, "serve").await;
    let bob = bob.on(&restored);
    assert_eq!(bob.download(&kept["url"]).await, photo);
    assert!(!bob.download(&kept["thumbnailUrl"]).await.is_empty());
    let last = bob.conversation(&id, "lastSequence").await["lastSequence"].as_u64().unwrap();
    let newest = bob
        .query(&format!("messages(conversationId: {id:?}, last: 30)"), "nodes { sequence attachments { url } }")
        .await;
    assert_eq!(pluck(&newest, "sequence"), (last - 29..=last).collect::<Value>());
    for url in items(&pluck(&newest, "attachments/0/url")) {
        assert_eq!(bob.download(url).await, b"Words");
    }
    assert_eq!(bob.send(&id, "After the restore").await["sequence"], last + 1);
}

#[tokio::test]
async fn a_backup_holds_a_file_that_only_evidence_keeps() {
    let server = Server::launch(Sandbox::on_sqlite().await, "serve").await;
    let ([alice, bob], moderator) = (server.users(["alice", "bob"]).await, server.moderator().await);
    let (id, photo) = (alice.open_direct(&bob).await, picture(700, 20, ImageFormat::Png));
    bob.attach(&id, "photo.png", &photo).await;
    let message = alice.history(&id, "id").await[0].take();
    let report = alice.report_message(&message).await;
    bob.delete(&message).await;
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("backup").display().to_string();
    server.sandbox.run(&["backup", &target]).await;

    let mut sandbox = Sandbox::on_sqlite().await;
    sandbox.set("DENGON_DATA_DIR", &target);
    sandbox.unset("DENGON_STORAGE_URL");
    let restored = Server::launch(sandbox, "serve").await;
    let moderator = moderator.on(&restored);
    let copy = moderator.evidence(&report, "attachments { url thumbnailUrl }").await[0]["attachments"][0].take();
    assert_eq!(moderator.download(&copy["url"]).await, photo);
    assert!(!moderator.download(&copy["thumbnailUrl"]).await.is_empty());
}

#[tokio::test]
async fn files_that_a_backup_held_go_soon_after_it_ends() {
    let server = Server::launch(Sandbox::on_sqlite().await, "serve").await;
    let alice = server.user("alice").await;
    alice.upload("file.txt", b"Words").await;
    let backup = std::fs::File::create(server.sandbox.data_dir().join("dengon.db.backup-lock")).unwrap();
    backup.lock_shared().unwrap();
    server.backend.perform("eraseUser", json!({"userId": alice.id})).await;
    // Put off for longer than a lease, so the sweep has met the backup.
    let put_off = "SELECT count(*) FROM dengon_job WHERE kind = 'SWEEP' AND run_at > (unixepoch('subsec') + 1.2) * 1e6";
    eventually("the sweep to give way", async || (server.sandbox.count(put_off).await == 1).then_some(())).await;
    assert_eq!(server.sandbox.stored_files().await, 1);
    drop(backup);
    erased(&server, &alice).await;
    assert_eq!(server.sandbox.stored_files().await, 0);
}

#[tokio::test]
async fn a_damaged_file_fails_the_backup_but_not_the_rest_of_it() {
    let mut sandbox = Sandbox::on_sqlite().await;
    sandbox.unset("DENGON_STORAGE_URL");
    let server = Server::launch(sandbox, "serve").await;
    let key = server.user("alice").await.upload("file.txt", b"Words").await;
    std::fs::write(server.sandbox.data_dir().join("files").join(&key[..2]).join(&key), "W").unwrap();
    let target = tempfile::tempdir().unwrap();
    let mut backup = server.sandbox.spawn(&["backup", target.path().to_str().unwrap()]);
    assert!(!backup.exit().await.success() && backup.stderr().contains(&key));
    assert!(target.path().join("dengon.db").exists());
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn postgresql_is_left_to_its_own_tools() {
    let (sandbox, folder) = (Sandbox::on_postgres().await, tempfile::tempdir().unwrap());
    let mut backup = sandbox.spawn(&["backup", folder.path().to_str().unwrap()]);
    assert!(!backup.exit().await.success() && backup.stderr().contains("pg_dump"));
}
