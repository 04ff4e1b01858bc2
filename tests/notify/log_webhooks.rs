//! `inquiry.updated`.

use super::webhooks::{bodies, register, settled};
use crate::support::*;

/// The `data` of each call, in the order in which they were queued.
async fn heard(server: &Server, receiver: &Receiver) -> Value {
    settled(server, receiver).await;
    let mut calls = receiver.requests();
    calls.sort_by_key(|call| call.header("webhook-id").to_owned());
    assert!(items(&bodies(receiver)).iter().all(|body| body["type"] == "inquiry.updated"));
    calls.iter().map(|call| call.json()["data"].take()).collect()
}

#[tokio::test]
async fn the_backend_hears_of_each_entry_as_the_log_has_it_but_for_a_change_of_status() {
    let (mut server, receiver) = (Server::start().await, Receiver::start(|_, _| Answer::status(204)).await);
    let Shop { customer, manager, agent, support, inquiry } = Shop::for_days(&server).await;
    manager.configure(SHOP, json!({"asksForRating": true, "autoAssign": true})).await;
    register(&server, &receiver, &["INQUIRY_UPDATED"], None).await;
    customer.send(&inquiry, "Hello?").await;
    agent.note(&inquiry, "Rang").await;
    support.team_label(&inquiry, "Watch").await;
    agent.snooze(&inquiry, 1).await;
    settled(&server, &receiver).await;
    server.run_timers(2 * HOUR).await;
    agent.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
    agent.set_status(&inquiry, "SOLVED").await;
    customer.rate(&inquiry, 4, "Private words").await;

    let (calls, log) = (
        heard(&server, &receiver).await,
        support.log(&inquiry, "id kind body label teamOnly actor { userId name role }").await,
    );
    let entries: Value = items(&log).iter().filter(|entry| entry["kind"] != "STATUS_CHANGED").cloned().collect();
    assert_eq!(
        pluck(&entries, "kind"),
        json!(["ASSIGNED", "NOTE", "LABELLED", "SNOOZED", "SNOOZE_ENDED", "ESCALATED", "RATED"])
    );
    assert_eq!(pluck(&calls, "entry"), entries);
    let first = json!({"inboxId": SHOP, "requesterId": "carla", "status": "WAITING", "assigneeId": "akira", "escalated": false, "rating": null});
    let last = with(&first, json!({"status": "SOLVED", "escalated": true, "rating": {"score": 4}}));
    assert_eq!([&calls[0]["inquiry"], &calls[6]["inquiry"]], [&first, &last]);
}

#[tokio::test]
async fn a_bot_hears_only_of_the_entries_that_it_may_read() {
    let server = Server::start().await;
    let Shop { agent, support, .. } = Shop::open(&server).await;
    let mut receivers = Vec::new();
    for (id, inbox) in [("asking-bot", None), ("shop-bot", Some(SHOP)), ("team-bot", Some(TEAM))] {
        let (bot, receiver) = (server.bot(id).await, Receiver::start(|_, _| Answer::status(204)).await);
        if let Some(inbox) = inbox {
            server.backend.set_staff(inbox, &bot, "AGENT").await;
        }
        register(&server, &receiver, &["INQUIRY_UPDATED"], Some(id)).await;
        receivers.push((bot, receiver));
    }
    let inquiry = receivers[0].0.open_inquiry(SHOP).await;
    agent.set_escalated(&inquiry, true).await;
    support.team_label(&inquiry, "Watch").await;
    receivers[1].0.label(&inquiry, "By a bot").await;
    for ((_, receiver), kinds) in
        receivers.iter().zip([json!([]), json!(["ESCALATED"]), json!(["ESCALATED", "LABELLED"])])
    {
        assert_eq!(pluck(&heard(&server, receiver).await, "entry/kind"), kinds);
    }
}
