//! What `conversationChanged` announces, to whom, on both transports.

use futures_util::future::join_all;

use crate::support::*;

/// The events' reasons since the last look.
async fn reasons(watcher: &mut Watcher) -> Value {
    pluck(&watcher.drain().await, "reason")
}

#[tokio::test]
async fn a_message_is_one_event_cut_to_each_viewer() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
        let selection = "inboxId lastSequence revision message { body viewerIsSender sender { userId } }
            conversation { title inquiry { status } } notification { kind read } viewer { unreadMessageCount }";
        let mut requester = server.watch(&customer, transport, selection).await;
        let mut colleague = server.watch(&manager, transport, selection).await;
        let mut sender = server.watch(&agent, transport, selection).await;
        let mut team = server.watch(&support, transport, selection).await;
        let input = draft(&inquiry, "We do");
        agent.perform("send", input.clone()).await;

        let for_staff = json!({
            "reason": "MESSAGE_SENT", "conversationId": inquiry, "inboxId": SHOP, "lastSequence": 2, "revision": 2,
            "message": {"body": "We do", "viewerIsSender": false, "sender": {"userId": "akira"}},
            "conversation": {"title": "Carla", "inquiry": {"status": "RECOGNISED"}},
            "notification": null, "viewer": {"unreadMessageCount": 0},
        });
        let own = json!({"message": with(&for_staff["message"], json!({"viewerIsSender": true}))});
        let hers = json!({
            "message": {"body": "We do", "viewerIsSender": false, "sender": null},
            "conversation": {"title": "Corner Shop", "inquiry": {"status": "RECOGNISED"}},
            "notification": {"kind": "MESSAGE", "read": false}, "viewer": {"unreadMessageCount": 1},
        });
        assert_eq!(colleague.drain().await, json!([for_staff]));
        assert_eq!(sender.drain().await, json!([with(&for_staff, own)]));
        assert_eq!(requester.drain().await, json!([with(&for_staff, hers)]));
        assert_eq!(team.drain().await, json!([]), "it has not been escalated");

        agent.perform("send", input).await;
        assert_eq!(requester.drain().await, json!([]), "a retry has no effects");
    }
}

#[tokio::test]
async fn the_opening_resync_names_nothing_but_the_viewer() {
    let server = Server::start().await;
    let Shop { agent, .. } = Shop::open(&server).await;
    let document = "subscription { conversationChanged { reason conversationId inboxId lastSequence revision
        message { id } conversation { id } notification { id } viewer { unreadNotificationCount } } }";
    for transport in Transport::BOTH {
        let expected = json!({
            "reason": "RESYNC", "conversationId": null, "inboxId": null, "lastSequence": null, "revision": null,
            "message": null, "conversation": null, "notification": null, "viewer": {"unreadNotificationCount": 1},
        });
        assert_eq!(agent.subscribe(transport, document).await.event().await, expected);
    }
}

#[tokio::test]
async fn simultaneous_messages_arrive_in_revision_order() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let [alice, bruno, chloe] = server.users(["alice", "bruno", "chloe"]).await;
        let id = alice.create_group(&[&bruno, &chloe]).await;
        let mut watcher = server.watch(&chloe, transport, "revision message { id }").await;
        join_all([&alice, &bruno].repeat(15).into_iter().map(|sender| sender.send(&id, "Hello"))).await;
        let events = watcher.drain().await;
        assert_eq!(pluck(&events, "revision"), (1..=30).collect::<Value>());
        assert_eq!(pluck(&events, "message"), chloe.history(&id, "id").await);
    }
}

#[tokio::test]
async fn each_event_reads_afresh() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let [alice, bruno] = server.users(["alice", "bruno"]).await;
        let id = alice.open_direct(&bruno).await;
        let selection = "conversation { unreadCount lastMessage { body } } viewer { unreadMessageCount }";
        let mut watcher = server.watch(&bruno, transport, selection).await;
        for (count, body) in [(1, "One"), (2, "Two"), (3, "Three")] {
            alice.send(&id, body).await;
            let events = watcher.drain().await;
            assert_eq!(events[0]["conversation"], json!({"unreadCount": count, "lastMessage": {"body": body}}));
            assert_eq!(events[0]["viewer"]["unreadMessageCount"], count);
        }
    }
}

