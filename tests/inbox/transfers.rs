//! Transferring an inquiry between teams.

use crate::support::*;

const BILLING: &str = "billing";

/// The shop's cast, a member of [`BILLING`], and an inquiry with [`TEAM`] in place of the shop's.
async fn teams(server: &Server) -> (Shop, Client) {
    let (shop, clerk) = (Shop::for_days(server).await, server.user("chika").await.for_days());
    let members = json!([{"userId": clerk.id, "role": "AGENT"}]);
    server
        .backend
        .perform("upsertInbox", json!({"id": BILLING, "kind": "TEAM", "name": "Billing", "members": members}))
        .await;
    (Shop { inquiry: shop.customer.open_inquiry(TEAM).await, ..shop }, clerk)
}

fn to(id: &str, inbox: &str) -> (&'static str, Value) {
    ("transferInquiry", json!({"conversationId": id, "inboxId": inbox}))
}

#[tokio::test]
async fn the_old_staff_lose_it_by_every_route_and_the_new_get_all_of_it() {
    let server = Server::start().await;
    let (Shop { customer, support, inquiry, .. }, clerk) = teams(&server).await;
    let file = customer.attach(&inquiry, "bill.txt", b"Words").await;
    support.finds("abroad", r#"inboxId: "team""#, &["Do you ship abroad?"]).await;
    server.backend.assign(&inquiry, &support).await;
    support.team_label(&inquiry, "Refund").await;
    support.snooze(&inquiry, 1).await;
    let (mut old, mut requester) = (
        server.watch(&support, Transport::Sse, "inboxId").await,
        server.watch(&customer, Transport::Sse, "inboxId").await,
    );
    let following = support.changes(Transport::WebSocket, Some(&inquiry), "").await;

    support.transfer(&inquiry, BILLING).await;
    assert_eq!(requester.drain().await, json!([{"reason": "UPDATED", "conversationId": inquiry, "inboxId": BILLING}]));
    customer.send(&inquiry, "Hello?").await;
    assert_eq!(old.drain().await, json!([{"reason": "ACCESS_LOST", "conversationId": inquiry, "inboxId": TEAM}]));
    assert_eq!(following.finish().await.0, json!([{"reason": "ACCESS_LOST", "conversationId": inquiry}]));
    support.assert_each(&[("send", draft(&inquiry, "Hello")), to(&inquiry, TEAM)], "NOT_FOUND").await;
    assert_eq!(support.file(&file["url"]).send().await.unwrap().status(), 404);
    assert_eq!(support.search("abroad", r#"inboxId: "team""#).await, [""; 0]);
    assert_eq!(support.queue(TEAM, r#"label: "Refund""#).await, json!([]));
    assert_eq!(support.viewer("unreadNotificationCount").await["unreadNotificationCount"], 0);
    let counts = "counts { waiting snoozed }";
    assert_eq!(support.inbox(TEAM, counts).await["counts"], json!({"waiting": 0, "snoozed": 0}));

    assert_eq!(clerk.inbox(BILLING, counts).await["counts"], json!({"waiting": 1, "snoozed": 0}));
    assert_eq!(clerk.search("abroad", r#"inboxId: "billing""#).await, ["Do you ship abroad?"]);
    assert_eq!(clerk.queue(BILLING, r#"label: "Refund", unassignedOnly: true"#).await, json!([inquiry]));
    assert_eq!(clerk.told_of("TRANSFERRED").await, json!([inquiry]));
    let kinds = ["ASSIGNED", "LABELLED", "SNOOZED", "ASSIGNED", "SNOOZE_ENDED", "TRANSFERRED"];
    assert_eq!(pluck(&clerk.log(&inquiry, "kind").await, "kind"), json!(kinds));
}

#[tokio::test]
async fn someone_in_both_teams_holds_it_by_the_new_one() {
    let server = Server::start().await;
    let (Shop { customer, support, inquiry, .. }, clerk) = teams(&server).await;
    server.backend.set_staff(BILLING, &support, "AGENT").await;
    let mut following = support.changes(Transport::Sse, Some(&inquiry), "inboxId").await;
    let document = format!("subscription {{ typing(conversationId: {inquiry:?}) {{ __typename }} }}");
    let mut typists = support.subscribe(Transport::Sse, &document).await;
    let mut hear_typing = async || {
        let typing = async {
            loop {
                customer.perform("sendTyping", json!({"conversationId": inquiry})).await;
            }
        };
        tokio::select! { _ = typists.event() => {}, () = typing => {} }
    };
    hear_typing().await;

    server.backend.transfer(&inquiry, BILLING).await;
    server.backend.remove_staff(TEAM, &support).await;
    assert_eq!(support.told_of("MESSAGE").await, json!([inquiry]));
    clerk.send(&inquiry, "Billing here").await;
    following.until(|event| event["reason"] == "MESSAGE_SENT").await;
    hear_typing().await;

    server.backend.remove_staff(BILLING, &support).await;
    assert_eq!(
        following.finish().await.0,
        json!([{"reason": "ACCESS_LOST", "conversationId": inquiry, "inboxId": BILLING}])
    );
    assert_eq!(support.viewer("unreadNotificationCount").await["unreadNotificationCount"], 0);
}

#[tokio::test]
async fn a_requester_who_was_its_staff_keeps_it_as_a_requester() {
    let server = Server::start().await;
    let (Shop { customer, support, inquiry, .. }, _) = teams(&server).await;
    server.backend.set_staff(TEAM, &customer, "AGENT").await;
    support.send(&inquiry, "We do").await;
    support.assign(&inquiry, &customer).await;
    let mut watcher = server.watch(&customer, Transport::Sse, "").await;
    customer.transfer(&inquiry, BILLING).await;
    assert_eq!(pluck(&watcher.drain().await, "reason"), json!(["UPDATED", "RESYNC"]));
    assert_eq!(pluck(&customer.query("notifications", "nodes { kind }").await, "kind"), json!(["MESSAGE"]));
    assert_eq!(
        customer.history(&inquiry, "sender { name } actingAs { name }").await[1],
        json!({"sender": null, "actingAs": {"name": "Help Desk"}})
    );
}

#[tokio::test]
async fn its_key_moves_with_it_and_its_opening_can_still_be_retried() {
    let server = Server::start().await;
    let (Shop { customer, support, .. }, _) = teams(&server).await;
    let keyed = |inbox| with(&question(inbox, "Hello"), json!({"key": "order-7"}));
    let first = keyed(TEAM);
    let moved = customer.open("openInquiry", first.clone()).await;
    support.transfer(&moved, BILLING).await;
    let retry = customer.mutate("openInquiry", first, "replayed conversation { id }").await;
    assert_eq!(retry, json!({"replayed": true, "conversation": {"id": moved}}));
    assert_eq!(customer.open("openInquiry", keyed(BILLING)).await, moved);

    let new = customer.open("openInquiry", keyed(TEAM)).await;
    assert_ne!(new, moved);
    server.backend.assert_each(&[to(&new, BILLING), to(&moved, TEAM)], "CONFLICT/KEY_TAKEN").await;
    server.backend.transfer(&moved, BILLING).await;
    assert_eq!(server.backend.actors_of(&moved, "TRANSFERRED").await, json!(["sonja"]), "a retry changes nothing");

    server.backend.perform("eraseUser", json!({"userId": customer.id})).await;
    crate::custody::erasure::erased(&server, &customer).await;
    assert_eq!(server.sandbox.count("SELECT count(*) FROM opening").await, 0);
}

#[tokio::test]
async fn only_a_teams_ordinary_inquiry_goes_and_only_to_a_team() {
    let server = Server::start().await;
    let (Shop { customer, agent, inquiry, .. }, _) = teams(&server).await;
    server.moderator().await;
    let (shops, report) = (customer.open_inquiry(SHOP).await, customer.report_user(&agent).await);
    agent.set_escalated(&shops, true).await;
    let group = server.backend.create_group(&[&customer]).await;
    let wrong = [to(&shops, BILLING), to(&report, BILLING), to(&group, BILLING), to(&inquiry, SHOP)];
    server.backend.assert_each(&wrong, "BAD_USER_INPUT").await;
    server.backend.assert_each(&[to(&inquiry, "nowhere")], "NOT_FOUND").await;
    customer.assert_each(&[to(&inquiry, BILLING)], "FORBIDDEN/STAFF_ONLY").await;
}

#[tokio::test]
async fn the_new_teams_limits_and_closed_message_apply() {
    let mut server = Server::start().await;
    let (Shop { customer, support, .. }, clerk) = teams(&server).await;
    for (inbox, target) in [(TEAM, 60), (BILLING, HOUR)] {
        let settings =
            json!({"hours": super::hours::opening_later(), "closedMessage": inbox, "replyWithinSeconds": target});
        server.backend.configure(inbox, settings).await;
    }
    let id = customer.open_inquiry(TEAM).await;
    let due = instant(&support.inquiry(&id, "replyDueAt").await);
    support.transfer(&id, BILLING).await;
    assert_eq!(instant(&clerk.inquiry(&id, "replyDueAt").await), due + 3_540_000_000);
    customer.send(&id, "Hello?").await;
    assert_eq!(customer.bodies(&id).await, json!(["Do you ship abroad?", TEAM, "Hello?", BILLING]));
    server.run_timers(6 * HOUR).await;
    assert_eq!([clerk.told_of("OVERDUE").await, support.told_of("OVERDUE").await], [json!([id]), json!([])]);
}

#[tokio::test]
async fn a_solve_stays_in_the_old_teams_report_through_an_export() {
    let (server, other) = (Server::start().await, Server::start().await);
    let (Shop { support, inquiry, .. }, _) = teams(&server).await;
    support.set_status(&inquiry, "SOLVED").await;
    support.transfer(&inquiry, BILLING).await;
    other.sandbox.import_from(&server.sandbox.export(&[]).await.0).await;
    for backend in [&server.backend, &other.backend] {
        for (inbox, solved) in [(TEAM, json!([1])), (BILLING, json!([]))] {
            let report =
                backend.query(&format!("inboxReport(inboxId: {inbox:?}, days: 2)"), "agents { solvedCount }").await;
            assert_eq!(pluck(&report["agents"], "solvedCount"), solved);
        }
    }
}

#[tokio::test]
async fn only_a_teams_staff_list_the_other_teams() {
    let server = Server::start().await;
    let (Shop { customer, manager, support, .. }, _) = teams(&server).await;
    server.moderator().await;
    let page = async |caller: &Client, inbox, after: &Value| {
        let field =
            format!("otherTeams(first: 1, after: {after}) {{ nodes {{ id }} pageInfo {{ hasNextPage endCursor }} }}");
        caller.inbox(inbox, &field).await["otherTeams"].take()
    };
    let first = page(&support, TEAM, &Value::Null).await;
    let second = page(&support, TEAM, &first["pageInfo"]["endCursor"]).await;
    assert_eq!([pluck(&first, "id"), pluck(&second, "id")], [json!([BILLING]), json!([MODERATION])]);
    assert_eq!(second["pageInfo"]["hasNextPage"], false);
    for (caller, inbox) in [(&customer, TEAM), (&manager, TEAM), (&manager, SHOP), (&support, BILLING)] {
        assert_eq!(page(caller, inbox, &Value::Null).await, Value::Null);
    }
}
