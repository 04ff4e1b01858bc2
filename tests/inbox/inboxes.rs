//! The staff's view: lists, counts, escalation, supervision and intake.

use crate::support::*;

async fn queue(caller: &Client, inbox: &str, arguments: &str) -> Value {
    caller.ids(&format!("inquiryInbox(inboxId: {inbox:?} {arguments})")).await
}

/// Waiting, recognised, solved and unread.
async fn counts(caller: &Client, inbox: &str) -> Value {
    let counts = caller.inbox(inbox, "counts { waiting recognised solved unread }").await["counts"].take();
    json!([counts["waiting"], counts["recognised"], counts["solved"], counts["unread"]])
}

#[tokio::test]
async fn counts_follow_every_change_of_status() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let order =
        server.backend.open("ensureInquiry", json!({"inboxId": SHOP, "requesterId": "carla", "key": "1"})).await;
    assert_eq!(counts(&manager, SHOP).await, json!([1, 0, 0, 1]), "an empty inquiry is in no list");
    server.backend.send(&order, "Paid").await;
    assert_eq!(counts(&manager, SHOP).await, json!([1, 0, 1, 1]), "a solved inquiry is not counted as unread");
    agent.send(&order, "Shipped").await;
    assert_eq!(counts(&manager, SHOP).await, json!([1, 1, 0, 2]));
    assert_eq!(counts(&agent, SHOP).await, json!([1, 1, 0, 1]));
    customer.set_status(&inquiry, "SOLVED").await;
    customer.send(&order, "Thanks").await;
    assert_eq!(counts(&manager, SHOP).await, json!([1, 0, 1, 1]));
    manager.mark_read(&order, 3).await;
    assert_eq!(counts(&manager, SHOP).await, json!([1, 0, 1, 0]));
}

#[tokio::test]
async fn an_empty_inquiry_is_counted_only_once_it_has_a_message() {
    let server = Server::start().await;
    let Shop { agent, inquiry, .. } = Shop::open(&server).await;
    let order =
        server.backend.open("ensureInquiry", json!({"inboxId": SHOP, "requesterId": "carla", "key": "1"})).await;
    agent.set_status(&order, "WAITING").await;
    assert_eq!(queue(&agent, SHOP, "").await, json!([inquiry]));
    assert_eq!(counts(&agent, SHOP).await, json!([1, 0, 0, 1]));
    agent.send(&order, "Shipped").await;
    assert_eq!(counts(&agent, SHOP).await, json!([1, 1, 0, 1]));
}

#[tokio::test]
async fn a_teams_inbox_holds_its_own_inquiries_and_the_escalated_ones() {
    let server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    let quiet = customer.open_inquiry(SHOP).await;
    let own = customer.open_inquiry(TEAM).await;
    for _ in 0..2 {
        agent.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
    }
    assert_eq!(queue(&support, TEAM, "").await, json!([inquiry, own]));
    assert_eq!(support.ids("inquiryInbox").await, json!([inquiry, own]));
    assert_eq!(queue(&support, SHOP, "").await, json!([inquiry, quiet]));
    assert_eq!(queue(&support, TEAM, "filter: {escalatedOnly: true}").await, json!([inquiry]));
    assert_eq!(counts(&support, TEAM).await, json!([1, 1, 0, 2]));
    agent.set_status(&inquiry, "SOLVED").await;
    assert_eq!(counts(&support, TEAM).await, json!([1, 0, 1, 1]));

    let inboxes = support.viewer("inboxes { nodes { id } }").await;
    assert_eq!(pluck(&inboxes["inboxes"], "id"), json!([TEAM]), "supervised shops are not the viewer's own");
    server.backend.set_staff(SHOP, &support, "AGENT").await;
    assert_eq!(support.ids("inquiryInbox").await, json!([inquiry, own, quiet]), "one inquiry, though by two routes");
}

#[tokio::test]
async fn a_new_supervisor_takes_over_with_nothing_escalated() {
    let server = Server::start().await;
    let Shop { customer, support, inquiry, .. } = Shop::open(&server).await;
    let successor = server.user("nadia").await;
    let members = json!([{"userId": successor.id, "role": "AGENT"}]);
    server
        .backend
        .perform("upsertInbox", json!({"id": "night", "kind": "TEAM", "name": "Night", "members": members}))
        .await;
    customer.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
    let escalated =
        async || customer.conversation(&inquiry, "inquiry { escalated }").await["inquiry"]["escalated"].take();

    server.backend.upsert_shop(SHOP, Some(TEAM)).await;
    assert_eq!(escalated().await, true, "naming the same supervisor is no change");
    server.backend.upsert_shop(SHOP, Some("night")).await;
    assert_eq!(escalated().await, false);
    assert_eq!(support.try_query(&format!("conversation(id: {inquiry:?})")).await, "NOT_FOUND");
    assert_eq!(queue(&successor, SHOP, "").await, json!([inquiry]));
    for (member, team) in [(&support, TEAM), (&successor, "night")] {
        assert_eq!(queue(member, team, "").await, json!([]));
        assert_eq!(counts(member, team).await, json!([0, 0, 0, 0]));
    }

    customer.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
    assert_eq!(escalated().await, false, "the former team can no longer be mentioned");
    customer.perform("send", mentioning(&inquiry, &[as_inbox("night")])).await;
    assert_eq!(counts(&successor, "night").await, json!([1, 0, 0, 1]));
}

