//! The inquiry log, assignment, escalation and the report.

use crate::support::*;

async fn assignee(caller: &Client, id: &str) -> Value {
    caller.conversation(id, "inquiry { assignee { id } }").await["inquiry"]["assignee"]["id"].take()
}

async fn notified(user: &Client) -> Value {
    sorted(pluck(&user.query("notifications", "nodes { kind }").await, "kind"))
}

#[tokio::test]
async fn the_requester_learns_of_no_note_or_assignment() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let all = "lastSequence revision lastActivityAt unreadCount readReceipts { readAt } inquiry { statusChangedAt assignee { id } }";
    let before = customer.conversation(&inquiry, all).await;
    let (mut outside, mut inside) =
        (server.watch(&customer, Transport::Sse, "").await, server.watch(&manager, Transport::Sse, "").await);
    agent.note(&inquiry, "Promised a refund").await;
    manager.assign(&inquiry, &agent).await;
    server.backend.remove_staff(SHOP, &agent).await;
    assert_eq!(outside.drain().await, json!([]));
    assert_eq!(pluck(&inside.drain().await, "reason"), json!(["UPDATED", "UPDATED", "UPDATED"]));
    manager.assign(&inquiry, &support).await;
    assert_eq!(pluck(&outside.drain().await, "reason"), json!(["UPDATED"]), "the escalation alone");
    assert_eq!(customer.conversation(&inquiry, all).await, before);
    assert_eq!(customer.try_query(&format!("inquiryLog(conversationId: {inquiry:?})")).await, "FORBIDDEN/STAFF_ONLY");

    let log = support.log(&inquiry, "kind actor { name } assignee { id }").await;
    assert_eq!(pluck(&log, "kind"), json!(["NOTE", "ASSIGNED", "ASSIGNED", "ESCALATED", "ASSIGNED"]));
    assert_eq!(pluck(&log, "actor/name"), json!(["Akira", "Marek", null, "Marek", "Marek"]));
    assert_eq!(pluck(&log, "assignee/id"), json!([null, "akira", null, null, "sonja"]));
    assert_eq!(notified(&support).await, json!(["ASSIGNED", "ESCALATED"]));
}

#[tokio::test]
async fn messages_log_what_they_bring_about_and_the_log_pages_both_ways() {
    let server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    let reply = agent.send(&inquiry, "We do").await;
    customer.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
    agent.delete(&reply).await;
    customer.set_status(&inquiry, "SOLVED").await;
    let log = agent.log(&inquiry, "kind status afterSequence actor { role }").await;
    assert_eq!(
        pluck(&log, "kind"),
        json!(["STATUS_CHANGED", "STATUS_CHANGED", "ESCALATED", "MESSAGE_DELETED", "STATUS_CHANGED"])
    );
    assert_eq!(pluck(&log, "status"), json!(["RECOGNISED", "WAITING", null, null, "SOLVED"]));
    assert_eq!(pluck(&log, "afterSequence"), json!([2, 3, 3, 3, 3]));
    assert_eq!(pluck(&log, "actor/role"), json!(["AGENT", "REQUESTER", "REQUESTER", "AGENT", "REQUESTER"]));
    assert_eq!(notified(&support).await, json!(["MENTION"]));

    let page = async |arguments: &str| {
        let field = format!("inquiryLog(conversationId: {inquiry:?}, {arguments})");
        agent.query(&field, "nodes { kind } pageInfo { startCursor hasPreviousPage }").await
    };
    let last = page("last: 2").await;
    let earlier = page(&format!("last: 5, before: {}", last["pageInfo"]["startCursor"])).await;
    assert_eq!((items(&earlier).len(), &earlier["pageInfo"]["hasPreviousPage"]), (3, &json!(false)));
}

