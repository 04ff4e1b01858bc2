//! The copies of messages and files that a report holds.

use crate::support::*;

#[tokio::test]
async fn it_is_the_message_and_the_ten_undeleted_before_it_as_they_were_when_first_reported() {
    let server = Server::start().await;
    let [alice, bruno, chloe] = server.users(["alice", "bruno", "chloe"]).await;
    let moderator = server.moderator().await;
    let (group, mut sent) = (alice.create_group(&[&bruno, &chloe]).await, Vec::new());
    for number in 0..15 {
        sent.push([&alice, &bruno][number % 2].send(&group, &format!("Words {number}")).await);
    }
    for number in [5, 12] {
        alice.delete(&sent[number]).await;
    }
    let edit =
        async |body: &str| bruno.perform("editMessage", json!({"messageId": sent[13]["id"], "body": body})).await;
    edit("Words, edited").await;
    let copied = "body createdAt actingAs { type subjectId name } sender { userId name role } attachments { id }";
    let history = alice.history(&group, &format!("messageId: id {copied}")).await;
    let expected: Value =
        [1_usize, 2, 3, 4, 6, 7, 8, 9, 10, 11, 13].into_iter().map(|at| history[at].clone()).collect();
    let report = alice.report_message(&sent[13]).await;

    edit("Nothing to see").await;
    bruno.delete(&sent[11]).await;
    server.backend.perform("upsertUsers", json!({"users": [{"id": bruno.id, "name": "Someone else"}]})).await;
    assert_eq!(alice.report_message(&sent[13]).await, report);
    let second = moderator.evidence(&chloe.report_message(&sent[13]).await, "body").await;
    assert_eq!(json!([second[0]["body"], second[10]["body"]]), json!(["Words 0", "Nothing to see"]));
    bruno.delete(&sent[13]).await;
    for caller in [&moderator, &server.backend] {
        assert_eq!(caller.evidence(&report, &format!("messageId {copied}")).await, expected);
    }
    let early = moderator.evidence(&chloe.report_message(&sent[1]).await, "body removed").await;
    assert_eq!(early, json!([{"body": "Words 0", "removed": false}, {"body": "Words 1", "removed": false}]));

    let in_report = format!("conversationId: {report:?}");
    moderator.finds("look", &in_report, &["Please look"; 2]).await;
    for scope in [in_report, format!("inboxId: {MODERATION:?}")] {
        assert!(moderator.search("words", &scope).await.is_empty(), "evidence is never searched");
    }
}

#[tokio::test]
async fn its_files_have_urls_of_their_own_for_the_reports_staff_and_the_backend() {
    let server = Server::start().await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    let (direct, photo) = (alice.open_direct(&bruno).await, picture(30, 20, ImageFormat::Png));
    let original = bruno.attach(&direct, "photo.png", &photo).await;
    let report = alice.report_message(&bruno.send(&direct, "Like it?").await).await;
    let selection = "attachments { id name contentType size width height url thumbnailUrl }";
    let copy = moderator.evidence(&report, selection).await[0]["attachments"][0].take();
    for field in ["id", "name", "contentType", "size", "width", "height", "url", "thumbnailUrl"] {
        assert_eq!(copy[field] != original[field], ["id", "url", "thumbnailUrl"].contains(&field), "{field}");
    }
    for caller in [&moderator, &server.backend] {
        assert_eq!(caller.download(&copy["url"]).await, photo);
        assert_eq!(caller.download(&copy["thumbnailUrl"]).await, alice.download(&original["thumbnailUrl"]).await);
    }
    server.backend.remove_staff(MODERATION, &moderator).await;
    for url in [&copy["url"], &copy["thumbnailUrl"]] {
        assert_eq!(Reply::to(server.anonymous.file(url)).await, "UNAUTHENTICATED");
        for caller in [&alice, &bruno, &moderator] {
            assert_eq!(Reply::to(caller.file(url)).await, "NOT_FOUND", "{}", caller.id);
        }
    }
}

#[tokio::test]
async fn a_file_outlives_its_message_and_the_sweep_but_cannot_be_sent_again() {
    let mut server = Server::start().await;
    let ([alice, bruno], moderator) = (server.users(["alice", "bruno"]).await, server.moderator().await);
    let (direct, upload) = (alice.open_direct(&bruno).await, bruno.upload("bill.txt", b"Pay this").await);
    let sent = bruno.mutate("send", carrying(&direct, &[&upload]), "message { id attachments { url } }").await;
    let report = alice.report_message(&sent["message"]).await;
    bruno.delete(&sent["message"]).await;
    assert_eq!(Reply::to(alice.file(&sent["message"]["attachments"][0]["url"])).await, "NOT_FOUND");
    assert_eq!(bruno.try_mutate("send", carrying(&direct, &[&upload])).await, "NOT_FOUND");

    // Its going shows that the sweep has run.
    bruno.upload("unsent.txt", b"Words").await;
    server.advance_clock(86_460).await;
    eventually("the sweep", async || (server.sandbox.stored_files().await < 2).then_some(())).await;
    let moderator = moderator.for_days();
    let evidence = moderator.evidence(&report, "attachments { url }").await;
    assert_eq!(moderator.download(&evidence[0]["attachments"][0]["url"]).await, b"Pay this");
}
