//! Saved replies.

use crate::support::*;

fn reply(inbox: &str, title: &str, body: &str) -> Value {
    json!({"inboxId": inbox, "title": title, "body": body})
}

async fn offered(caller: &Client, id: &str) -> Value {
    caller.query(&format!("savedReplies(conversationId: {id:?})"), "inboxId title body").await
}

#[tokio::test]
async fn staff_get_those_of_the_inboxes_that_they_may_write_as_filled_in_once() {
    let server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    let details = json!({"subject": "{{key}} $1", "key": "7"});
    let order = customer.open("openInquiry", with(&question(SHOP, "Hello"), details)).await;
    let written = r#"{{requester}}, {{ inbox }}: [{{subject}}] [{{{key}}}] {{"a": 1}} {{}} {{key"#;
    agent.perform("upsertSavedReply", reply(SHOP, " late ", written)).await;
    support.perform("upsertSavedReply", reply(TEAM, "Signed", "Yours, {{inbox}}")).await;
    assert_eq!(
        support.inbox(SHOP, "savedReplies { inboxId title body }").await["savedReplies"],
        json!([reply(SHOP, "late", written)])
    );

    let late = reply(SHOP, "late", r#"Carla, Corner Shop: [{{key}} $1] [{7}] {{"a": 1}} {{}} {{key"#);
    let signed = reply(TEAM, "Signed", "Yours, Help Desk");
    assert_eq!((offered(&agent, &order).await, offered(&support, &order).await), (json!([late]), json!([signed])));
    assert!(text(&offered(&agent, &inquiry).await[0]["body"]).starts_with("Carla, Corner Shop: [] [{}]"));
    server.backend.set_staff(TEAM, &agent, "AGENT").await;
    assert_eq!(offered(&agent, &order).await, json!([late, signed]));
    server.backend.set_inbox_block(SHOP, &customer, true).await;
    assert_eq!(offered(&agent, &order).await, json!([signed]));
    assert_eq!(offered(&server.backend, &order).await, json!([]));
    assert_eq!(customer.try_query(&format!("savedReplies(conversationId: {order:?})")).await, "FORBIDDEN/STAFF_ONLY");
}

#[tokio::test]
async fn an_inboxes_own_members_keep_up_to_200() {
    let server = Server::start().await;
    let Shop { agent, support, .. } = Shop::open(&server).await;
    let (first, deletion) = (reply(SHOP, "0", "Hello"), json!({"inboxId": SHOP, "title": "0"}));
    support
        .assert_each(
            &[("upsertSavedReply", first.clone()), ("deleteSavedReply", deletion.clone())],
            "FORBIDDEN/STAFF_ONLY",
        )
        .await;

    for body in [
        "{{agent}}",
        "{{Requester}}",
        "{{ contact.name }}",
        "{{名前}}",
        "{{agent's name}}",
        "{{user|x}}",
        " ",
        &"a".repeat(10_001),
    ] {
        assert_eq!(agent.try_mutate("upsertSavedReply", reply(SHOP, "0", body)).await, "BAD_USER_INPUT", "{body}");
    }
    for title in [" ", &"a".repeat(256)] {
        assert_eq!(agent.try_mutate("upsertSavedReply", reply(SHOP, title, "Hello")).await, "BAD_USER_INPUT");
    }

    for number in 0..200 {
        server.backend.perform("upsertSavedReply", reply(SHOP, &number.to_string(), "Hi")).await;
    }
    let another = reply(SHOP, "Another", "Hi");
    assert_eq!(agent.try_mutate("upsertSavedReply", another.clone()).await, "BAD_USER_INPUT/TOO_MANY");
    let saved =
        agent.mutate("upsertSavedReply", first, "inbox { savedReplies { body } }").await["inbox"]["savedReplies"]
            .take();
    assert_eq!((items(&saved).len(), &saved[0]["body"]), (200, &json!("Hello")));
    let calls = [("deleteSavedReply", deletion.clone()), ("deleteSavedReply", deletion), ("upsertSavedReply", another)];
    agent.assert_each(&calls, "OK").await;
}

#[tokio::test]
async fn filling_in_is_held_to_the_limit_on_an_answer() {
    let server = Server::start().await;
    let Shop { customer, agent, .. } = Shop::open(&server).await;
    let id = customer.open("openInquiry", with(&question(SHOP, "Hello"), json!({"key": "🚲".repeat(255)}))).await;
    for number in 0..80 {
        agent.perform("upsertSavedReply", reply(SHOP, &number.to_string(), &"{{key}}".repeat(1_400))).await;
    }
    let answer = agent.execute(&format!("{{ savedReplies(conversationId: {id:?}) {{ body }} }}"), json!({})).await;
    assert!(answer == "BAD_USER_INPUT/TOO_MANY");
}