#[tokio::test]
async fn an_assignment_ends_with_each_way_of_losing_access() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    for stranger in [&customer.id, "nobody"] {
        assert_eq!(
            manager.try_mutate("assign", json!({"conversationId": inquiry, "assigneeId": stranger})).await,
            "BAD_USER_INPUT"
        );
    }
    manager.assign(&inquiry, &agent).await;
    server.backend.set_staff(TEAM, &agent, "AGENT").await;
    server.backend.remove_staff(SHOP, &agent).await;
    assert_eq!(assignee(&manager, &inquiry).await, "akira", "still staff through the team");
    server.backend.remove_staff(TEAM, &agent).await;
    assert_eq!((assignee(&manager, &inquiry).await, notified(&agent).await), (Value::Null, json!([])));

    manager.assign(&inquiry, &support).await;
    server.backend.upsert_shop(SHOP, None).await;
    assert_eq!(assignee(&manager, &inquiry).await, Value::Null);
    assert_eq!(items(&manager.log(&inquiry, "kind").await).last().unwrap()["kind"], "DEESCALATED");
    assert_eq!(
        manager.try_mutate("setEscalated", json!({"conversationId": inquiry, "escalated": true})).await,
        "BAD_USER_INPUT"
    );

    // A requester who was staff for a while keeps nothing of that.
    server.backend.set_staff(SHOP, &customer, "AGENT").await;
    manager.assign(&inquiry, &customer).await;
    server.backend.remove_staff(SHOP, &customer).await;
    assert_eq!(notified(&customer).await, json!([]));

    manager.assign(&inquiry, &manager).await;
    assert_eq!(notified(&manager).await, json!(["MESSAGE"]));
    server.backend.set_active(&manager, false).await;
    assert_eq!(assignee(&server.backend, &inquiry).await, Value::Null);
}

#[tokio::test]
async fn many_assignments_end_with_one_resync() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, .. } = Shop::open(&server).await;
    for _ in 0..101 {
        manager.assign(&customer.open_inquiry(SHOP).await, &agent).await;
    }
    let mut watcher = server.watch(&manager, Transport::WebSocket, "").await;
    server.backend.remove_staff(SHOP, &agent).await;
    assert_eq!(pluck(&watcher.drain().await, "reason"), json!(["RESYNC"]));
    assert_eq!(manager.ids(r#"inquiryInbox(filter: {assigneeId: "akira"})"#).await, json!([]));
}

#[tokio::test]
async fn the_report_counts_inquiries_by_day_and_replies_by_people() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let [customer, manager, agent] = [customer, manager, agent].map(|user| user.for_days());
    server.backend.send(&inquiry, "We will be with you").await;
    for status in ["SOLVED", "WAITING", "SOLVED"] {
        agent.set_status(&inquiry, status).await;
    }
    server.advance_clock(2 * 24 * 3600).await;
    agent.send(&inquiry, "We do").await;
    customer.open_inquiry(SHOP).await;
    // A zone in which midnight is hours away.
    let zone = format!("Etc/GMT{:+}", (now() / 3600 % 24) as i64 - 12);
    let field = |days| format!(r#"inboxReport(inboxId: "shop", days: {days}, timeZone: "{zone}")"#);
    let report = manager.query(&field(3), "days { opened solved } medianFirstReplySeconds").await;
    assert_eq!(
        (pluck(&report["days"], "opened"), pluck(&report["days"], "solved")),
        (json!([1, 0, 1]), json!([1, 0, 0]))
    );
    assert_eq!((report["medianFirstReplySeconds"].as_f64().unwrap() / 3600.0).round(), 48.0);
    assert_eq!(manager.query(&field(2), "medianFirstReplySeconds").await["medianFirstReplySeconds"], Value::Null);
    for wrong in [field(0), field(367), field(1).replace("Etc", "Mars"), field(1).replace(&zone, "Etc/Unknown")] {
        assert_eq!(manager.try_query(&wrong).await, "BAD_USER_INPUT", "{wrong}");
    }
}

#[tokio::test]
async fn someone_on_both_teams_hears_of_a_change_of_supervisor() {
    let server = Server::start().await;
    let Shop { agent, support, inquiry, .. } = Shop::open(&server).await;
    let members = json!([{"userId": support.id, "role": "AGENT"}]);
    server
        .backend
        .perform("upsertInbox", json!({"id": "next", "kind": "TEAM", "name": "Next", "members": members}))
        .await;
    agent.perform("setEscalated", json!({"conversationId": inquiry, "escalated": true})).await;
    let mut watcher = server.watch(&support, Transport::Sse, "").await;
    server.backend.upsert_shop(SHOP, Some("next")).await;
    assert_eq!(pluck(&watcher.drain().await, "reason"), json!(["RESYNC"]));
}
