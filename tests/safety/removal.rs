//! Removing a reported message from where it was sent.

use crate::notify::notifications::{NOTHING, unread};
use crate::support::*;

#[tokio::test]
async fn a_removal_is_a_deletion_that_is_marked_and_logged_once_in_each_report() {
    let server = Server::start().await;
    let [alice, bruno, chloe] = server.users(["alice", "bruno", "chloe"]).await;
    let moderator = server.moderator().await;
    let group = bruno.create_group(&[&alice, &chloe]).await;
    let (lead_in, taken_back) = (bruno.send(&group, "Listen").await, bruno.send(&group, "A slip").await);
    let (demand, later) = (bruno.send(&group, "Pay me").await, bruno.send(&group, "Well?").await);
    let (report, other) = (alice.report_message(&demand).await, chloe.report_message(&demand).await);
    bruno.perform("pinMessage", json!({"conversationId": group, "messageId": demand["id"]})).await;
    bruno.delete(&taken_back).await;
    let removal =
        |message: &Value| [("removeReportedMessage", json!({"conversationId": report, "messageId": message["id"]}))];
    alice.assert_each(&removal(&demand), "FORBIDDEN/STAFF_ONLY").await;
    bruno.assert_each(&removal(&demand), "NOT_FOUND").await;
    moderator.assert_each(&removal(&later), "NOT_FOUND").await;

    let mut watcher = server.watch(&bruno, Transport::Sse, "message { id body removedByModerator }").await;
    for _ in 0..2 {
        moderator.remove_reported(&report, &demand).await;
    }
    let events = watcher.drain().await;
    let changed = items(&events).iter().filter(|event| event["reason"] == "MESSAGE_CHANGED");
    let tombstone = json!({"id": demand["id"], "body": "", "removedByModerator": true});
    assert_eq!(changed.map(|event| event["message"].clone()).collect::<Value>(), json!([tombstone]));
    assert_eq!(alice.conversation(&group, "pin { pinnedAt }").await["pin"], Value::Null);
    assert_eq!(pluck(&moderator.evidence(&report, "removed").await, "removed"), json!([false, false, true]));

    for message in [&lead_in, &taken_back] {
        server.backend.remove_reported(&report, message).await;
    }
    let history = alice.history(&group, "body removedByModerator").await;
    assert_eq!(pluck(&history, "body"), json!(["", "", "", "Well?"]));
    assert_eq!(pluck(&history, "removedByModerator"), json!([true, false, true, false]));
    let evidence = moderator.evidence(&report, "body removed").await;
    assert_eq!(pluck(&evidence, "body"), json!(["Listen", "A slip", "Pay me"]));
    assert_eq!(pluck(&evidence, "removed"), json!([true, true, true]));
    let log = moderator.log(&report, "kind actor { userId }").await;
    assert_eq!(pluck(&log, "kind"), json!(["MESSAGE_REMOVED", "MESSAGE_REMOVED", "MESSAGE_REMOVED"]));
    assert_eq!(pluck(&log, "actor/userId"), json!(["mirko", null, null]));

    assert_eq!(pluck(&moderator.evidence(&other, "removed").await, "removed"), json!([false, false, false]));
    moderator.remove_reported(&other, &demand).await;
    assert_eq!(pluck(&moderator.log(&other, "kind").await, "kind"), json!(["MESSAGE_REMOVED"]));
}

#[tokio::test]
async fn it_reaches_a_frozen_chat_an_old_reply_and_the_report_itself_and_leaves_no_actor() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let moderator = server.moderator().await;
    let chat = server.backend.arrange([&customer, &agent], "bicycle").await;
    let (reply, insult) = (agent.send(&inquiry, "Go away").await, agent.send(&chat, "Go away").await);
    let (of_reply, of_insult) = (customer.report_message(&reply).await, customer.report_message(&insult).await);
    server.backend.set_frozen(&chat, true).await;
    server.advance_clock(900).await;
    moderator.remove_reported(&of_reply, &reply).await;
    moderator.remove_reported(&of_insult, &insult).await;
    assert_eq!(customer.bodies(&chat).await, json!([""]));
    assert_eq!(customer.bodies(&inquiry).await, json!(["Do you ship abroad?", ""]));
    assert_eq!(unread(&customer).await, NOTHING);
    let log = manager.log(&inquiry, "kind actor { userId }").await;
    assert!(items(&log).contains(&json!({"kind": "MESSAGE_DELETED", "actor": null})), "{log}");
    assert!(!log.to_string().contains("mirko"), "{log}");

    // The reported message may itself be in a report, and a plain inquiry has no evidence.
    let answer = moderator.send(&of_reply, "Stop complaining").await;
    let removal = json!({"conversationId": inquiry, "messageId": reply["id"]});
    assert_eq!(manager.try_mutate("removeReportedMessage", removal).await, "NOT_FOUND");
    server.backend.remove_reported(&customer.report_message(&answer).await, &answer).await;
    assert_eq!(customer.bodies(&of_reply).await, json!(["Please look", ""]));
}
