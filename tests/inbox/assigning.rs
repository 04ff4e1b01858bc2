//! Assigning automatically, and being away.

use futures_util::future::join_all;

use crate::support::*;

async fn assignee(server: &Server, id: &str) -> Value {
    server.backend.inquiry(id, "assignee { id }").await["id"].take()
}

async fn set_away(user: &Client, away: bool) {
    assert_eq!(user.mutate("setPreferences", json!({"away": away}), "viewer { away }").await["viewer"]["away"], away);
}

#[tokio::test]
async fn it_goes_by_this_inboxes_unsolved_inquiries_even_within_one_batch() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, .. } = Shop::open(&server).await;
    server.backend.set_staff(TEAM, &agent, "AGENT").await;
    let [solved, held] = customer.open_inquiries(SHOP).await;
    for id in [&solved, &held, &customer.open_inquiry(TEAM).await] {
        agent.assign(id, &agent).await;
    }
    agent.set_status(&solved, "SOLVED").await;
    manager.configure(SHOP, json!({"autoAssign": true})).await;
    let first = customer.open_inquiry(SHOP).await;
    assert_eq!(assignee(&server, &first).await, "marek");
    assert_eq!(
        (agent.actors_of(&first, "ASSIGNED").await, manager.told_of("ASSIGNED").await),
        (json!([null]), json!([first]))
    );

    join_all((0..20).map(|_| customer.open_inquiry(SHOP))).await;
    for member in ["akira", "marek"] {
        assert_eq!(items(&agent.queue(SHOP, &format!("assigneeId: {member:?}, statuses: [WAITING]")).await).len(), 11);
    }
}

#[tokio::test]
async fn only_the_requesters_message_assigns_and_only_to_someone_at_work() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let (backend, bot, gone) = (&server.backend, server.bot("a-bot").await, server.user("a-gone").await);
    for member in [&bot, &gone] {
        backend.set_staff(SHOP, member, "AGENT").await;
    }
    backend.set_active(&gone, false).await;
    manager.configure(SHOP, json!({"autoAssign": true})).await;
    let after_a_message = async || {
        customer.send(&inquiry, "Hello?").await;
        assignee(&server, &inquiry).await
    };
    agent.send(&inquiry, "We do").await;
    assert_eq!(assignee(&server, &inquiry).await, Value::Null);
    assert_eq!([after_a_message().await, after_a_message().await], ["akira", "akira"]);

    set_away(&agent, true).await;
    agent.perform("setPreferences", json!({})).await;
    assert_eq!(
        pluck(&manager.inbox(SHOP, "members { away }").await["members"], "away"),
        json!([false, false, true, false])
    );
    assert_eq!([assignee(&server, &inquiry).await, after_a_message().await], ["akira", "marek"]);
    assert_eq!(agent.told_of("ASSIGNED").await, json!([]));
    backend.set_suspended(&manager, true).await;
    assert_eq!(after_a_message().await, "marek", "there is nobody else");
    set_away(&agent, false).await;
    assert_eq!(after_a_message().await, "akira");

    backend.set_suspended(&manager, false).await;
    set_away(&agent, true).await;
    customer.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
    assert_eq!(after_a_message().await, "akira", "it is escalated");
}
