//! A longer page takes no more SQL statements than a short one.

use crate::support::*;

const ROUNDS: usize = 10;
const INBOX: &str = "id name metadata viewerRole supervisor { id name } members { role user { id name } }
    counts { waiting recognised solved unread }";
const MESSAGE: &str = "id body viewerIsSender clientMessageId actingAs { name } sender { name role } mentions { name }
    attachments { url thumbnailUrl } replyTo { messageId quote { excerpt actingAs { name } } } sticker { id } metadata
    reactions { emoji count viewerHasReacted reactors { name } } editedAt deletedAt viewerCanEdit viewerCanDelete";

fn conversation_fields() -> String {
    format!(
        "id title avatarUrl lastReadSequence unreadCount notificationLevel sendRefusal sendableIdentities {{ name }}
        lastMessage {{ {MESSAGE} }} readReceipts {{ reader {{ name }} }} members(first: 5) {{ nodes {{ user {{ name }} }} }}
        inquiry {{ selectableStatuses requester {{ name }} requesterReceipt {{ readAt }} inbox {{ {INBOX} }} }}"
    )
}

async fn start() -> Server {
    let server = Server::start_with(&[("RUST_LOG", "dengon::sql=debug")]).await;
    server.backend.perform("upsertInbox", json!({"id": TEAM, "kind": "TEAM", "name": "Help Desk"})).await;
    server
}

fn statements_so_far(server: &Server) -> usize {
    // Following the change log goes on in the background, whatever is asked.
    let in_background =
        |line: &str| line.contains("background") || line.contains("\"change_log\"") || line.contains("\"head\"");
    server.process.stderr().lines().filter(|line| line.contains("dengon::sql") && !in_background(line)).count()
}

/// `list` is the path to a connection. A page of three must cost as much as one of `long` items.
async fn assert_flat(server: &Server, caller: &Client, list: &str, arguments: &str, selection: &str, long: usize) {
    let mut counts = Vec::new();
    for size in [3, long] {
        let mut field = format!("({arguments} first: {size}) {{ nodes {{ {selection} }} }}");
        for name in list.rsplit('/') {
            field = format!("{{ {name} {field} }}");
        }
        let mut runs = Vec::new();
        for _ in 0..5 {
            let before = statements_so_far(server);
            let reply = caller.execute(&field, json!({})).await;
            runs.push(statements_so_far(server) - before);
            assert_eq!(reply, "OK");
            assert_eq!(items(reply.body["data"].pointer(&format!("/{list}")).unwrap()).len(), size);
        }
        // The first run may fill caches.
        counts.push(runs.split_off(1));
    }
    // A loader's batch can split when the machine is busy, while a statement per item shows in every run.
    let (short_at_worst, long_at_best) = (counts[0].iter().max().unwrap(), counts[1].iter().min().unwrap());
    assert!(*long_at_best > 0, "no statements were logged");
    assert!(long_at_best <= short_at_worst, "{list}, for 3 and for {long} items: {counts:?}");
}

#[tokio::test]
async fn a_users_conversations_and_notifications() {
    let server = start().await;
    let alice = server.user("alice").await;
    // Any three in a row hold one of each kind, so the short page needs every loader too.
    for round in 0..ROUNDS {
        let peer = server.user(&format!("peer-{round}")).await;
        let shop = format!("shop-{round}");
        server.backend.upsert_shop(&shop, Some(TEAM)).await;
        server.backend.set_staff(&shop, &peer, "AGENT").await;
        for id in [peer.open_direct(&alice).await, peer.create_group(&[&alice]).await, alice.open_inquiry(&shop).await]
        {
            peer.perform("send", mentioning(&id, &[as_user(&alice)])).await;
        }
    }
    let conversation = conversation_fields();
    assert_flat(&server, &alice, "conversations", "", &conversation, 3 * ROUNDS).await;
    let notification = format!("kind read message {{ {MESSAGE} }} conversation {{ {conversation} }}");
    assert_flat(&server, &alice, "notifications", "", &notification, 3 * ROUNDS).await;
}

#[tokio::test]
async fn staff_inquiries_and_inboxes() {
    let server = start().await;
    let agent = server.user("akira").await;
    for round in 0..ROUNDS {
        let customer = server.user(&format!("customer-{round}")).await;
        let shop = format!("shop-{round}");
        server.backend.upsert_shop(&shop, Some(TEAM)).await;
        server.backend.set_staff(&shop, &agent, "AGENT").await;
        customer.open_inquiry("shop-0").await;
        customer.open_inquiry(&shop).await;
    }
    let conversation = conversation_fields();
    assert_flat(&server, &agent, "inquiryInbox", "", &conversation, 2 * ROUNDS).await;
    for caller in [&agent, &server.backend] {
        assert_flat(&server, caller, "inquiryInbox", r#"inboxId: "shop-0","#, &conversation, ROUNDS).await;
    }
    assert_flat(&server, &agent, "viewer/inboxes", "", INBOX, ROUNDS).await;
}

#[tokio::test]
async fn messages_from_many_senders() {
    let server = start().await;
    let alice = server.user("alice").await;
    let id = server.backend.create_group(&[&alice]).await;
    for round in 0..25 {
        let peer = server.user(&format!("peer-{round}")).await;
        server.backend.set_member(&id, &peer, "MEMBER").await;
        let first = peer.mutate("send", mentioning(&id, &[as_user(&alice)]), "message { id }").await["message"].take();
        peer.react(&first, "🎉").await;
        alice
            .perform(
                "send",
                saying(&id, json!({"replyToId": first["id"], "uploadIds": [alice.upload("a", b"a").await]})),
            )
            .await;
    }
    assert_flat(&server, &alice, "messages", &format!("conversationId: {id:?},"), MESSAGE, 50).await;
}
