//! Broadcasts.

use futures_util::{StreamExt, stream};

use crate::support::*;

pub fn announcement(body: &str) -> Value {
    json!({"inboxId": SHOP, "clientBroadcastId": body, "content": {"body": body}})
}

async fn newest(caller: &Client) -> Value {
    caller.query(r#"broadcasts(inboxId: "shop")"#, "nodes { recipientCount deliveredCount finishedAt }").await["nodes"]
        [0]
    .take()
}

pub async fn finished(caller: &Client) -> Value {
    eventually("the broadcast to end", async || {
        Some(newest(caller).await).filter(|state| !state["finishedAt"].is_null())
    })
    .await
}

#[tokio::test]
async fn a_kill_in_the_middle_neither_skips_nor_repeats_a_recipient() {
    const REQUESTERS: usize = 1_200;
    let mut server = Server::start().await;
    let Shop { customer, manager, .. } = Shop::open(&server).await;
    let ids: Vec<String> = (1..REQUESTERS).map(|n| format!("customer-{n}")).collect();
    let backend = server.backend.clone();
    stream::iter(ids.chunks(100))
        .for_each_concurrent(2, async |ids| {
            backend
                .perform("upsertUsers", json!({"users": ids.iter().map(|id| json!({"id": id})).collect::<Value>()}))
                .await;
            let ensure = |(n, id)| {
                format!(
                    r#"a{n}: ensureInquiry(input: {{inboxId: "shop", requesterId: "{id}", key: "1"}}) {{ created }} "#
                )
            };
            let fields: String = ids.iter().enumerate().map(ensure).collect();
            assert_eq!(backend.execute(&format!("mutation {{ {fields} }}"), json!({})).await, "OK");
        })
        .await;
    // Recipients go in order of id, so this one is in the first chunk.
    let mut first = customer.changes(Transport::WebSocket, None, "").await;
    manager.perform("broadcast", announcement("Closed on Monday")).await;
    first.event().await;
    server.process.kill();
    let stored = server.sandbox.dump().await.matches("Closed on Monday").count() / 2;
    assert!((2..REQUESTERS).contains(&stored), "the kill was not in the middle, but after {stored}");

    server.restart().await;
    let state = finished(&manager).await;
    assert_eq!((&state["recipientCount"], &state["deliveredCount"]), (&json!(REQUESTERS), &json!(REQUESTERS)));
    let (mut lengths, mut after) = (Vec::new(), Value::Null);
    while lengths.len() < REQUESTERS {
        let field = format!(r#"inquiryInbox(inboxId: "shop", first: 100, after: {after})"#);
        let page = manager.query(&field, "nodes { lastSequence } pageInfo { endCursor }").await;
        lengths.extend(items(&page).iter().map(|inquiry| inquiry["lastSequence"].as_u64().unwrap()));
        after = page["pageInfo"]["endCursor"].clone();
    }
    lengths.sort();
    assert_eq!(lengths, [vec![1; REQUESTERS - 1], vec![2]].concat());
}

#[tokio::test]
async fn staff_get_one_resync_and_nothing_to_read() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let later = server.user("dora").await.open_inquiry(SHOP).await;
    agent.mark_read(&inquiry, 1).await;
    let mut watcher = server.watch(&agent, Transport::Sse, "").await;
    let photo = json!({"content": {"body": "New stock", "uploadIds": [manager.upload("list.txt", b"Bells").await]}});
    manager
        .perform(
            "broadcast",
            with(&announcement("New stock"), with(&photo, json!({"requesterIds": ["carla", "nobody"]}))),
        )
        .await;
    assert_eq!(finished(&manager).await["recipientCount"], 1);
    assert_eq!(pluck(&watcher.drain().await, "reason"), json!(["RESYNC"]));
    assert_eq!(agent.ids("inquiryInbox").await, json!([later, inquiry]));
    let message = customer.history(&inquiry, "id attachments { url }").await[1].take();
    assert_eq!(customer.download(&message["attachments"][0]["url"]).await, b"Bells");

    let unread =
        async |caller: &Client| caller.conversation(&inquiry, "unreadCount").await["unreadCount"].as_u64().unwrap();
    assert_eq!([unread(&customer).await, unread(&agent).await, unread(&support).await], [1, 0, 1]);
    manager.mark_read(&inquiry, 1).await;
    assert_eq!(unread(&manager).await, 0);
    server.backend.delete(&message).await;
    assert_eq!([unread(&customer).await, unread(&agent).await, unread(&support).await], [0, 0, 1]);
    eventually("the file to go", async || (server.sandbox.stored_files().await == 0).then_some(())).await;
}

#[tokio::test]
async fn the_last_personal_message_is_no_broadcast_and_nothing_automated() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    server.backend.perform("upsertUsers", json!({"users": [{"id": "robot", "bot": true}]})).await;
    let bot = server.user("robot").await;
    server.backend.set_staff(SHOP, &bot, "AGENT").await;
    let last = async |id: &str| {
        let mut conversation = agent.conversation(id, "inquiry { lastPersonalMessage { body } }").await;
        conversation["inquiry"]["lastPersonalMessage"].take()
    };

    // What is stored beside a message may hold any text.
    let content = json!({"body": "Mine", "replyToId": r#"","by_bot":true,"broadcast_id":1"#});
    customer.perform("send", saying(&inquiry, content)).await;
    bot.send(&inquiry, "We will be with you").await;
    server.backend.send(&inquiry, "Paid").await;
    manager.perform("broadcast", announcement("Closed on Monday")).await;
    finished(&manager).await;
    assert_eq!(last(&inquiry).await, json!({"body": "Mine"}));
    agent.send(&inquiry, "Hello").await;
    assert_eq!(last(&inquiry).await, json!({"body": "Hello"}));

    let order =
        server.backend.open("ensureInquiry", json!({"inboxId": SHOP, "requesterId": "carla", "key": "1"})).await;
    assert_eq!(last(&order).await, Value::Null);
    server.backend.send(&order, "Paid").await;
    assert_eq!(last(&order).await, Value::Null);
}
