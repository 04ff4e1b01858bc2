//! The refusals to write, taken together: their order, retries, and sends that race them.

use futures_util::future::join_all;

use crate::inbox::broadcasts::{announcement, finished};
use crate::support::*;

#[tokio::test]
async fn each_refusal_hides_the_lesser_ones_and_none_stops_a_retry() {
    let server = Server::start().await;
    let ([buyer, seller], backend) = (server.users(["buyer", "seller"]).await, &server.backend);
    let id = backend.arrange([&buyer, &seller], "bicycle").await;
    let stored = draft(&id, "Cash only");
    let message = buyer.mutate("send", stored.clone(), "message { id }").await["message"].take();
    let rule = json!({"id": "cash", "pattern": "cash", "notice": "Pay on the site"});
    let steps = [
        (backend, "setContentRules", json!({"rules": [rule]}), "CONTENT_REFUSED"),
        (&seller, "setBlocked", json!({"userId": buyer.id, "blocked": true}), "RECIPIENT_UNAVAILABLE"),
        (&buyer, "setBlocked", json!({"userId": seller.id, "blocked": true}), "BLOCKED_BY_VIEWER"),
        (backend, "setFrozen", json!({"conversationId": id, "frozen": true}), "FROZEN"),
        (backend, "setSuspension", json!({"userId": buyer.id, "suspended": true}), "SUSPENDED"),
    ];
    for (caller, name, input, reason) in steps {
        caller.perform(name, input).await;
        let writes =
            [("send", draft(&id, "Cash")), ("editMessage", json!({"messageId": message["id"], "body": "Cash"}))];
        buyer.assert_each(&writes, &format!("FORBIDDEN/{reason}")).await;
        let shown = buyer.conversation(&id, "sendRefusal").await["sendRefusal"].take();
        assert_eq!(shown, json!((reason != "CONTENT_REFUSED").then_some(reason)));
        let retry = buyer.mutate("send", stored.clone(), "replayed message { id }").await;
        assert_eq!(retry, json!({"replayed": true, "message": message}), "{reason}");
    }
    assert_eq!(seller.bodies(&id).await, json!(["Cash only"]));
}

#[tokio::test]
async fn whatever_has_a_client_id_can_be_retried_under_a_rule_a_block_and_a_suspension() {
    let server = Server::start().await;
    let (Shop { customer, manager, inquiry, .. }, backend) = (Shop::open(&server).await, &server.backend);
    server.moderator().await;
    let stored = [
        (&customer, "openInquiry", with(&question(SHOP, "Cash?"), json!({"subject": "Cash"}))),
        (&customer, "send", draft(&inquiry, "Cash?")),
        (&customer, "reportAbuse", complaint(json!({"userId": manager.id}))),
        (&manager, "send", draft(&inquiry, "Cash only")),
        (&manager, "addNote", json!({"conversationId": inquiry, "clientNoteId": "1", "body": "Cash"})),
        (&manager, "broadcast", announcement("Cash sale")),
    ];
    let assert_replayed = async |replayed: bool| {
        for (caller, name, input) in &stored {
            assert_eq!(caller.mutate(name, input.clone(), "replayed").await["replayed"], replayed, "{name}");
        }
    };
    assert_replayed(false).await;
    finished(backend).await;
    backend.forbid("cash").await;
    assert_replayed(true).await;
    backend.set_inbox_block(SHOP, &customer, true).await;
    assert_replayed(true).await;
    for user in [&customer, &manager] {
        backend.set_suspended(user, true).await;
        assert_eq!(user.try_mutate("send", draft(&inquiry, "Cash")).await, "FORBIDDEN/SUSPENDED");
    }
    assert_eq!(customer.try_mutate("openInquiry", question(SHOP, "Cash")).await, "FORBIDDEN/SUSPENDED");
    assert_replayed(true).await;
}

#[tokio::test]
async fn nothing_is_stored_once_a_freeze_a_block_or_a_suspension_has_been_acknowledged() {
    let server = Server::start().await;
    let (Shop { customer, agent, inquiry, .. }, backend) = (Shop::open(&server).await, &server.backend);
    let (chat, group) =
        (backend.arrange([&customer, &agent], "bicycle").await, backend.create_group(&[&customer]).await);
    let cases = [
        (&chat, "setFrozen", json!({"conversationId": chat, "frozen": true}), "FORBIDDEN/FROZEN"),
        (
            &inquiry,
            "setInboxBlock",
            json!({"inboxId": SHOP, "userId": customer.id, "blocked": true}),
            "FORBIDDEN/RECIPIENT_UNAVAILABLE",
        ),
        (&group, "setSuspension", json!({"userId": customer.id, "suspended": true}), "FORBIDDEN/SUSPENDED"),
    ];
    for (id, name, input, refusal) in cases {
        let last = async || backend.conversation(id, "lastSequence").await["lastSequence"].as_u64().unwrap();
        let before = last().await;
        let send_until_refused = async || {
            for sent in 0..1_000_u64 {
                let reply = customer.try_mutate("send", draft(id, "Hello")).await;
                if reply != "OK" {
                    assert_eq!(reply, refusal);
                    return sent;
                }
            }
            panic!("{name} stopped nothing");
        };
        let stop = async {
            eventually("the sends to flow", async || (last().await > before + 8).then_some(())).await;
            backend.perform(name, input).await;
            last().await
        };
        let (sent, acknowledged) = tokio::join!(join_all((0..8).map(|_| send_until_refused())), stop);
        assert_eq!([last().await, before + sent.iter().sum::<u64>()], [acknowledged; 2], "{name}");
    }
}
