//! Replies, reactions, pins, stickers, typing, edits and deletes.

use crate::support::*;

#[tokio::test]
async fn staff_react_and_pin_as_their_inbox() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let message = customer.send(&inquiry, "Thank you").await;
    let reaction = json!({"messageId": message["id"], "emoji": "\u{2764}", "reacted": true});
    let mut watcher = server.watch(&manager, Transport::Sse, "message { reactions { viewerHasReacted } }").await;
    for staff in [&agent, &manager] {
        staff.perform("react", reaction.clone()).await;
    }
    assert_eq!(pluck(&watcher.drain().await, "message/reactions/0/viewerHasReacted"), json!([true]));
    support.perform("pinMessage", json!({"conversationId": inquiry, "messageId": message["id"]})).await;
    let selection =
        "revision pin { pinnedBy { name } message { reactions { emoji count viewerHasReacted reactors { name } } } }";
    let reactions = json!([{"emoji": "\u{2764}\u{fe0f}", "count": 1, "viewerHasReacted": false, "reactors": [{"name": "Corner Shop"}]}]);
    let expected =
        json!({"revision": 3, "pin": {"pinnedBy": {"name": "Help Desk"}, "message": {"reactions": reactions}}});
    assert_eq!(customer.conversation(&inquiry, selection).await, expected);
    manager.react(&message, "\u{2764}\u{fe0f}").await;
    assert_eq!(customer.history(&inquiry, "reactions { count }").await[1]["reactions"], json!([]));
}

#[tokio::test]
async fn in_an_inquiry_a_sender_has_ten_minutes_to_delete() {
    let mut server = Server::start().await;
    let Shop { agent, manager, inquiry, .. } = Shop::open(&server).await;
    let (first, second) = (agent.send(&inquiry, "One").await, agent.send(&inquiry, "Two").await);
    let late = json!({"messageId": second["id"]});
    assert_eq!(manager.try_mutate("deleteMessage", late.clone()).await, "FORBIDDEN");
    assert_eq!(agent.try_mutate("editMessage", with(&late, json!({"body": "Three"}))).await, "FORBIDDEN");
    server.advance_clock(500).await;
    agent.delete(&first).await;
    assert_eq!(
        pluck(&agent.history(&inquiry, "viewerCanDelete").await, "viewerCanDelete"),
        json!([false, false, true])
    );
    server.advance_clock(601).await;
    agent.delete(&first).await;
    assert_eq!(agent.history(&inquiry, "viewerCanDelete").await[2]["viewerCanDelete"], false);
    assert_eq!(agent.try_mutate("deleteMessage", late).await, "FORBIDDEN/BACKEND_ONLY");
    server.backend.delete(&second).await;
    assert_eq!(manager.conversation(&inquiry, "unreadCount").await["unreadCount"], 1);
}

#[tokio::test]
async fn a_deleted_message_leaves_the_database_and_its_file_goes_with_its_last_carrier() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let (id, upload) = (alice.open_direct(&bob).await, alice.upload("passport.txt", b"scan").await);
    let input = saying(&id, json!({"body": "swordfish", "metadata": {"pin": "swordfish"}, "uploadIds": [upload]}));
    let first = alice.mutate("send", input.clone(), "message { id }").await["message"].take();
    let second =
        alice.mutate("send", carrying(&id, &[&upload]), "message { id attachments { url } }").await["message"].take();
    bob.perform("send", saying(&id, json!({"body": "Careful", "replyToId": first["id"]}))).await;
    assert!(server.sandbox.dump().await.contains("swordfish"));

    alice.delete(&first).await;
    assert_eq!(bob.download(&second["attachments"][0]["url"]).await, b"scan");
    alice.delete(&second).await;
    eventually("the bytes to go", async || (server.sandbox.stored_files().await == 0).then_some(())).await;
    eventually("the name to go", async || (!server.sandbox.dump().await.contains("passport")).then_some(())).await;
    assert_eq!(
        alice.mutate("send", input, "replayed message { body }").await,
        json!({"replayed": true, "message": {"body": ""}})
    );
    assert_eq!(alice.try_mutate("send", carrying(&id, &[&upload])).await, "NOT_FOUND");
    assert!(!server.sandbox.dump().await.contains("swordfish"));
}

