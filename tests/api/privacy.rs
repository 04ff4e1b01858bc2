//! Fields that only some callers may see.

use crate::support::*;

const MESSAGE: &str = "id body viewerIsSender clientMessageId metadata sender { userId name role }
    actingAs { type subjectId name avatarUrl } mentions { type subjectId name avatarUrl }";

/// Every route from a conversation to a person.
fn conversation_fields() -> String {
    let receipt = "reader { type subjectId name avatarUrl } lastReadSequence";
    let inbox = "id name metadata viewerRole members { user { id name } } shops(first: 1) { nodes { id } }";
    format!(
        "id key title avatarUrl metadata lastMessage {{ {MESSAGE} }} readReceipts {{ {receipt} }}
        members(first: 5) {{ edges {{ cursor node {{ user {{ id name }} }} }} }} sendableIdentities {{ subjectId name }}
        inquiry {{ lastPersonalMessage {{ {MESSAGE} }} }}
        inquiry {{ requester {{ id name }} requesterReceipt {{ {receipt} }} inbox {{ {inbox} supervisor {{ {inbox} }} }} }}"
    )
}

#[tokio::test]
async fn a_requester_never_learns_who_the_staff_are() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let conversation = conversation_fields();
    let message = format!("message {{ {MESSAGE} }}");
    let event = format!("{message} conversation {{ {conversation} }} notification {{ {message} }}");
    let mut watchers = Vec::new();
    for transport in Transport::BOTH {
        watchers.push(server.watch(&customer, transport, &event).await);
    }

    // The client id and the mention both name a member of staff.
    let reply = mentioning(&inquiry, &[as_user(&manager), as_user(&customer), as_inbox(TEAM)]);
    agent.perform("send", with(&reply, json!({"clientMessageId": "typed-by-akira"}))).await;
    manager.mark_read(&inquiry, 2).await;
    support.send(&inquiry, "We are on it").await;
    manager.set_status(&inquiry, "SOLVED").await;
    let guess = mentioning(&inquiry, &[as_user(&agent), as_user(&support)]);
    let mut seen = vec![customer.mutate("send", guess, &format!("{message} conversation {{ {conversation} }}")).await];
    agent.send(&inquiry, "Goodbye").await;
    server.backend.remove_staff(SHOP, &agent).await;

    let changes = format!("messageChanges(conversationId: {inquiry:?}, afterRevision: 0)");
    let notifications = format!("nodes {{ id {message} conversation {{ {conversation} }} }}");
    seen.push(customer.conversation(&inquiry, &conversation).await);
    seen.push(customer.history(&inquiry, MESSAGE).await);
    seen.push(customer.query(&changes, &format!("messages {{ {MESSAGE} }}")).await);
    seen.push(customer.query("conversations", &format!("nodes {{ {conversation} }}")).await);
    seen.push(customer.query("notifications", &notifications).await);
    seen.push(customer.try_mutate("setStatus", json!({"conversationId": inquiry, "status": "RECOGNISED"})).await.body);
    for watcher in &mut watchers {
        let events = watcher.drain().await;
        let sent_here =
            |event: &&Value| event["reason"] == "MESSAGE_SENT" && event["conversationId"] == inquiry.as_str();
        assert_eq!(items(&events).iter().filter(sent_here).count(), 4);
        seen.push(events);
    }

    let names_in = |value: &Value| {
        let flat = value.to_string().to_lowercase();
        ["marek", "akira", "sonja"].into_iter().filter(|name| flat.contains(*name)).count()
    };
    for answer in &seen {
        assert_eq!(names_in(answer), 0, "{answer}");
    }
    // The same selection does show them to a colleague, so it is not blind.
    assert_eq!(names_in(&manager.conversation(&inquiry, &conversation).await), 3);
}

#[tokio::test]
async fn the_inside_of_an_inbox_is_for_those_who_work_on_it() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, .. } = Shop::open(&server).await;
    let shop = json!({"id": SHOP, "kind": "SHOP", "name": "Corner Shop", "metadata": {"plan": "gold"}});
    server.backend.perform("upsertInbox", shop).await;
    let selection = "viewerRole metadata members { role } counts { waiting }";

    let insiders = [(&manager, Some("MANAGER")), (&agent, Some("AGENT")), (&support, None), (&server.backend, None)];
    for (caller, role) in insiders {
        let inbox = caller.inbox(SHOP, selection).await;
        assert_eq!(inbox["viewerRole"], json!(role));
        assert_eq!(inbox["metadata"], json!({"plan": "gold"}));
        assert_eq!(sorted(pluck(&inbox["members"], "role")), json!(["AGENT", "MANAGER"]));
        assert_eq!(inbox["counts"]["waiting"], 1);
    }
    let hidden = json!({"viewerRole": null, "metadata": null, "members": null, "counts": null});
    assert_eq!(customer.inbox(SHOP, selection).await, hidden);
    assert_eq!(manager.inbox(SHOP, &format!("supervisor {{ {selection} }}")).await["supervisor"], hidden);
}

#[tokio::test]
async fn a_users_metadata_and_activity_are_for_them_and_the_backend() {
    let server = Server::start().await;
    let Shop { customer, manager, inquiry, .. } = Shop::open(&server).await;
    server.backend.perform("upsertUsers", json!({"users": [{"id": "carla", "metadata": {"tier": 2}}]})).await;
    let open = json!({"name": "Carla", "active": true, "metadata": {"tier": 2}});
    let closed = json!({"name": "Carla", "active": null, "metadata": null});
    for (caller, expected) in [(&customer, &open), (&server.backend, &open), (&manager, &closed)] {
        let seen = caller.conversation(&inquiry, "inquiry { requester { name active metadata } }").await;
        assert_eq!(seen["inquiry"]["requester"], *expected);
    }
}

#[tokio::test]
async fn a_client_id_is_shown_only_to_its_sender() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    alice.perform("send", with(&draft(&id, "Hello"), json!({"clientMessageId": "phone-1"}))).await;
    let selection = "clientMessageId viewerIsSender";
    assert_eq!(alice.history(&id, selection).await, json!([{"clientMessageId": "phone-1", "viewerIsSender": true}]));
    assert_eq!(bruno.history(&id, selection).await, json!([{"clientMessageId": null, "viewerIsSender": false}]));
}
