//! Chats that the backend arranges between two people, and which conversations are `managed`.

use futures_util::future::join_all;

use crate::notify::notifications::unread;
use crate::notify::webhooks::{bodies, register, settled};
use crate::support::*;

#[tokio::test]
async fn there_is_one_for_each_pair_and_key_apart_from_their_own_direct_conversation() {
    let server = Server::start().await;
    let ([buyer, seller, other], backend) = (server.users(["buyer", "seller", "other"]).await, &server.backend);
    let input = json!({"userIds": ["buyer", "seller"], "key": "bicycle"});
    let arrange = async |change: Value| {
        let selection = "created conversation { id kind key title subject metadata managed frozen inquiry { id } }";
        backend.mutate("arrangeChat", with(&input, change), selection).await
    };
    let topic = json!({"subject": "Red bicycle", "metadata": {"price": 90}});
    let firsts = Value::from(join_all((0..4).map(|_| arrange(topic.clone()))).await);
    assert_eq!(sorted(pluck(&firsts, "created")), json!([false, false, false, true]));
    let id = text(&firsts[0]["conversation"]["id"]);
    let mut expected = json!({
        "id": id, "kind": "ARRANGED", "key": "bicycle", "title": "Red bicycle", "subject": "Red bicycle",
        "metadata": {"price": 90}, "managed": true, "frozen": false, "inquiry": null,
    });
    let changes = [
        (json!({"userIds": ["seller", "buyer"]}), json!({})),
        (json!({"metadata": {"price": 80}}), json!({"metadata": {"price": 80}})),
        (json!({"subject": null}), json!({"subject": null, "title": ""})),
        (json!({"metadata": null}), json!({"metadata": null})),
    ];
    for (change, effect) in changes {
        expected = with(&expected, effect);
        assert_eq!(arrange(change).await, json!({"created": false, "conversation": expected}));
    }
    for change in [json!({"key": "helmet"}), json!({"userIds": [buyer.id, other.id]})] {
        assert_eq!(arrange(change).await["created"], true);
    }
    let refused = [
        (json!({"userIds": []}), "BAD_USER_INPUT"),
        (json!({"userIds": ["buyer"]}), "BAD_USER_INPUT"),
        (json!({"userIds": ["buyer", "buyer"]}), "BAD_USER_INPUT"),
        (json!({"userIds": ["buyer", "seller", "other"]}), "BAD_USER_INPUT"),
        (json!({"metadata": [1]}), "BAD_USER_INPUT"),
        (json!({"userIds": ["buyer", "nobody"]}), "NOT_FOUND"),
    ];
    for (change, outcome) in refused {
        backend.assert_each(&[("arrangeChat", with(&input, change))], outcome).await;
    }

    assert_eq!(buyer.ids("conversations").await, json!([]), "none has a message");
    let direct = buyer.open_direct(&seller).await;
    for (kind, id) in [("ARRANGED", &id), ("DIRECT", &direct)] {
        buyer.send(id, "Hello").await;
        assert_eq!(seller.ids(&format!("conversations(filter: {{kinds: [{kind}]}})")).await, json!([id]));
    }
    assert_eq!(other.try_query(&format!("conversation(id: {id:?})")).await, "NOT_FOUND");
    let mut watcher = server.watch(&seller, Transport::Sse, "conversation { title subject }").await;
    arrange(json!({"subject": "Sold"})).await;
    let updated =
        json!({"reason": "UPDATED", "conversationId": id, "conversation": {"title": "Buyer", "subject": "Sold"}});
    assert_eq!(watcher.drain().await, json!([updated]));
}

#[tokio::test]
async fn the_two_chat_whatever_their_policy_and_it_makes_neither_known() {
    let server = Server::start_with(&[("DENGON_USERS_MAY_OPEN", "direct")]).await;
    let [buyer, seller] = server.users(["buyer", "seller"]).await;
    buyer.perform("setDirectMessagePolicy", json!({"policy": "NOBODY"})).await;
    seller.perform("setDirectMessagePolicy", json!({"policy": "KNOWN"})).await;
    let id = server.backend.arrange([&buyer, &seller], "bicycle").await;
    let (asked, answer) = (buyer.send(&id, "Still for sale?").await, seller.send(&id, "It is").await);
    let chatting = [
        ("editMessage", json!({"messageId": asked["id"], "body": "Still there?"})),
        ("react", json!({"messageId": answer["id"], "emoji": "👍"})),
        ("pinMessage", json!({"conversationId": id, "messageId": answer["id"]})),
        ("sendTyping", json!({"conversationId": id})),
        ("send", mentioning(&id, &[as_user(&seller)])),
    ];
    buyer.assert_each(&chatting, "OK").await;
    assert_eq!(unread(&seller).await, ["MENTION of 3"]);
    seller.finds("there", "", &["Still there?"]).await;
    assert_eq!(buyer.try_mutate("deleteMessage", json!({"messageId": answer["id"]})).await, "FORBIDDEN");
    let leaving = json!({"conversationId": id, "userId": buyer.id});
    assert_eq!(buyer.try_mutate("removeGroupMember", leaving).await, "BAD_USER_INPUT");
    assert_eq!(buyer.try_mutate("openDirect", json!({"userId": seller.id})).await, "FORBIDDEN/RECIPIENT_UNAVAILABLE");
}

