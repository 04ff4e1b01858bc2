//! Labels.

use crate::support::*;

fn setting(id: &str, name: &str, applied: bool, team_only: bool) -> Value {
    json!({"conversationId": id, "name": name, "applied": applied, "teamOnly": team_only})
}

async fn names(caller: &Client, id: &str) -> Value {
    pluck(&caller.inquiry(id, "labels { name }").await, "name")
}

#[tokio::test]
async fn spellings_are_one_label_and_a_repeat_announces_nothing() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let other = customer.open_inquiry(SHOP).await;
    for name in ["\u{3000}Straße ", "ｶﾞｽ", "apple", "résumé", "resume"] {
        agent.label(&inquiry, name).await;
    }
    let mut watcher = server.watch(&manager, Transport::Sse, "").await;
    agent.label(&inquiry, "ＳＴＲＡＳＳＥ").await;
    agent.perform("setLabel", setting(&inquiry, "absent", false, false)).await;
    assert_eq!(watcher.drain().await, json!([]));

    server.backend.label(&other, "ガス").await;
    assert_eq!(names(&agent, &inquiry).await, json!(["apple", "resume", "résumé", "Straße", "ｶﾞｽ"]));
    assert_eq!(names(&agent, &other).await, json!(["ｶﾞｽ"]));
    assert_eq!(agent.queue(SHOP, r#"label: " ガス""#).await, json!([inquiry, other]));
    agent.perform("setLabel", setting(&inquiry, "strasse", false, false)).await;
    assert_eq!(agent.queue(SHOP, r#"label: "Straße""#).await, json!([]));
    let log = agent.log(&inquiry, "kind label teamOnly").await;
    assert_eq!(items(&log)[5..], [json!({"kind": "UNLABELLED", "label": "Straße", "teamOnly": false})]);
}

#[tokio::test]
async fn the_shop_and_the_team_each_have_room_for_twenty() {
    let server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    for number in 0..20 {
        agent.label(&inquiry, &format!("{number:🚲>50}")).await;
        support.team_label(&inquiry, &number.to_string()).await;
    }
    let refusals = [
        (&agent, setting(&inquiry, "More", true, false), "BAD_USER_INPUT/TOO_MANY"),
        (&support, setting(&inquiry, "More", true, true), "BAD_USER_INPUT/TOO_MANY"),
        (&agent, setting(&inquiry, &"a".repeat(51), true, false), "BAD_USER_INPUT/TOO_LONG"),
        (&agent, setting(&inquiry, " ", true, false), "BAD_USER_INPUT"),
        (&agent, setting(&customer.open_direct(&agent).await, "More", true, false), "BAD_USER_INPUT"),
        (&agent, setting(&inquiry, "0", false, true), "FORBIDDEN/STAFF_ONLY"),
        (&customer, setting(&inquiry, "More", true, false), "FORBIDDEN/STAFF_ONLY"),
    ];
    for (caller, input, outcome) in refusals {
        caller.assert_each(&[("setLabel", input)], outcome).await;
    }
    support.team_label(&inquiry, "0").await;
    assert_eq!(items(&names(&support, &inquiry).await).len(), 40);
}

#[tokio::test]
async fn a_shop_learns_nothing_of_the_teams_labels() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let other = customer.open_inquiry(SHOP).await;
    agent.set_escalated(&inquiry, true).await;
    let everything = format!(
        r#"{{ conversation(id: {inquiry:?}) {{ revision lastActivityAt inquiry {{ labels {{ name }} }} }}
        inquiryLog(conversationId: {inquiry:?}) {{ edges {{ cursor node {{ id label }} }} }}
        inbox(id: "shop") {{ labels supervisor {{ labels }} }}
        one: inquiryInbox(inboxId: "shop", filter: {{label: "fraud"}}) {{ nodes {{ id }} }}
        own: inquiryInbox(filter: {{label: "fraud"}}) {{ nodes {{ id }} }} }}"#
    );
    let (before, mut watcher) =
        (manager.execute(&everything, json!({})).await, server.watch(&manager, Transport::Sse, "").await);
    support.team_label(&inquiry, "FRAUD").await;
    support.team_label(&other, "Fraud").await;
    assert_eq!(before, "OK");
    assert_eq!(manager.execute(&everything, json!({})).await.body, before.body);
    assert_eq!(watcher.drain().await, json!([]));

    agent.label(&inquiry, "fraud").await;
    let both = json!([{"name": "fraud", "teamOnly": false}, {"name": "FRAUD", "teamOnly": true}]);
    assert_eq!(agent.inquiry(&inquiry, "labels { name teamOnly }").await, json!([both[0]]));
    assert_eq!(agent.queue(SHOP, r#"label: "fraud""#).await, json!([inquiry]));
    for caller in [&support, &server.backend] {
        assert_eq!(caller.inquiry(&inquiry, "labels { name teamOnly }").await, both);
        assert_eq!(caller.queue(SHOP, r#"label: "fraud""#).await, json!([inquiry, other]));
        assert_eq!(caller.queue(TEAM, r#"label: "fraud""#).await, json!([inquiry]));
        assert_eq!(pluck(&caller.log(&inquiry, "teamOnly").await, "teamOnly"), json!([false, true, false]));
    }
    server.backend.set_staff(SHOP, &support, "AGENT").await;
    assert_eq!(sorted(support.ids(r#"inquiryInbox(filter: {label: "fraud"})"#).await), json!([inquiry, other]));
}

#[tokio::test]
async fn an_inbox_suggests_the_200_that_its_own_members_applied_last() {
    let server = Server::start().await;
    let Shop { agent, support, inquiry, .. } = Shop::open(&server).await;
    support.label(&inquiry, "The team's").await;
    server.backend.label(&inquiry, "The backend's").await;
    assert_eq!(agent.inbox(SHOP, "labels").await["labels"], json!([]));
    assert_eq!(support.inbox(TEAM, "labels").await["labels"], json!(["The team's"]));

    for number in (0..200).chain([0, 200]) {
        for applied in [true, false] {
            agent.perform("setLabel", setting(&inquiry, &format!("{number:03}"), applied, false)).await;
        }
    }
    let expected = Vec::from_iter((0..=200).filter(|number| *number != 1).map(|number| format!("{number:03}")));
    assert_eq!(support.inbox(SHOP, "labels").await["labels"], json!(expected));
}