#[tokio::test]
async fn filters_and_orders_combine() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry: first, .. } = Shop::open(&server).await;
    let neighbour = server.user("nadia").await;
    let keyed = || with(&question(SHOP, "Where is it?"), json!({"key": "order-1"}));
    let second = customer.open("openInquiry", keyed()).await;
    let third = neighbour.open("openInquiry", keyed()).await;
    agent.send(&first, "We do").await;
    customer.send(&second, "Hello?").await;

    let cases = [
        ("order: LATEST_FIRST", json!([second, first, third])),
        ("order: LONGEST_WAITING_FIRST", json!([second, third, first])),
        ("filter: {statuses: [RECOGNISED, SOLVED]}", json!([first])),
        (r#"filter: {key: "order-1"}"#, json!([second, third])),
        (r#"filter: {key: "order-1", requesterId: "nadia"}"#, json!([third])),
        (r#"filter: {unreadOnly: true, requesterId: "carla"}"#, json!([second])),
        ("filter: {unreadOnly: false, escalatedOnly: false}", json!([second, first, third])),
        (r#"filter: {requesterId: "nobody"}"#, json!([])),
    ];
    for (arguments, expected) in cases {
        assert_eq!(queue(&agent, SHOP, arguments).await, expected, "{arguments}");
    }
}

#[tokio::test]
async fn intake_is_for_the_inboxs_own_managers() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, .. } = Shop::open(&server).await;
    let external = |url: &str| json!({"inboxId": SHOP, "intake": "EXTERNAL", "externalContactUrl": url});
    for caller in [&customer, &agent, &support] {
        assert_eq!(caller.try_mutate("setIntake", external("tel:+15550100")).await, "FORBIDDEN/STAFF_ONLY");
    }
    for url in ["javascript:void(0)", "example.com/contact", ""] {
        assert_eq!(manager.try_mutate("setIntake", external(url)).await, "BAD_USER_INPUT", "{url}");
    }
    assert_eq!(customer.inbox(SHOP, "intake").await["intake"], "ON_SITE");
    for url in ["https://example.com/contact", "http://example.com/contact", "mailto:a@example.com", "tel:+15550100"] {
        let payload = manager.mutate("setIntake", external(url), "inbox { intake externalContactUrl }").await;
        assert_eq!(payload["inbox"], json!({"intake": "EXTERNAL", "externalContactUrl": url}));
    }
}

#[tokio::test]
async fn intake_stops_only_a_users_new_inquiry() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    for intake in ["EXTERNAL", "CLOSED"] {
        let setting = json!({"inboxId": SHOP, "intake": intake, "externalContactUrl": "https://example.com/contact"});
        manager.perform("setIntake", setting).await;
        let keyed = with(&question(SHOP, "Hello"), json!({"key": intake}));
        let refusal = format!("FORBIDDEN/INTAKE_{intake}");
        assert_eq!(customer.try_mutate("openInquiry", keyed.clone()).await, refusal.as_str());

        let order = json!({"inboxId": SHOP, "requesterId": "carla", "key": intake});
        let ensured = server.backend.open("ensureInquiry", order).await;
        assert_eq!(customer.open("openInquiry", keyed).await, ensured);
        for sender in [&customer, &agent] {
            assert_eq!(sender.try_mutate("send", draft(&inquiry, "Still open")).await, "OK");
        }
    }
    manager.perform("setIntake", json!({"inboxId": SHOP, "intake": "ON_SITE"})).await;
    assert_eq!(customer.try_mutate("openInquiry", question(SHOP, "Hello")).await, "OK");
}

#[tokio::test]
async fn a_team_pages_through_its_shops_and_nobody_else_does() {
    let server = Server::start().await;
    let Shop { customer, manager, support, .. } = Shop::open(&server).await;
    for (shop, team) in [("Zoo", Some(TEAM)), ("bakery", Some(TEAM)), ("free", None)] {
        server.backend.upsert_shop(shop, team).await;
    }
    let page = async |caller: &Client, inbox, arguments: &str| {
        let selection = format!("shops({arguments}) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ id }} }}");
        caller.inbox(inbox, &selection).await["shops"].take()
    };
    let first = page(&support, TEAM, "first: 2").await;
    assert_eq!((pluck(&first, "id"), &first["pageInfo"]["hasNextPage"]), (json!(["Zoo", "bakery"]), &json!(true)));
    let rest = page(&server.backend, TEAM, &format!("after: {}", first["pageInfo"]["endCursor"])).await;
    assert_eq!((pluck(&rest, "id"), &rest["pageInfo"]["hasNextPage"]), (json!([SHOP]), &json!(false)));
    assert_eq!(page(&manager, SHOP, "first: 2").await["nodes"], json!([]));
    for outsider in [&manager, &customer] {
        assert_eq!(page(outsider, TEAM, "first: 2").await, Value::Null);
    }
}

#[tokio::test]
async fn a_member_is_not_assignable_while_deactivated() {
    let server = Server::start().await;
    let Shop { manager, agent, .. } = Shop::open(&server).await;
    for active in [false, true] {
        server.backend.set_active(&agent, active).await;
        let inbox = manager.inbox(SHOP, "members { assignable user { id } }").await;
        assert_eq!(items(&inbox["members"]).len(), 2);
        for member in items(&inbox["members"]) {
            assert_eq!(member["assignable"], active || member["user"]["id"] != agent.id.as_str());
        }
    }
}