#[tokio::test]
async fn reading_is_announced_only_when_something_moves() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
        let mut requester = server.watch(&customer, transport, "").await;
        let mut reader = server.watch(&agent, transport, "").await;
        let mut colleague = server.watch(&manager, transport, "").await;

        for expected in [json!(["READ"]), json!([])] {
            agent.mark_read(&inquiry, 1).await;
            for watcher in [&mut requester, &mut reader, &mut colleague] {
                assert_eq!(reasons(watcher).await, expected, "{transport:?}");
            }
        }
        agent.send(&inquiry, "We do").await;
        customer.mark_read(&inquiry, 2).await;
        assert_eq!(reasons(&mut colleague).await, json!(["MESSAGE_SENT", "READ"]));
    }
}

#[tokio::test]
async fn clearing_notifications_reaches_only_the_viewers_devices() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { manager, agent, .. } = Shop::open(&server).await;
        let mut own = server.watch(&agent, transport, "viewer { unreadNotificationCount }").await;
        let mut colleague = server.watch(&manager, transport, "").await;
        agent.perform("markNotificationsRead", json!({})).await;
        let event =
            json!({"reason": "NOTIFICATIONS_READ", "conversationId": null, "viewer": {"unreadNotificationCount": 0}});
        assert_eq!(own.drain().await, json!([event]));
        assert_eq!(colleague.drain().await, json!([]));
    }
}

#[tokio::test]
async fn other_changes_are_announced_as_updates() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
        let mut watcher = server.watch(&agent, transport, "inboxId lastSequence message { id }").await;
        customer.set_status(&inquiry, "SOLVED").await;
        let event = json!({"reason": "UPDATED", "conversationId": inquiry, "inboxId": SHOP, "lastSequence": 1, "message": null});
        assert_eq!(watcher.drain().await, json!([event]));

        let group = manager.create_group(&[&agent]).await;
        let updated = json!([with(&event, json!({"conversationId": group, "inboxId": null, "lastSequence": 0}))]);
        assert_eq!(watcher.drain().await, updated);
        let changes = [
            ("updateGroup", json!({"title": "Band"})),
            ("setGroupMember", json!({"userId": "carla", "role": "MEMBER"})),
            ("setGroupMember", json!({"userId": "carla", "role": "OWNER"})),
            ("removeGroupMember", json!({"userId": "carla"})),
        ];
        for (name, fields) in changes {
            manager.perform(name, with(&fields, json!({"conversationId": group}))).await;
            assert_eq!(watcher.drain().await, updated, "{name} {fields}");
        }
    }
}

#[tokio::test]
async fn a_team_hears_of_a_shops_inquiry_from_its_escalation_on() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { customer, support, inquiry, .. } = Shop::open(&server).await;
        let mut watcher = server.watch(&support, transport, "lastSequence notification { kind }").await;
        let mut single = support.changes(transport, Some(&inquiry), "lastSequence").await;
        customer.send(&inquiry, "Hello?").await;
        customer.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
        customer.send(&inquiry, "Please").await;

        let events = watcher.drain().await;
        assert_eq!(pluck(&events, "lastSequence"), json!([3, 4]));
        assert_eq!(pluck(&events, "notification/kind"), json!(["MENTION", null]));
        let followed = pluck(&single.until(|event| event["lastSequence"] == 4).await, "lastSequence");
        assert!(
            items(&followed).ends_with(&[json!(2), json!(3), json!(4)]),
            "asked for by id, it is all there: {followed}"
        );
    }
}

#[tokio::test]
async fn someone_with_several_parts_hears_once() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
        server.backend.set_staff(SHOP, &customer, "AGENT").await;
        server.backend.set_staff(TEAM, &customer, "AGENT").await;
        let mut watcher = server.watch(&customer, transport, "").await;
        agent.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
        assert_eq!(reasons(&mut watcher).await, json!(["MESSAGE_SENT"]));
    }
}

#[tokio::test]
async fn an_event_of_a_later_version_becomes_a_resync() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let mut stream = bruno.changes(Transport::WebSocket, None, "").await;
    let unknown = r#"BEGIN; UPDATE head SET n = n + 1; INSERT INTO change_log (n, events) SELECT n, '[{"later":{}}]' FROM head; COMMIT"#;
    server.sandbox.alter(unknown).await;
    alice.send(&id, "Afterwards").await;
    let events = stream.until(|event| event["reason"] == "MESSAGE_SENT").await;
    assert_eq!(pluck(&events, "reason"), json!(["RESYNC", "MESSAGE_SENT"]));
    bruno.finds("afterwards", "", &["Afterwards"]).await;
}
