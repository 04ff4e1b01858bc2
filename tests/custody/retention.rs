//! Retention.

use super::deletion::{nothing_private_is_left, private_inquiry};
use super::erasure::erase;
use crate::inbox::broadcasts::{announcement, finished};
use crate::support::*;

/// Restarts, so many days on, with a retention of two.
async fn expire_on_day(server: &mut Server, day: u64) {
    server.sandbox.set("DENGON_RETENTION", "2d");
    server.advance_clock(day * DAY + 60).await;
}

async fn starts_at(caller: &Client, id: &str, first: u64) {
    eventually("the expiry", async || {
        (caller.conversation(id, "firstSequence").await["firstSequence"] == first).then_some(())
    })
    .await;
}

#[tokio::test]
async fn no_table_or_file_keeps_the_words_and_the_inquiry_goes_on() {
    let mut server = Server::start().await;
    let (shop, moderator) = (Shop::open(&server).await, server.moderator().await.for_days());
    let id = private_inquiry(&server, &shop).await;
    let [customer, agent, manager, support] =
        [&shop.customer, &shop.agent, &shop.manager, &shop.support].map(Client::for_days);
    manager.perform("broadcast", announcement("Private sale")).await;
    finished(&manager).await;
    let report = customer.report_message(&customer.history(&id, "id").await[3]).await;
    let revision = customer.conversation(&id, "revision").await["revision"].take();

    expire_on_day(&mut server, 2).await;
    nothing_private_is_left(&server).await;
    let expected = json!({"firstSequence": 5, "lastSequence": 4, "revision": revision, "unreadCount": 0, "subject": null, "pin": null, "lastMessage": null});
    let selection = "firstSequence lastSequence revision unreadCount subject pin { pinnedAt } lastMessage { id }";
    for reader in [&customer, &agent, &manager] {
        assert_eq!(reader.conversation(&id, selection).await, expected);
        assert_eq!(reader.viewer("unreadNotificationCount").await["unreadNotificationCount"], 0);
    }
    assert_eq!(
        pluck(&customer.query("conversations", "nodes { lastMessage { id } }").await, "lastMessage"),
        json!([null, null, null])
    );
    assert_eq!((moderator.evidence(&report, "body").await, support.log(&id, "kind").await), (json!([]), json!([])));
    let days = agent.query(r#"inboxReport(inboxId: "shop", days: 9)"#, "days { opened solved }").await["days"].take();
    assert!(items(&days).iter().all(|day| *day == json!({"opened": 0, "solved": 0})), "{days}");

    assert_eq!(customer.send(&id, "Me again").await["sequence"], 5);
    assert_eq!(manager.conversation(&id, "unreadCount").await["unreadCount"], 1);
    assert_eq!(manager.ids(r#"inquiryInbox(inboxId: "shop", filter: {unreadOnly: true})"#).await, json!([id]));
    manager.mark_read(&id, 2).await;
    assert_eq!(manager.conversation(&id, "unreadCount").await["unreadCount"], 1);
    erase(&server, &customer).await;
    assert_eq!(manager.bodies(&id).await, json!([""]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn an_expiry_that_waits_for_the_indexer_lets_sends_pass() {
    let mut sandbox = Sandbox::on_postgres().await;
    sandbox.import(&[direct(), vec![said("dm", ago(3 * DAY), "bob", "Old")]].concat()).await;
    let indexing = sandbox.hold("SELECT FROM search_progress FOR UPDATE").await;
    sandbox.set("DENGON_RETENTION", "2d");
    sandbox.set("RUST_LOG", "warn,dengon::sql=debug");
    let server = Server::launch(sandbox, "serve").await;
    let tries = || server.process.stderr().matches(r#"FROM "search_progress" FOR UPDATE"#).count();
    eventually("the expiry to try twice", async || (tries() >= 2).then_some(())).await;

    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    alice.send(&id, "New").await;
    assert_eq!(bob.bodies(&id).await, json!(["Old", "New"]));
    // A step that waited inside its write would have run into its deadline before that send could pass.
    assert!(!server.process.stderr().contains("a job failed"));
    drop(indexing);
    starts_at(&bob, &id, 2).await;
}

#[tokio::test]
async fn pages_begin_where_the_history_and_the_log_now_do() {
    let mut server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    let [customer, agent, support] = [&customer, &agent, &support].map(Client::for_days);
    let old = customer.send(&inquiry, "Old").await;
    customer.delete(&customer.send(&inquiry, "Slip").await).await;
    let old_aside = support.team_note(&inquiry, "Old aside").await;
    agent.note(&inquiry, "Old note").await;
    server.advance_clock(DAY).await;
    customer.perform("send", saying(&inquiry, json!({"body": "New", "replyToId": old["id"]}))).await;
    support.team_note(&inquiry, "New aside").await;
    agent.note(&inquiry, "New note").await;

    expire_on_day(&mut server, 2).await;
    starts_at(&customer, &inquiry, 4).await;
    let page = async |arguments: &str| {
        let selection = "nodes { body replyTo { quote { excerpt } } } pageInfo { hasPreviousPage hasNextPage }";
        customer.query(&format!("messages(conversationId: {inquiry:?}, {arguments})"), selection).await
    };
    let whole = json!({"nodes": [{"body": "New", "replyTo": {"quote": null}}], "pageInfo": {"hasPreviousPage": false, "hasNextPage": false}});
    for arguments in ["first: 1", "last: 1", "last: 50", "first: 1, afterSequence: 1"] {
        assert_eq!(page(arguments).await, whole, "{arguments}");
    }
    assert_eq!(page("first: 0").await["pageInfo"], json!({"hasPreviousPage": false, "hasNextPage": true}));
    assert_eq!(page("last: 5, beforeSequence: 4").await["pageInfo"]["hasPreviousPage"], false);
    assert_eq!(agent.conversation(&inquiry, "unreadCount").await["unreadCount"], 1);

    let first_of_log = async |staff: &Client| {
        staff.query(&format!("inquiryLog(conversationId: {inquiry:?}, first: 1)"), "nodes { body }").await["nodes"]
            .take()
    };
    assert_eq!(
        (first_of_log(&agent).await, first_of_log(&support).await),
        (json!([{"body": "New note"}]), json!([{"body": "New aside"}]))
    );
    assert_eq!(support.try_mutate("deleteNote", json!({"entryId": old_aside})).await, "NOT_FOUND");

    expire_on_day(&mut server, 3).await;
    starts_at(&customer, &inquiry, 5).await;
    assert_ne!(support.team_note(&inquiry, "Last aside").await, old_aside);
    assert_eq!(pluck(&support.log(&inquiry, "body").await, "body"), json!(["Last aside"]));
}

#[tokio::test]
async fn streams_hear_of_it_and_a_node_without_the_setting_deletes_nothing() {
    let mut server = Server::start().await;
    server
        .sandbox
        .import(
            &[direct(), vec![said("dm", ago(3 * DAY), "alice", "Old"), said("dm", ago(DAY), "alice", "New")]].concat(),
        )
        .await;
    let bob = server.user("bob").await;
    let id = text(&bob.ids("conversations").await[0]);
    server.sandbox.alter("INSERT INTO dengon_job VALUES ('EXPIRY', '', 0)").await;
    server.restart().await;
    bob.finds("Old", "", &["Old"]).await;

    // The job's first look finds nothing, and its second is brought forward.
    server.sandbox.alter("UPDATE conversation SET kept_since = 9e15").await;
    expire_on_day(&mut server, 0).await;
    let mut stream = bob.changes(Transport::Sse, None, "revision conversation { firstSequence }").await;
    let rests = format!("SELECT count(*) FROM dengon_job WHERE kind = 'EXPIRY' AND run_at > {}000000", now() + 70);
    eventually("the job to rest", async || (server.sandbox.count(&rests).await == 1).then_some(())).await;
    server.sandbox.alter("UPDATE conversation SET kept_since = 0; UPDATE dengon_job SET run_at = 0").await;
    assert_eq!(
        stream.event().await,
        json!({"reason": "UPDATED", "conversationId": id, "revision": 2, "conversation": {"firstSequence": 2}})
    );
}

#[tokio::test]
async fn a_note_that_was_imported_behind_newer_entries_goes_by_its_own_age_and_paging_passes_the_hole() {
    let mut server = Server::start().await;
    let Shop { agent, .. } = Shop::open(&server).await;
    let ticket =
        json!({"type": "conversation", "ref": "t", "kind": "INQUIRY", "inboxId": SHOP, "requesterId": "carla"});
    let note =
        |at: u64, body: &str| json!({"type": "note", "conversation": "t", "ref": body, "createdAt": at, "body": body});
    for line in
        [ticket, note(ago(9), "First"), note(ago(3 * DAY), "Old"), note(ago(3 * DAY), "Old too"), note(ago(8), "Last")]
    {
        server.sandbox.import(&[line]).await;
    }
    let id = text(&server.backend.ids("findConversations").await[0]);
    expire_on_day(&mut server, 0).await;
    eventually("the old notes to go", async || (items(&agent.log(&id, "body").await).len() == 2).then_some(())).await;
    let page = async |arguments: &str| {
        agent.query(&format!("inquiryLog(conversationId: {id:?}, {arguments})"), "edges { cursor node { body } }").await
            ["edges"][0]
            .take()
    };
    let (first, last) = (page("first: 1").await, page("last: 1").await);
    assert_eq!(page(&format!("first: 1, after: {}", first["cursor"])).await["node"]["body"], "Last");
    assert_eq!(page(&format!("last: 1, before: {}", last["cursor"])).await["node"]["body"], "First");
}
