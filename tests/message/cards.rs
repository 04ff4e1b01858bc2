//! What no person can send: cards and silent messages.

use crate::inbox::broadcasts::{announcement, finished};
use crate::notify::notifications::{NOTHING, unread};
use crate::notify::webhooks::{bodies, register, settled};
use crate::support::*;

const CARD: &str = "card { title text imageUrl buttons { label url } }";

fn order() -> Value {
    let buttons = json!([{"label": "Track", "url": "https://example.com/7"}, {"label": "It has come", "url": null}]);
    json!({"title": "Parcel 7", "text": "By swordfish", "imageUrl": "http://example.com/7.png", "buttons": buttons})
}

fn showing(card: Value) -> Value {
    json!({"content": {"body": "Your order has left", "card": card}})
}

#[tokio::test]
async fn only_the_backend_and_bots_send_cards_by_any_route() {
    let server = Server::start().await;
    let Shop { customer, manager, inquiry, .. } = Shop::open(&server).await;
    let robo = server.bot("robo").await;
    server.backend.set_staff(SHOP, &robo, "MANAGER").await;
    let calls = |id: &str| {
        [("send", draft(&inquiry, "")), ("broadcast", announcement(id)), ("openInquiry", question(TEAM, ""))]
            .map(|(name, input)| (name, with(&input, showing(order()))))
    };
    manager.assert_each(&calls("forged"), "FORBIDDEN/BACKEND_ONLY").await;
    robo.assert_each(&calls("bot"), "OK").await;
    finished(&manager).await;
    server.backend.assert_each(&calls("backend")[..2], "OK").await;
    finished(&manager).await;

    let cards = pluck(&customer.history(&inquiry, CARD).await, "card");
    assert_eq!(cards, json!([null, order(), order(), order(), order()]));
    let asked = text(&robo.ids("conversations").await[0]);
    assert_eq!(robo.history(&asked, CARD).await, json!([{"card": order()}]));
}

#[tokio::test]
async fn a_card_needs_a_body_a_title_few_buttons_and_web_urls() {
    let server = Server::start().await;
    let robo = server.bot("robo").await;
    let id = server.backend.create_group(&[&robo]).await;
    let buttons = |count: usize| json!({"buttons": vec![json!({"label": "Yes"}); count]});
    let changes = [
        (json!({"title": " "}), "BAD_USER_INPUT"),
        (json!({"buttons": [{"label": " "}]}), "BAD_USER_INPUT"),
        (json!({"imageUrl": "data:image/png;base64,AAAA"}), "BAD_USER_INPUT"),
        (json!({"buttons": [{"label": "Open", "url": "javascript:void(0)"}]}), "BAD_USER_INPUT"),
        (json!({"imageUrl": format!("{:a<2049}", "https://example.com/")}), "BAD_USER_INPUT/TOO_LONG"),
        (buttons(6), "BAD_USER_INPUT/TOO_MANY"),
        (buttons(5), "OK"),
    ];
    for (change, outcome) in changes {
        robo.assert_each(&[("send", with(&draft(&id, ""), showing(with(&order(), change))))], outcome).await;
    }
    let bare = with(&draft(&id, ""), showing(json!({"title": "Hi"})));
    let bare = robo.mutate("send", bare, &format!("message {{ id {CARD} }}")).await["message"].take();
    assert_eq!(bare["card"], json!({"title": "Hi", "text": null, "imageUrl": null, "buttons": []}));

    let upload = robo.upload("label.txt", b"Parcel 7").await;
    let bodiless = [
        ("send", saying(&id, json!({"card": order()}))),
        ("send", saying(&id, json!({"body": " ", "card": order(), "uploadIds": [upload]}))),
        ("editMessage", json!({"messageId": bare["id"], "body": ""})),
    ];
    robo.assert_each(&bodiless, "BAD_USER_INPUT/EMPTY_MESSAGE").await;
    let edited =
        robo.mutate("editMessage", json!({"messageId": bare["id"], "body": "Hi"}), "message { card { title } }");
    assert_eq!(edited.await["message"]["card"]["title"], "Hi");
}

#[tokio::test]
async fn a_card_is_compared_on_a_retry_is_not_searched_and_goes_with_its_message() {
    let server = Server::start().await;
    let (alice, backend) = (server.user("alice").await, &server.backend);
    let id = backend.create_group(&[&alice]).await;
    let input = with(&draft(&id, ""), showing(order()));
    let message = backend.mutate("send", input.clone(), "message { id }").await["message"].take();
    assert_eq!(backend.mutate("send", input.clone(), "replayed").await["replayed"], true);
    let changes = [
        json!({"title": "Parcel 8"}),
        json!({"text": null}),
        json!({"imageUrl": null}),
        json!({"buttons": [{"label": "Track"}, {"label": "It has come"}]}),
    ];
    for card in changes.map(|change| with(&order(), change)).into_iter().chain([Value::Null]) {
        backend.assert_each(&[("send", with(&input, showing(card)))], "CONFLICT/CLIENT_ID_REUSED").await;
    }
    alice.finds("has left", "", &["Your order has left"]).await;
    assert!(alice.search("swordfish", "").await.is_empty());

    assert!(server.sandbox.dump().await.contains("swordfish"));
    backend.delete(&message).await;
    assert_eq!(alice.history(&id, CARD).await, json!([{"card": null}]));
    assert!(!server.sandbox.dump().await.contains("swordfish"));
}

#[tokio::test]
async fn a_silent_message_is_announced_and_unread_but_no_notification_ever_points_to_it() {
    let (server, receiver) = (Server::start().await, Receiver::start(|_, _| Answer::status(204)).await);
    let ([alice, robo], backend) = ([server.user("alice").await, server.bot("robo").await], &server.backend);
    let id = backend.create_group(&[&alice, &robo]).await;
    let mut watcher = server.watch(&alice, Transport::Sse, "notification { kind }").await;
    register(&server, &receiver, &["NOTIFICATION_CREATED"], None).await;
    let input = with(&mentioning(&id, &[as_user(&alice)]), json!({"silent": true}));
    for user in [&alice, &robo] {
        assert_eq!(user.try_mutate("send", input.clone()).await, "FORBIDDEN/BACKEND_ONLY");
    }
    backend.perform("send", input.clone()).await;
    assert_eq!(backend.mutate("send", with(&input, json!({"silent": false})), "replayed").await["replayed"], true);
    assert_eq!(watcher.drain().await, json!([{"reason": "MESSAGE_SENT", "conversationId": id, "notification": null}]));
    assert_eq!(alice.conversation(&id, "unreadCount").await["unreadCount"], 1);
    assert_eq!(unread(&alice).await, NOTHING);
    settled(&server, &receiver).await;
    assert_eq!(bodies(&receiver), json!([]));

    // A badge that loses its message passes over the silent ones.
    let first = robo.mutate("send", with(&draft(&id, "Aloud"), json!({"silent": false})), "message { id }").await;
    backend.perform("send", with(&draft(&id, "Quietly"), json!({"silent": true}))).await;
    assert_eq!(unread(&alice).await, ["MESSAGE of 2"]);
    backend.delete(&backend.send(&id, "Aloud again").await).await;
    assert_eq!(unread(&alice).await, ["MESSAGE of 2"]);
    backend.delete(&first["message"]).await;
    assert_eq!(unread(&alice).await, NOTHING);
}
