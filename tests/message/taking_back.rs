//! What follows when a message, a mention, an answer or an assignment is taken back.

use crate::inbox::status::state;
use crate::notify::notifications::{NOTHING, unread};
use crate::support::*;

#[tokio::test]
async fn a_badge_moves_to_the_newest_message_that_is_still_unread_or_goes() {
    let server = Server::start().await;
    let [alice, behind, abreast, pest] = server.users(["alice", "bruno", "chloe", "dario"]).await;
    let id = alice.create_group(&[&behind, &abreast, &pest]).await;
    behind.set_blocked(&pest, true).await;
    let (first, second) = (alice.send(&id, "One").await, alice.send(&id, "Two").await);
    pest.send(&id, "Three").await;
    abreast.mark_read(&id, 3).await;
    let fourth = alice.send(&id, "Four").await;
    alice.delete(&second).await;
    assert_eq!(unread(&behind).await, ["MESSAGE of 4"]);

    alice.delete(&fourth).await;
    assert_eq!(unread(&behind).await, ["MESSAGE of 1"], "past a deleted message and a blocked sender's");
    assert_eq!(abreast.ids("notifications").await, json!([]));
    alice.delete(&first).await;
    assert_eq!(behind.ids("notifications").await, json!([]));
}

#[tokio::test]
async fn a_badge_moves_to_an_unread_message_that_mentions_its_user() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.create_group(&[&bruno]).await;
    let first = alice.send(&id, "One").await;
    alice.perform("editMessage", json!({"messageId": first["id"], "body": "One", "mentions": [as_user(&bruno)]})).await;
    alice.delete(&alice.send(&id, "Two").await).await;
    assert_eq!(unread(&bruno).await, ["MESSAGE of 1"]);
}

#[tokio::test]
async fn an_assignee_hears_of_losing_a_badge_for_an_inquiry_that_is_in_none_of_their_lists() {
    let server = Server::start().await;
    let Shop { customer, manager, support, inquiry, .. } = Shop::open(&server).await;
    manager.assign(&inquiry, &support).await;
    server.backend.perform("setEscalated", json!({"conversationId": inquiry, "escalated": false})).await;
    support.mark_read(&inquiry, 1).await;
    let slip = customer.send(&inquiry, "Never mind").await;
    let mut stream = server.watch(&support, Transport::Sse, "").await;
    customer.delete(&slip).await;
    assert_eq!(pluck(&stream.drain().await, "reason")[0], "MESSAGE_CHANGED");
    manager.perform("assign", json!({"conversationId": inquiry, "assigneeId": null})).await;
    assert_eq!(pluck(&stream.drain().await, "reason"), json!(["UPDATED"]));
}

