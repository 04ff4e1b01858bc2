//! Snoozing.

use crate::support::*;

fn until(id: &str, time: impl Into<Value>) -> (&'static str, Value) {
    ("snooze", json!({"conversationId": id, "until": time.into()}))
}

#[tokio::test]
async fn only_the_requester_solving_and_escalating_wake_it_early() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry: sleeping } = Shop::open(&server).await;
    let woken = customer.open_inquiries::<6>(SHOP).await;
    for id in woken.iter().chain([&sleeping]) {
        agent.snooze(id, 1).await;
    }
    customer.send(&woken[0], "Any news?").await;
    customer.set_status(&woken[1], "SOLVED").await;
    manager.set_escalated(&woken[2], true).await;
    manager.perform("send", mentioning(&woken[3], &[as_inbox(TEAM)])).await;
    manager.assign(&woken[4], &support).await;
    manager.assert_each(&[until(&woken[5], Value::Null), until(&woken[5], Value::Null)], "OK").await;
    for (id, actor) in woken.iter().zip(["carla", "carla", "marek", "marek", "marek", "marek"]) {
        assert_eq!(agent.actors_of(id, "SNOOZE_ENDED").await, json!([actor]));
    }

    agent.send(&sleeping, "We will look").await;
    server.backend.send(&sleeping, "Order shipped").await;
    agent.note(&sleeping, "Rang").await;
    agent.assign(&sleeping, &manager).await;
    assert_eq!(agent.queue(SHOP, "snoozed: true").await, json!([sleeping]));
    assert_eq!(
        agent.inbox(SHOP, "counts { recognised snoozed }").await["counts"],
        json!({"recognised": 2, "snoozed": 1})
    );
    assert_eq!(agent.told_of("SNOOZE_ENDED").await, json!([]));
}

#[tokio::test]
async fn it_needs_a_later_time_an_unsolved_inquiry_and_the_team_once_it_is_escalated() {
    let server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    let (solved, later) = (customer.open_inquiry(SHOP).await, in_hours(1));
    agent.set_status(&solved, "SOLVED").await;
    agent.assert_each(&[until(&inquiry, "2020-01-01T00:00:00Z"), until(&solved, &*later)], "BAD_USER_INPUT").await;
    customer.assert_each(&[until(&inquiry, &*later)], "FORBIDDEN/STAFF_ONLY").await;

    agent.set_escalated(&inquiry, true).await;
    support.assert_each(&[until(&inquiry, &*later), until(&inquiry, &*later)], "OK").await;
    agent.assert_each(&[until(&inquiry, in_hours(2)), until(&inquiry, Value::Null)], "FORBIDDEN/STAFF_ONLY").await;
    server.backend.assert_each(&[until(&inquiry, "9999-12-31T00:00:00Z")], "OK").await;
    assert_eq!(agent.actors_of(&inquiry, "SNOOZED").await, json!(["sonja", null]));
    assert_eq!(support.inbox(TEAM, "counts { snoozed }").await["counts"]["snoozed"], 1);
}

#[tokio::test]
async fn one_that_ran_out_while_no_node_was_up_wakes_once_and_tells_one_person() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::for_days(&server).await;
    let [assigned, put_off, deleted] = customer.open_inquiries(SHOP).await;
    agent.assign(&assigned, &manager).await;
    for id in [&inquiry, &assigned, &put_off, &deleted] {
        agent.snooze(id, 1).await;
    }
    agent.snooze(&put_off, 3).await;
    server.backend.perform("deleteConversation", json!({"conversationId": deleted})).await;
    for _ in 0..2 {
        server.run_timers(2 * HOUR).await;
    }
    assert_eq!(agent.queue(SHOP, "snoozed: true").await, json!([put_off]));
    assert_eq!(agent.inbox(SHOP, "counts { snoozed }").await["counts"]["snoozed"], 1);
    assert_eq!(agent.actors_of(&inquiry, "SNOOZE_ENDED").await, json!([null]));
    assert_eq!(
        [agent.told_of("SNOOZE_ENDED").await, manager.told_of("SNOOZE_ENDED").await],
        [json!([inquiry]), json!([assigned])]
    );

    agent.snooze(&inquiry, 9).await;
    server.run_timers(4 * HOUR).await;
    assert_eq!(agent.told_of("SNOOZE_ENDED").await, json!([put_off]));
}
