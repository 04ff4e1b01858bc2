//! Streams follow their viewer's access as it comes and goes.

use crate::support::*;

/// The inboxes that these events take away, after checking that they do nothing else and end in a RESYNC.
fn lost_inboxes(events: &Value) -> Value {
    assert_eq!(items(events).last().map(|event| &event["reason"]), Some(&json!("RESYNC")), "{events}");
    assert!(items(events).iter().all(|event| event["conversationId"].is_null()), "{events}");
    let lost = items(events).iter().filter(|event| event["reason"] == "ACCESS_LOST");
    sorted(lost.map(|event| event["inboxId"].clone()).collect())
}

#[tokio::test]
async fn leaving_a_team_loses_each_inbox_that_no_other_route_keeps() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { customer, support, inquiry, .. } = Shop::open(&server).await;
        for shop in ["bakery", "kept"] {
            server.backend.upsert_shop(shop, Some(TEAM)).await;
        }
        server.backend.set_staff("kept", &support, "AGENT").await;
        customer.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
        let mut watcher = server.watch(&support, transport, "inboxId").await;

        server.backend.remove_staff(TEAM, &support).await;
        customer.send(&inquiry, "Not for her").await;
        assert_eq!(lost_inboxes(&watcher.drain().await), json!(["bakery", SHOP, TEAM]));
        customer.open_inquiry("kept").await;
        assert_eq!(pluck(&watcher.drain().await, "inboxId"), json!(["kept"]));
    }
}

#[tokio::test]
async fn leaving_a_shop_that_one_still_supervises_loses_nothing() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { customer, support, inquiry, .. } = Shop::open(&server).await;
        server.backend.set_staff(SHOP, &support, "AGENT").await;
        let mut watcher = server.watch(&support, transport, "").await;
        let mut single = support.changes(transport, Some(&inquiry), "lastSequence").await;
        server.backend.remove_staff(SHOP, &support).await;
        customer.send(&inquiry, "Still hers to read").await;
        for events in [watcher.drain().await, single.until(|event| event["lastSequence"] == 2).await] {
            assert!(items(&events).iter().all(|event| event["reason"] != "ACCESS_LOST"), "{events}");
        }
    }
}

#[tokio::test]
async fn one_upsert_can_replace_the_staff_and_the_supervisor() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
        let newcomer = server.user("nadia").await;
        let mut stays = server.watch(&manager, transport, "").await;
        let mut leaves = server.watch(&agent, transport, "inboxId").await;
        let mut team = server.watch(&support, transport, "inboxId").await;
        let mut joins = server.watch(&newcomer, transport, "").await;

        let members = json!([{"userId": "marek", "role": "MANAGER"}, {"userId": "nadia", "role": "AGENT"}]);
        let shop = json!({"id": SHOP, "kind": "SHOP", "name": "Corner Shop", "supervisorId": null, "members": members});
        server.backend.perform("upsertInbox", shop).await;
        assert_eq!(pluck(&joins.drain().await, "reason"), json!(["RESYNC"]));
        assert!(!items(&pluck(&stays.drain().await, "reason")).contains(&json!("ACCESS_LOST")));

        customer.perform("send", mentioning(&inquiry, &[as_inbox(TEAM), as_inbox(SHOP)])).await;
        for watcher in [&mut leaves, &mut team] {
            assert_eq!(lost_inboxes(&watcher.drain().await), json!([SHOP]));
        }
        for watcher in [&mut stays, &mut joins] {
            assert_eq!(pluck(&watcher.drain().await, "reason"), json!(["MESSAGE_SENT"]));
        }
    }
}

#[tokio::test]
async fn a_group_is_silent_between_leaving_and_returning() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let [alice, bruno] = server.users(["alice", "bruno"]).await;
        let id = alice.create_group(&[&bruno]).await;
        let mut watcher = server.watch(&bruno, transport, "lastSequence revision conversation { id }").await;
        bruno.remove_member(&id, &bruno).await;
        alice.send(&id, "Behind his back").await;
        let lost = json!({
            "reason": "ACCESS_LOST", "conversationId": id, "lastSequence": null, "revision": null, "conversation": null,
        });
        assert_eq!(watcher.drain().await, json!([lost]));

        alice.set_member(&id, &bruno, "MEMBER").await;
        alice.send(&id, "Welcome back").await;
        assert_eq!(pluck(&watcher.drain().await, "reason"), json!(["UPDATED", "MESSAGE_SENT"]));
    }
}

#[tokio::test]
async fn a_stream_on_one_conversation_completes_when_access_is_lost() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
        let group = manager.create_group(&[&customer, &agent]).await;
        let mut streams = Vec::new();
        for (user, id) in [(&customer, &group), (&agent, &inquiry), (&support, &inquiry)] {
            streams.push(user.changes(transport, Some(id.as_str()), "message { body }").await);
        }
        manager.remove_member(&group, &customer).await;
        server.backend.remove_staff(SHOP, &agent).await;
        server.backend.upsert_shop(SHOP, None).await;
        for id in [&group, &inquiry] {
            manager.send(id, "Too late").await;
        }
        for stream in streams {
            let (events, end) = stream.finish().await;
            assert_eq!(items(&events).last().unwrap()["reason"], "ACCESS_LOST", "{events}");
            assert!(!events.to_string().contains("Too late"), "{events}");
            assert_eq!(end, End::Complete);
        }
    }
}

#[tokio::test]
async fn a_requester_who_leaves_the_staff_keeps_the_inquiry_but_not_the_names() {
    for transport in Transport::BOTH {
        let server = Server::start().await;
        let Shop { manager, agent, .. } = Shop::open(&server).await;
        let id = agent.open_inquiry(SHOP).await;
        let selection = "lastSequence message { sender { userId } }";
        let mut streams = Vec::new();
        for scope in [None, Some(id.as_str())] {
            streams.push(agent.changes(transport, scope, selection).await);
        }
        server.backend.remove_staff(SHOP, &agent).await;
        manager.send(&id, "Dear customer").await;
        for stream in &mut streams {
            let events = stream.until(|event| event["lastSequence"] == 2).await;
            assert_eq!(items(&events).last().unwrap()["message"], json!({"sender": null}));
        }
    }
}

#[tokio::test]
async fn streams_end_for_a_reconnect_when_the_credential_does() {
    let server = Server::start().await;
    let deactivated = server.user("alice").await;
    let expiring = server.anonymous.with_token(&token(json!({"sub": "bruno", "exp": now() + 5})));
    let mut streams = Vec::new();
    for user in [&expiring, &deactivated] {
        streams.push((user.changes(Transport::WebSocket, None, "").await, End::Closed(4403)));
        streams.push((user.changes(Transport::Sse, None, "").await, End::Cut));
    }
    server.backend.set_active(&deactivated, false).await;
    for (stream, expected) in streams {
        assert_eq!(stream.finish().await.1, expected);
    }
    for user in [&expiring, &deactivated] {
        assert_eq!(user.try_query("viewer").await, "UNAUTHENTICATED");
    }
}
