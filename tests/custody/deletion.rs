//! Deleting a conversation.

use super::erasure::{erase, indexed_as_private};
use crate::operations::jobs::hold_jobs;
use crate::support::*;

async fn delete(server: &Server, id: &str) {
    server.backend.perform("deleteConversation", json!({"conversationId": id})).await;
}

/// An inquiry of which all that is said holds the word `Private`, with a copy of each sort.
pub async fn private_inquiry(server: &Server, Shop { customer, agent, support, .. }: &Shop) -> String {
    let refusing = Receiver::start(|_, _| Answer::status(503)).await;
    server
        .backend
        .perform("upsertWebhook", json!({"id": "hook", "url": refusing.origin, "events": ["MESSAGE_SENT"]}))
        .await;
    let topic = json!({"key": "order", "subject": "Private subject", "clientMessageId": "Private id"});
    let id = customer.open("openInquiry", with(&question(SHOP, "Private question"), topic)).await;
    let asked = customer.history(&id, "id").await[0]["id"].take();
    agent
        .perform(
            "send",
            saying(&id, json!({"body": "Private answer", "replyToId": asked, "metadata": {"a": "Private"}})),
        )
        .await;
    agent.perform("pinMessage", json!({"conversationId": id, "messageId": asked})).await;
    customer.attach(&id, "Private.png", &picture(700, 20, ImageFormat::Png)).await;
    agent.note(&id, "Private note").await;
    support.team_note(&id, "Private aside").await;
    support.assign(&id, agent).await;
    agent.set_status(&id, "SOLVED").await;
    eventually("the index", async || (indexed_as_private(server).await == 2).then_some(())).await;
    id
}

pub async fn nothing_private_is_left(server: &Server) {
    eventually("the words to go", async || (!server.sandbox.dump().await.contains("Private")).then_some(())).await;
    eventually("the files to go", async || (server.sandbox.stored_files().await == 0).then_some(())).await;
    assert_eq!(indexed_as_private(server).await, 0);
}

#[tokio::test]
async fn no_table_or_file_keeps_anything_of_it() {
    let server = Server::start().await;
    let shop = Shop::open(&server).await;
    let id = private_inquiry(&server, &shop).await;
    let mut stream = shop.support.changes(Transport::WebSocket, Some(&id), "").await;
    let mut general = shop.agent.changes(Transport::Sse, None, "inboxId").await;
    delete(&server, &id).await;
    assert_eq!(general.event().await, json!({"reason": "ACCESS_LOST", "conversationId": id, "inboxId": SHOP}));
    assert_eq!(stream.event().await["reason"], "ACCESS_LOST");
    assert_eq!(stream.finish().await.1, End::Complete);
    nothing_private_is_left(&server).await;
    let number = i64::from_str_radix(&id[2..], 16).unwrap();
    for table in ["message", "log_entry", "participant", "inquiry", "notification", "opening"] {
        assert_eq!(
            server.sandbox.count(&format!("SELECT count(*) FROM {table} WHERE conversation_id = {number}")).await,
            0,
            "{table}"
        );
    }
    // The same request is now a new one.
    let topic = json!({"key": "order", "subject": "Private subject", "clientMessageId": "Private id"});
    assert_ne!(shop.customer.open("openInquiry", with(&question(SHOP, "Private question"), topic)).await, id);
}

