//! An inbox's block of a user.

use crate::inbox::broadcasts::{announcement, finished};
use crate::support::*;

const UNAVAILABLE: &str = "FORBIDDEN/RECIPIENT_UNAVAILABLE";

async fn escalate(server: &Server, id: &str, escalated: bool) {
    server.backend.perform("setEscalated", json!({"conversationId": id, "escalated": escalated})).await;
}

#[tokio::test]
async fn it_stops_the_customer_and_the_shops_own_staff_unless_the_inquiry_is_escalated() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let asked = customer.send(&inquiry, "Hello?").await;
    let writes = || {
        [
            ("send", draft(&inquiry, "Hello?")),
            ("react", json!({"messageId": asked["id"], "emoji": "👍"})),
            ("pinMessage", json!({"conversationId": inquiry, "messageId": asked["id"]})),
            ("sendTyping", json!({"conversationId": inquiry})),
        ]
    };
    manager.set_inbox_block(SHOP, &customer, true).await;
    for (escalated, outcome) in [(false, UNAVAILABLE), (true, "OK"), (false, UNAVAILABLE)] {
        escalate(&server, &inquiry, escalated).await;
        for user in [&customer, &agent] {
            user.assert_each(&writes(), outcome).await;
            let refusal = user.conversation(&inquiry, "sendRefusal").await["sendRefusal"].take();
            assert_eq!(refusal, json!(outcome.strip_prefix("FORBIDDEN/")));
        }
        assert_eq!(customer.try_mutate("openInquiry", question(SHOP, "Hello?")).await, UNAVAILABLE);
    }
    server.backend.set_inbox_block(SHOP, &customer, false).await;
    for user in [&customer, &agent] {
        user.assert_each(&writes(), "OK").await;
    }
}

#[tokio::test]
async fn reading_handling_the_team_the_backend_reports_and_other_inboxes_are_not_affected() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let (moderator, reply) = (server.moderator().await, agent.send(&inquiry, "Go away").await);
    manager.set_inbox_block(SHOP, &customer, true).await;
    moderator.set_inbox_block(MODERATION, &customer, true).await;
    customer.mark_read(&inquiry, 2).await;
    customer.set_status(&inquiry, "WAITING").await;
    agent.set_status(&inquiry, "SOLVED").await;
    agent.note(&inquiry, "Blocked for insults").await;
    server.backend.send(&inquiry, "Refunded").await;
    customer.open_inquiry(TEAM).await;
    customer.send(&customer.open_direct(&agent).await, "Hello").await;
    assert_eq!(customer.report_message(&reply).await, customer.report_message(&reply).await);
    assert_eq!(customer.try_mutate("openInquiry", question(MODERATION, "Hello")).await, UNAVAILABLE);

    // Someone on both staffs keeps the team's name.
    server.backend.set_staff(SHOP, &support, "AGENT").await;
    let names = support.conversation(&inquiry, "sendableIdentities { subjectId }").await;
    assert_eq!(names["sendableIdentities"], json!([{"subjectId": TEAM}]));
    let as_shop = with(&draft(&inquiry, "Hello"), json!({"actingAs": as_inbox(SHOP)}));
    assert_eq!(support.try_mutate("send", as_shop).await, UNAVAILABLE);
    support.send(&inquiry, "We are on it").await;
    assert_eq!(customer.bodies(&inquiry).await, json!(["Do you ship abroad?", "Go away", "Refunded", "We are on it"]));
}

#[tokio::test]
async fn managers_set_it_staff_see_it_and_the_customer_gets_neither_an_event_nor_a_broadcast() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let [dora, emil] = server.users(["dora", "emil"]).await;
    let block = |user: &str| [("setInboxBlock", json!({"inboxId": SHOP, "userId": user, "blocked": true}))];
    for caller in [&customer, &agent, &support] {
        caller.assert_each(&block("carla"), "FORBIDDEN/STAFF_ONLY").await;
    }
    manager.assert_each(&block("nobody"), "NOT_FOUND").await;
    let mut outside = server.watch(&customer, Transport::Sse, "").await;
    let mut inside = server.watch(&agent, Transport::Sse, "").await;
    manager.assert_each(&block("carla"), "OK").await;
    assert_eq!(pluck(&inside.drain().await, "reason"), json!(["RESYNC"]));
    for user in ["carla", "dora"] {
        manager.assert_each(&block(user), "OK").await;
    }

    let other = emil.open_inquiry(SHOP).await;
    manager.perform("broadcast", announcement("Sale")).await;
    let state = finished(&manager).await;
    assert_eq!(json!([state["recipientCount"], state["deliveredCount"]]), json!([1, 1]));
    assert_eq!(outside.drain().await, json!([]));
    let cases = [
        (&agent, &inquiry, Some(true)),
        (&support, &inquiry, Some(true)),
        (&server.backend, &inquiry, Some(true)),
        (&agent, &other, Some(false)),
        (&customer, &inquiry, None),
    ];
    for (caller, id, expected) in cases {
        let seen = caller.conversation(id, "inquiry { requesterBlocked }").await;
        assert_eq!(seen["inquiry"]["requesterBlocked"], json!(expected), "to {:?}", caller.id);
    }

    let page = async |after: &Value| {
        let field =
            format!("blockedUsers(first: 1, after: {after}) {{ nodes {{ id }} pageInfo {{ hasNextPage endCursor }} }}");
        support.inbox(SHOP, &field).await["blockedUsers"].take()
    };
    let first = page(&Value::Null).await;
    let pages = json!([first, page(&first["pageInfo"]["endCursor"]).await]);
    assert_eq!(sorted(pluck(&pages, "nodes/0/id")), json!([customer.id, dora.id]));
    assert_eq!(pluck(&pages, "pageInfo/hasNextPage"), json!([true, false]));
}
