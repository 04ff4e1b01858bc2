//! Frozen conversations.

use crate::support::*;

#[tokio::test]
async fn users_read_and_report_but_only_the_backend_writes_until_it_is_thawed() {
    let server = Server::start().await;
    let ([buyer, seller], backend) = (server.users(["buyer", "seller"]).await, &server.backend);
    server.moderator().await;
    for id in [backend.arrange([&buyer, &seller], "bicycle").await, backend.create_group(&[&buyer, &seller]).await] {
        let (own, deleted) = (buyer.send(&id, "I will take it").await, buyer.send(&id, "A slip").await);
        let theirs = seller.send(&id, "No refunds").await;
        buyer.delete(&deleted).await;
        let state = async || {
            let mut state = buyer.conversation(&id, "frozen sendRefusal sendableIdentities { subjectId }").await;
            state["own"] = buyer.history(&id, "viewerCanEdit viewerCanDelete").await[0].take();
            state
        };
        let thawed = state().await;
        let writes = [
            ("send", draft(&id, "One more thing")),
            ("editMessage", json!({"messageId": own["id"], "body": "I might"})),
            ("react", json!({"messageId": theirs["id"], "emoji": "👍"})),
            ("pinMessage", json!({"conversationId": id, "messageId": theirs["id"]})),
            ("sendTyping", json!({"conversationId": id})),
            ("deleteMessage", json!({"messageId": own["id"]})),
        ];
        backend.set_frozen(&id, true).await;
        let own_rights = json!({"viewerCanEdit": false, "viewerCanDelete": false});
        let frozen = json!({"frozen": true, "sendRefusal": "FROZEN", "sendableIdentities": [], "own": own_rights});
        assert_eq!(state().await, frozen);
        buyer.assert_each(&writes, "FORBIDDEN/FROZEN").await;
        let still_open = [
            ("markRead", json!({"conversationId": id, "sequence": 3})),
            ("setNotificationLevel", json!({"conversationId": id, "level": "NONE"})),
            ("reportAbuse", complaint(json!({"messageId": theirs["id"]}))),
            ("deleteMessage", json!({"messageId": deleted["id"]})),
        ];
        buyer.assert_each(&still_open, "OK").await;
        assert_eq!(backend.conversation(&id, "frozen sendRefusal").await, json!({"frozen": true, "sendRefusal": null}));
        backend.delete(&backend.send(&id, "This trade is closed").await).await;
        assert_eq!(buyer.bodies(&id).await, json!(["I will take it", "", "No refunds", ""]));

        backend.set_frozen(&id, false).await;
        assert_eq!(state().await, thawed);
        buyer.assert_each(&writes, "OK").await;
    }
}

#[tokio::test]
async fn members_hear_of_it_even_while_it_is_empty_and_may_leave_a_group() {
    let server = Server::start().await;
    let ([buyer, seller], backend) = (server.users(["buyer", "seller"]).await, &server.backend);
    let (chat, group) = (backend.arrange([&buyer, &seller], "bicycle").await, backend.create_group(&[&buyer]).await);
    let mut watcher = server.watch(&buyer, Transport::WebSocket, "conversation { frozen }").await;
    for id in [&chat, &group] {
        for frozen in [true, false, true] {
            backend.set_frozen(id, frozen).await;
            let updated = json!({"reason": "UPDATED", "conversationId": id, "conversation": {"frozen": frozen}});
            assert_eq!(watcher.drain().await, json!([updated]));
        }
    }
    backend.arrange([&buyer, &seller], "bicycle").await;
    assert_eq!(buyer.conversation(&chat, "frozen").await["frozen"], true, "finding it again does not thaw it");
    buyer.remove_member(&group, &buyer).await;
}

#[tokio::test]
async fn a_groups_owner_can_neither_choose_stickers_nor_delete() {
    let server = Server::start().await;
    let ([owner, member], backend) = (server.users(["alice", "bruno"]).await, &server.backend);
    let set = json!({"id": "set", "name": "Set", "enabledByDefault": true, "stickers": []});
    backend.perform("upsertStickerSet", set).await;
    let id = backend.create_group(&[&owner, &member]).await;
    backend.set_member(&id, &owner, "OWNER").await;
    let message = member.send(&id, "Hello").await;
    let moderating = [
        ("setStickerSetEnabled", json!({"conversationId": id, "stickerSetId": "set", "enabled": false})),
        ("deleteMessage", json!({"messageId": message["id"]})),
    ];
    for (frozen, outcome) in [(true, "FORBIDDEN/FROZEN"), (false, "OK")] {
        backend.set_frozen(&id, frozen).await;
        owner.assert_each(&moderating, outcome).await;
    }
}

#[tokio::test]
async fn nothing_else_can_be_frozen() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let cases = [
        (inquiry, "BAD_USER_INPUT"),
        (customer.open_direct(&agent).await, "NOT_FOUND"),
        (customer.create_group(&[&agent]).await, "NOT_FOUND"),
    ];
    for (id, outcome) in cases {
        let freeze = [("setFrozen", json!({"conversationId": id, "frozen": true}))];
        server.backend.assert_each(&freeze, outcome).await;
        customer.assert_each(&freeze, "FORBIDDEN/BACKEND_ONLY").await;
    }
}