#[tokio::test]
async fn a_long_one_is_out_of_every_count_while_its_rows_are_still_there() {
    let server = Server::start().await;
    let Shop { customer, agent, .. } = Shop::open(&server).await;
    let mut lines = vec![
        json!({"type": "conversation", "ref": "long", "kind": "INQUIRY", "inboxId": SHOP, "requesterId": "carla"}),
    ];
    for n in 0..600 {
        lines.push(said("long", ago(700 - n), "carla", &format!("Private {n}")));
        lines.push(
            json!({"type": "note", "conversation": "long", "ref": n, "createdAt": ago(800), "body": "Private note"}),
        );
    }
    lines.push(json!({"type": "logEntry", "conversation": "long", "ref": "end", "createdAt": ago(9), "kind": "STATUS_CHANGED", "status": "SOLVED"}));
    server.sandbox.import(&lines).await;
    let id = text(&agent.ids(r#"inquiryInbox(inboxId: "shop", filter: {statuses: [SOLVED]})"#).await[0]);
    let last =
        customer.query(&format!("messages(conversationId: {id:?}, last: 1)"), "nodes { id }").await["nodes"][0].take();
    let solved = async || {
        let days = agent.query(r#"inboxReport(inboxId: "shop", days: 2)"#, "days { solved }").await["days"].take();
        (
            items(&days).iter().map(|day| day["solved"].as_i64().unwrap()).sum::<i64>(),
            agent.inbox(SHOP, "counts { solved }").await["counts"]["solved"].take(),
        )
    };
    assert_eq!(solved().await, (1, json!(1)));
    customer.finds("Private 599", "", &["Private 599"]).await;

    hold_jobs(&server).await;
    delete(&server, &id).await;
    assert!(server.sandbox.dump().await.contains("Private 599"), "the hold has failed");
    assert_eq!(solved().await, (0, json!(0)));
    assert!(customer.search("Private", "").await.is_empty());
    customer
        .assert_each(
            &[
                ("deleteMessage", json!({"messageId": last["id"]})),
                ("react", json!({"messageId": last["id"], "emoji": "👍"})),
            ],
            "NOT_FOUND",
        )
        .await;
    assert!(!json!(server.sandbox.export(&[]).await.1).to_string().contains("Private"));
    assert_eq!(server.sandbox.import(&lines).await, "0 messages, 1202 skipped: their conversation has been deleted");
}

#[tokio::test]
async fn evidence_outlives_its_conversation_and_goes_with_its_report() {
    let server = Server::start().await;
    let ([alice, bob], moderator) = (server.users(["alice", "bob"]).await, server.moderator().await);
    let chat = server.backend.arrange([&alice, &bob], "ad").await;
    bob.attach(&chat, "Private.txt", b"Words").await;
    let message = bob.send(&chat, "Private threat").await;
    let report = alice.report_message(&message).await;
    let (earlier, _) = server.sandbox.export(&[]).await;
    delete(&server, &chat).await;

    moderator.remove_reported(&report, &message).await;
    let evidence = moderator.evidence(&report, "body attachments { url }").await;
    assert_eq!(evidence[1]["body"], "Private threat");
    assert_eq!(moderator.download(&evidence[0]["attachments"][0]["url"]).await, b"Words");
    delete(&server, &report).await;
    server.sandbox.import_from(&earlier).await;
    nothing_private_is_left(&server).await;
    assert_eq!(server.backend.ids("findConversations").await, json!([]));
    erase(&server, &bob).await;
}

#[tokio::test]
async fn an_idle_server_rewrites_sqlites_search_index_without_what_was_deleted() {
    let server = Server::launch(Sandbox::on_sqlite().await, "serve").await;
    let chat =
        json!({"type": "conversation", "ref": "ad", "kind": "ARRANGED", "key": "ad", "memberIds": ["alice", "bob"]});
    let lines = (0..300).map(|n| said("ad", 1 + n, "alice", &format!("Private words {n}")));
    server.sandbox.import(&[direct(), vec![chat, said("dm", 1, "alice", "Kept")], lines.collect()].concat()).await;
    eventually("the index", async || (indexed_as_private(&server).await == 300).then_some(())).await;
    let bytes = async || server.sandbox.count("SELECT sum(length(block)) FROM search_data").await;
    assert!(bytes().await > 10_000);
    delete(&server, &text(&server.backend.ids("findConversations").await[0])).await;
    eventually("the index to shrink", async || (bytes().await < 1_000).then_some(())).await;
    server.user("bob").await.finds("Kept", "", &["Kept"]).await;
}