#[tokio::test]
async fn a_block_stops_what_needs_the_right_to_write_and_not_deleting() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    let message = alice.send(&id, "Hello").await;
    bob.set_blocked(&alice, true).await;
    for (name, input) in [
        ("editMessage", json!({"messageId": message["id"], "body": "Again"})),
        ("react", json!({"messageId": message["id"], "emoji": "👍"})),
        ("pinMessage", json!({"conversationId": id, "messageId": message["id"]})),
        ("sendTyping", json!({"conversationId": id})),
    ] {
        assert_eq!(alice.try_mutate(name, input).await, "FORBIDDEN/RECIPIENT_UNAVAILABLE", "{name}");
    }
    let rights = alice.history(&id, "revision viewerCanEdit viewerCanDelete").await;
    assert_eq!(rights, json!([{"revision": 1, "viewerCanEdit": false, "viewerCanDelete": true}]));
    alice.delete(&message).await;
}

#[tokio::test]
async fn a_sticker_follows_its_set_and_the_conversations_choice() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let sticker = json!({"id": "wave", "imageUrl": "https://example.com/wave.png", "altText": "A wave"});
    let set = json!({"id": "cats", "name": "Cats", "enabledByDefault": true, "stickers": [sticker]});
    server.backend.perform("upsertStickerSet", set.clone()).await;
    let script = with(&sticker, json!({"imageUrl": "javascript:alert(1)"}));
    for wrong in [json!({"id": "dogs"}), json!({"stickers": [sticker, sticker]}), json!({"stickers": [script]})] {
        assert_eq!(server.backend.try_mutate("upsertStickerSet", with(&set, wrong)).await, "BAD_USER_INPUT");
    }
    let alone = saying(&inquiry, json!({"stickerId": "wave"}));
    customer.perform("send", alone.clone()).await;

    let off = json!({"conversationId": inquiry, "stickerSetId": "cats", "enabled": false});
    assert_eq!(agent.try_mutate("setStickerSetEnabled", off.clone()).await, "FORBIDDEN/STAFF_ONLY");
    assert_eq!(manager.mutate("setStickerSetEnabled", off, "stickerSets { id }").await["stickerSets"], json!([]));
    assert_eq!(
        customer.mutate("send", alone, "message { sticker { id imageUrl altText } }").await["message"]["sticker"],
        sticker
    );
    assert_eq!(
        customer.try_mutate("send", saying(&inquiry, json!({"stickerId": "wave"}))).await,
        "BAD_USER_INPUT/EMPTY_MESSAGE"
    );
}

#[tokio::test]
async fn typing_shows_a_requester_the_inbox_and_colleagues_the_person_on_any_node() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let other = match server.sandbox.get("DENGON_DATABASE_URL") {
        Some(_) => Some(Server::launch(server.sandbox.share(), "serve").await),
        None => None,
    };
    let document = format!("subscription {{ typing(conversationId: {inquiry:?}) {{ typist {{ name }} }} }}");
    let (typist, input) = (agent.on(other.as_ref().unwrap_or(&server)), json!({"conversationId": inquiry}));
    for (viewer, name, transport) in
        [(&customer, "Corner Shop", Transport::Sse), (&manager, "Akira", Transport::WebSocket)]
    {
        let mut stream = viewer.subscribe(transport, &document).await;
        // Nothing says when the stream is live, so both keep typing.
        let keep_typing = eventually("an event", async || {
            viewer.perform("sendTyping", input.clone()).await;
            typist.perform("sendTyping", input.clone()).await;
            None
        });
        let event = tokio::select! { event = stream.event() => event, never = keep_typing => never };
        assert_eq!(event["typist"]["name"], name);
        if viewer.id == manager.id {
            server.backend.remove_staff(SHOP, &manager).await;
            assert_eq!(stream.finish().await.1, End::Complete);
        }
    }
}
