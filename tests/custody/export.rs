//! One person's export, and what keeps an export whole. `moving.test.mjs` compares whole worlds.

use crate::support::*;

/// All that must stay out holds the word `Hidden`.
#[tokio::test]
async fn a_persons_export_has_what_is_theirs_and_nothing_that_is_kept_from_them() {
    let server = Server::start_with(&[("DENGON_ALLOW_PRIVATE_PUSH", "true")]).await;
    let (Shop { customer, agent, manager, support, inquiry }, moderator) =
        (Shop::open(&server).await, server.moderator().await);
    let ([bob, dora], backend) = (server.users(["bob", "dora"]).await, &server.backend);
    let users = json!([{"id": "carla", "metadata": {"a": "Own tier"}}, {"id": "bob", "metadata": {"a": "Hidden"}}]);
    backend.perform("upsertUsers", json!({"users": users})).await;
    backend
        .perform("upsertInbox", json!({"id": SHOP, "kind": "SHOP", "name": "Corner Shop", "metadata": {"a": "Hidden"}}))
        .await;
    let endpoint = Receiver::start(|_, _| Answer::status(201)).await;
    customer.perform("registerDevice", browser(&format!("{}/Hidden", endpoint.origin))).await;
    let reply = agent.send(&inquiry, "Our answer").await;
    agent.react(&reply, "👍").await;
    agent.perform("pinMessage", json!({"conversationId": inquiry, "messageId": reply["id"]})).await;
    manager.note(&inquiry, "Hidden note").await;
    manager.assign(&inquiry, &support).await;
    manager.set_inbox_block(SHOP, &customer, true).await;
    customer.report_message(&reply).await;

    let (dm, left) = (customer.open_direct(&bob).await, bob.create_group(&[&customer, &dora]).await);
    bob.perform("send", saying(&dm, json!({"body": "From Bob", "metadata": {"a": "Hidden"}}))).await;
    let own = customer
        .mutate("send", saying(&dm, json!({"body": "To Bob", "metadata": {"a": "Own mood"}})), "message { id }")
        .await;
    bob.perform(
        "reportAbuse",
        with(&complaint(json!({"messageId": own["message"]["id"]})), json!({"comment": "Hidden report"})),
    )
    .await;
    let theirs = dora.send(&left, "Hidden words").await;
    dora.attach(&left, "a.txt", b"Hidden bytes").await;
    let farewell = customer
        .mutate("send", saying(&left, json!({"body": "Farewell", "replyToId": theirs["id"]})), "message { id }")
        .await;
    customer.remove_member(&left, &customer).await;
    dora.react(&farewell["message"], "👍").await;
    bob.perform("updateGroup", json!({"conversationId": left, "title": "Hidden title"})).await;
    customer.set_blocked(&bob, true).await;
    dora.set_blocked(&customer, true).await;
    moderator.set_suspended(&customer, true).await;
    backend.set_active(&customer, false).await;

    let (folder, lines) = server.sandbox.export(&["--user", "carla"]).await;
    let all = json!(lines).to_string();
    for words in [
        "Own tier",
        "Own mood",
        "WEB_PUSH",
        "Our answer",
        "From Bob",
        "Farewell",
        "Please look",
        r#""blockedId":"bob""#,
        "suspension",
    ] {
        assert!(all.contains(words), "{words} is missing");
    }
    for words in ["hidden", "akira", "marek", "sonja", "mirko", "dora", "inboxblock", "abusereport"] {
        assert!(!all.to_lowercase().contains(words), "it holds {words}: {all}");
    }
    assert_eq!(files_under(folder.path()).len(), 1);
    Sandbox::create().await.import_from(&folder).await;

    let staff = json!(server.sandbox.export(&["--user", "marek"]).await.1).to_string();
    assert!(!staff.contains("Hidden") && !staff.contains("ship abroad"), "{staff}");
    assert!(!server.sandbox.spawn(&["export", "new", "--user", "nobody"]).exit().await.success());
}

#[tokio::test]
async fn an_export_beside_deletions_has_every_file_that_it_names() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    for _ in 0..40 {
        alice.attach(&id, "file.txt", b"Words").await;
    }
    let (messages, folder) = (alice.history(&id, "id").await, tempfile::tempdir().unwrap());
    let mut export = server.sandbox.spawn(&["export", folder.path().to_str().unwrap()]);
    export.line_after("Exporting messages").await;
    export.signal("STOP");
    for message in items(&messages) {
        alice.delete(message).await;
    }
    // Long enough for a sweep that is not held off.
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    export.signal("CONT");
    assert!(export.exit().await.success());
    assert_eq!(files_under(&folder.path().join("files")).len(), 40);
    eventually("the sweep", async || (server.sandbox.stored_files().await == 0).then_some(())).await;
}

#[tokio::test]
async fn neither_an_export_nor_a_copy_passes_for_whole_without_one_of_its_files() {
    let mut sandbox = Sandbox::create().await;
    sandbox.unset("DENGON_STORAGE_URL");
    for command in [&["export", "nothing"][..], &["copy", "--to-database", "sqlite://nothing.db"]] {
        assert!(!sandbox.spawn(command).exit().await.success(), "there is no database yet");
    }
    let mut server = Server::launch(sandbox, "serve").await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    alice.attach(&alice.open_direct(&bob).await, "file.txt", b"Words").await;
    std::fs::write(&files_under(&server.sandbox.data_dir().join("files"))[0], "W").unwrap();

    let (folder, target) = (tempfile::tempdir().unwrap(), Sandbox::on_sqlite().await);
    assert!(!server.sandbox.spawn(&["export", folder.path().to_str().unwrap()]).exit().await.success());
    assert!(!folder.path().join("dengon.jsonl").exists());

    std::fs::create_dir(target.data_dir()).unwrap();
    let (database, storage) = (
        format!("sqlite://{}/dengon.db", target.data_dir().display()),
        format!("file://{}/files", target.data_dir().display()),
    );
    let copy = ["copy", "--to-database", &database, "--to-storage", &storage];
    let mut beside_a_server = server.sandbox.spawn(&copy);
    assert!(!beside_a_server.exit().await.success() && beside_a_server.stderr().contains("stop"));
    server.process.terminate().await;
    let mut damaged = server.sandbox.spawn(&copy);
    assert!(!damaged.exit().await.success() && damaged.stderr().contains("could not be copied"));
    assert!(target.refusal().await.contains("cut short"));
}