#[tokio::test]
async fn a_block_or_a_deactivation_stops_the_two_but_not_the_backend() {
    let server = Server::start().await;
    let ([buyer, seller], backend) = (server.users(["buyer", "seller"]).await, &server.backend);
    let id = backend.arrange([&buyer, &seller], "bicycle").await;
    buyer.send(&id, "Hello").await;
    let mut blocker = server.watch(&seller, Transport::Sse, "").await;
    let mut blocked = server.watch(&buyer, Transport::Sse, "").await;
    seller.set_blocked(&buyer, true).await;
    assert_eq!(blocker.drain().await, json!([{"reason": "UPDATED", "conversationId": id}]));
    assert_eq!(blocked.drain().await, json!([]));
    for (user, refusal) in [(&seller, "BLOCKED_BY_VIEWER"), (&buyer, "RECIPIENT_UNAVAILABLE")] {
        assert_eq!(user.conversation(&id, "sendRefusal").await["sendRefusal"], refusal);
        user.assert_each(&[("send", draft(&id, "Hello?"))], &format!("FORBIDDEN/{refusal}")).await;
    }
    backend.send(&id, "Payment received").await;

    seller.set_blocked(&buyer, false).await;
    buyer.send(&id, "Thanks").await;
    backend.set_active(&seller, false).await;
    assert_eq!(buyer.try_mutate("send", draft(&id, "Hello?")).await, "FORBIDDEN/RECIPIENT_UNAVAILABLE");
    backend.send(&id, "Refunded").await;
    assert_eq!(buyer.bodies(&id).await, json!(["Hello", "Payment received", "Thanks", "Refunded"]));
}

#[tokio::test]
async fn the_backend_reads_hears_deletes_and_notifies_both() {
    let (server, receiver) = (Server::start().await, Receiver::start(|_, _| Answer::status(204)).await);
    let ([buyer, seller], backend) = (server.users(["buyer", "seller"]).await, &server.backend);
    let id = backend.arrange([&buyer, &seller], "bicycle").await;
    register(&server, &receiver, &["MESSAGE_SENT"], None).await;
    buyer.send(&buyer.open_direct(&seller).await, "Between us").await;
    let asked = buyer.send(&id, "Still for sale?").await;
    settled(&server, &receiver).await;
    let heard = json!({"id": id, "kind": "ARRANGED", "key": "bicycle", "metadata": null});
    assert_eq!(pluck(&bodies(&receiver), "data/conversation"), json!([heard]));

    backend.send(&id, "Payment received").await;
    for user in [&buyer, &seller] {
        assert_eq!(unread(user).await[0], "MESSAGE of 2");
    }
    assert_eq!(pluck(&seller.history(&id, "actingAs { type }").await, "actingAs/type"), json!(["USER", "SYSTEM"]));
    backend.finds("sale", &format!("conversationId: {id:?}"), &["Still for sale?"]).await;
    assert_eq!(backend.download(&seller.attach(&id, "receipt.txt", b"Paid").await["url"]).await, b"Paid");
    backend.delete(&asked).await;
    assert_eq!(backend.bodies(&id).await, json!(["", "Payment received", ""]));
}

#[tokio::test]
async fn a_conversation_is_managed_once_the_backend_has_made_it_or_given_its_metadata() {
    let server = Server::start().await;
    let (Shop { customer, agent, inquiry, .. }, backend) = (Shop::open(&server).await, &server.backend);
    let ask = async |key: &str| {
        let own = json!({"key": key, "subject": "My order", "metadata": {"total": 1}});
        customer.open("openInquiry", with(&question(SHOP, "Hello"), own)).await
    };
    let ensure = async |key: &str, given: Value| {
        let order = json!({"inboxId": SHOP, "requesterId": customer.id, "key": key});
        backend.open("ensureInquiry", with(&order, given)).await
    };
    let (mut managed, mut unmanaged) = (Vec::new(), vec![inquiry]);
    let cases = [
        ("given", json!({"metadata": {"total": 90}}), true, json!({"total": 90})),
        ("cleared", json!({"metadata": null}), true, Value::Null),
        ("left", json!({"subject": "My order"}), false, json!({"total": 1})),
    ];
    for (key, given, is_managed, metadata) in cases {
        let id = ask(key).await;
        ensure(key, given).await;
        // Neither a later call without metadata nor the requester's own undoes it.
        ensure(key, json!({})).await;
        ask(key).await;
        let expected = json!({"managed": is_managed, "subject": "My order", "metadata": metadata});
        assert_eq!(customer.conversation(&id, "managed subject metadata").await, expected, "{key}");
        if is_managed { managed.push(id) } else { unmanaged.push(id) }
    }
    managed.push(ensure("made", json!({})).await);
    managed.push(backend.create_group(&[&customer]).await);
    managed.push(backend.arrange([&customer, &agent], "bicycle").await);
    unmanaged.push(customer.create_group(&[&agent]).await);
    unmanaged.push(customer.open_direct(&agent).await);
    for (flag, ids) in [(true, managed), (false, unmanaged)] {
        for id in &ids {
            customer.send(id, "Hello").await;
            assert_eq!(customer.conversation(id, "managed").await["managed"], flag);
        }
        let listed = customer.ids(&format!("conversations(filter: {{managed: {flag}}})")).await;
        assert_eq!(sorted(listed), sorted(json!(ids)));
    }
}