#[tokio::test]
async fn erasure_takes_the_badges_of_the_erased_messages() {
    let server = Server::start().await;
    let [alice, bruno, gone] = server.users(["alice", "bruno", "gone"]).await;
    let id = alice.create_group(&[&bruno, &gone]).await;
    alice.send(&id, "One").await;
    gone.perform("send", mentioning(&id, &[as_user(&bruno)])).await;
    gone.send(&id, "Three").await;
    server.backend.perform("eraseUser", json!({"userId": gone.id})).await;
    eventually("the erasure", async || {
        server.backend.query(r#"user(id: "gone")"#, "erasedAt").await["erasedAt"].as_str().map(drop)
    })
    .await;
    assert_eq!(unread(&bruno).await, ["MESSAGE of 1"]);
    assert_eq!(unread(&alice).await, NOTHING);
}

#[tokio::test]
async fn an_edit_replaces_the_mentions_and_notifies_nobody() {
    let server = Server::start().await;
    let [alice, kept, dropped, added, outsider] = server.users(["alice", "bruno", "chloe", "dario", "edith"]).await;
    let id = alice.create_group(&[&kept, &dropped, &added]).await;
    let sent = alice.mutate("send", mentioning(&id, &[&kept, &dropped].map(as_user)), "message { id }").await;
    let edit = async |changes: Value| {
        let input = with(&json!({"messageId": sent["message"]["id"], "body": "Have a look"}), changes);
        let edited = alice.mutate("editMessage", input, "message { revision mentions { subjectId } }").await;
        json!([edited["message"]["revision"], pluck(&edited["message"]["mentions"], "subjectId")])
    };
    let replacement = json!({"mentions": ([&kept, &added, &outsider, &added].map(as_user))});
    assert_eq!(edit(replacement.clone()).await, json!([2, ["bruno", "dario"]]));
    assert_eq!(edit(replacement).await, json!([2, ["bruno", "dario"]]), "a retry is no edit");
    assert_eq!(unread(&kept).await, ["MENTION of 1"]);
    assert_eq!(unread(&dropped).await, NOTHING);
    assert_eq!(unread(&added).await, ["MESSAGE of 1"]);
    assert_eq!(edit(json!({"body": "Look"})).await, json!([3, ["bruno", "dario"]]));
    assert_eq!(edit(json!({"mentions": []})).await, json!([4, []]));
    assert_eq!(unread(&kept).await, NOTHING);
    let crowd = json!({"messageId": sent["message"]["id"], "body": "All", "mentions": vec![as_user(&kept); 1_000]});
    assert_eq!(alice.try_mutate("editMessage", crowd).await, "BAD_USER_INPUT/TOO_MANY");
}

#[tokio::test]
async fn a_notification_without_a_message_is_read_by_looking_and_goes_with_its_cause() {
    let server = Server::start().await;
    let Shop { manager, agent, support, inquiry, .. } = Shop::open(&server).await;
    agent.mark_read(&inquiry, 1).await;
    manager.assign(&inquiry, &agent).await;
    assert_eq!(unread(&agent).await, ["ASSIGNED of null"]);
    let mut other_device = server.watch(&agent, Transport::Sse, "").await;
    agent.mark_read(&inquiry, 1).await;
    assert_eq!(unread(&agent).await, NOTHING);
    assert_eq!(pluck(&other_device.drain().await, "reason"), json!(["NOTIFICATIONS_READ"]));
    agent.mark_read(&inquiry, 1).await;
    assert_eq!(other_device.drain().await, json!([]));

    manager.assign(&inquiry, &support).await;
    assert_eq!(pluck(&agent.query("notifications", "nodes { kind }").await, "kind"), json!(["MESSAGE"]));
    assert_eq!(unread(&support).await, ["ASSIGNED of null", "ESCALATED of null"]);
    manager.perform("assign", json!({"conversationId": inquiry, "assigneeId": null})).await;
    assert_eq!(unread(&support).await, ["ESCALATED of null"]);
    server.backend.perform("setEscalated", json!({"conversationId": inquiry, "escalated": false})).await;
    assert_eq!(unread(&support).await, NOTHING);

    manager.assign(&inquiry, &agent).await;
    for active in [false, true] {
        server.backend.set_active(&agent, active).await;
    }
    assert_eq!(unread(&agent).await, NOTHING, "the deactivation ended the assignment");
}

#[tokio::test]
async fn an_inquiry_whose_answer_is_deleted_waits_again_in_its_old_place() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let later = server.user("dario").await.open_inquiry(SHOP).await;
    let report = async || manager.query(r#"inboxReport(inboxId: "shop", days: 2)"#, "medianFirstReplySeconds").await;
    let before = (state(&server, &inquiry).await, report().await);
    let reply = agent.send(&inquiry, "Meant for someone else").await;
    assert_ne!(report().await, before.1);
    let mut watcher = server.watch(&customer, Transport::Sse, "").await;
    agent.delete(&reply).await;

    assert_eq!((state(&server, &inquiry).await, report().await), before);
    assert_eq!(manager.ids("inquiryInbox(order: LONGEST_WAITING_FIRST)").await, json!([inquiry, later]));
    assert_eq!(
        manager.inbox(SHOP, "counts { waiting recognised }").await["counts"],
        json!({"waiting": 2, "recognised": 0})
    );
    assert_eq!(pluck(&manager.log(&inquiry, "status").await, "status"), json!(["RECOGNISED", null, "WAITING"]));
    assert_eq!(pluck(&watcher.drain().await, "reason"), json!(["MESSAGE_CHANGED", "UPDATED"]));
    assert_eq!(unread(&customer).await, NOTHING);
}

#[tokio::test]
async fn an_answer_that_only_deleted_messages_follow_is_the_last() {
    let server = Server::start().await;
    let Shop { agent, inquiry, .. } = Shop::open(&server).await;
    let before = state(&server, &inquiry).await;
    let (first, second) = (agent.send(&inquiry, "A slip").await, agent.send(&inquiry, "And another").await);
    agent.delete(&second).await;
    agent.delete(&first).await;
    assert_eq!(state(&server, &inquiry).await, before);
}

#[tokio::test]
async fn no_other_deletion_changes_the_status() {
    let server = Server::start().await;
    let Shop { customer, agent, .. } = Shop::open(&server).await;
    for case in ["not the last", "a second reply", "changed since", "after solving", "set by hand"] {
        let id = customer.open_inquiry(SHOP).await;
        match case {
            "after solving" => agent.set_status(&id, "SOLVED").await,
            "set by hand" => agent.set_status(&id, "RECOGNISED").await,
            "a second reply" => drop(agent.send(&id, "We do").await),
            _ => {}
        }
        let reply = agent.send(&id, "A slip").await;
        match case {
            "not the last" => drop(agent.send(&id, "We do").await),
            "changed since" => {
                server.backend.set_status(&id, "WAITING").await;
                agent.set_status(&id, "RECOGNISED").await;
            }
            _ => {}
        }
        let before = state(&server, &id).await;
        agent.delete(&reply).await;
        assert_eq!(state(&server, &id).await, before, "{case}");
    }
}
