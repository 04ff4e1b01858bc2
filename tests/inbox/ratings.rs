//! Ratings, and the report by member of staff.

use crate::custody::erasure::erased;
use crate::support::*;

async fn report(caller: &Client, days: u8) -> Value {
    let selection =
        "ratingCount averageRating agents { user { id } firstReplyCount solvedCount ratingCount averageRating }";
    caller.query(&format!("inboxReport(inboxId: {SHOP:?}, days: {days})"), selection).await
}

fn figures(id: &str, first_replies: u8, solved: u8, ratings: u8, average: Option<f64>) -> Value {
    json!({"user": {"id": id}, "firstReplyCount": first_replies, "solvedCount": solved, "ratingCount": ratings, "averageRating": average})
}

/// With its inquiry answered, solved and rated.
async fn rated(server: &Server) -> Shop {
    let shop = Shop::for_days(server).await;
    shop.manager.configure(SHOP, json!({"asksForRating": true})).await;
    shop.agent.send(&shop.inquiry, "We do").await;
    shop.agent.set_status(&shop.inquiry, "SOLVED").await;
    shop.customer.rate(&shop.inquiry, 2, " Private words ").await;
    shop
}

#[tokio::test]
async fn it_needs_a_persons_reply_that_stands() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    let (bot, five) = (server.bot("robo").await, json!({"conversationId": inquiry, "score": 5}));
    server.backend.set_staff(SHOP, &bot, "AGENT").await;
    manager.configure(SHOP, json!({"asksForRating": true})).await;
    bot.send(&inquiry, "Beep").await;
    let reply = agent.send(&inquiry, "We do").await;
    agent.set_status(&inquiry, "SOLVED").await;
    assert_eq!(customer.inquiry(&inquiry, "viewerCanRate").await, true);
    let too_long = with(&five, json!({"comment": "あ".repeat(1_001)}));
    assert_eq!(customer.try_mutate("rateInquiry", too_long).await, "BAD_USER_INPUT/TOO_LONG");

    agent.delete(&reply).await;
    assert_eq!(customer.inquiry(&inquiry, "viewerCanRate").await, false);
    assert_eq!(customer.try_mutate("rateInquiry", five).await, "FORBIDDEN");
}

#[tokio::test]
async fn it_stands_until_it_is_replaced_and_goes_to_whoever_had_replied_last() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = rated(&server).await;
    customer.rate(&inquiry, 2, "Private words").await;
    assert_eq!(agent.actors_of(&inquiry, "RATED").await, json!(["carla"]), "a retry is no new rating");
    customer.send(&inquiry, "One more thing").await;
    manager.send(&inquiry, "Of course").await;
    assert_eq!(
        customer.inquiry(&inquiry, "rating { score comment }").await,
        json!({"score": 2, "comment": "Private words"})
    );
    assert_eq!(report(&agent, 2).await["agents"], json!([figures("akira", 1, 1, 1, Some(2.0))]));

    agent.set_status(&inquiry, "SOLVED").await;
    let mut watcher = server.watch(&agent, Transport::Sse, "").await;
    customer.rate(&inquiry, 5, "").await;
    assert_eq!(pluck(&watcher.drain().await, "reason"), json!(["UPDATED"]));
    assert_eq!(agent.inquiry(&inquiry, "rating { score comment }").await, json!({"score": 5, "comment": null}));
    let agents = [figures("akira", 1, 1, 0, None), figures("marek", 0, 0, 1, Some(5.0))];
    assert_eq!(report(&agent, 2).await, json!({"ratingCount": 1, "averageRating": 5.0, "agents": agents}));
}

#[tokio::test]
async fn the_report_counts_people_on_the_staff_within_its_period() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry: old } = rated(&server).await;
    let bot = server.bot("a-bot").await.for_days();
    server.backend.set_staff(SHOP, &bot, "AGENT").await;
    server.backend.perform("upsertUsers", json!({"users": [{"id": "sonja", "name": "abe"}]})).await;
    server.advance_clock(3 * DAY).await;
    assert_eq!(report(&agent, 2).await, json!({"ratingCount": 0, "averageRating": null, "agents": []}));

    let [new, by_bot, by_backend] = customer.open_inquiries(SHOP).await;
    manager.delete(&manager.send(&new, "A slip").await).await;
    support.send(&new, "They do").await;
    for (caller, id) in [(&customer, &new), (&bot, &by_bot), (&server.backend, &by_backend)] {
        caller.set_status(id, "SOLVED").await;
    }
    customer.rate(&new, 5, "").await;
    customer.rate(&old, 4, "").await;
    let agents = [figures("sonja", 1, 0, 1, Some(5.0)), figures("akira", 0, 0, 1, Some(4.0))];
    assert_eq!(report(&agent, 2).await, json!({"ratingCount": 2, "averageRating": 4.5, "agents": agents}));
}

#[tokio::test]
async fn erasure_takes_the_comment_and_leaves_the_score() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = rated(&server).await;
    assert!(server.sandbox.dump().await.contains("Private words"));
    server.backend.perform("eraseUser", json!({"userId": customer.id})).await;
    erased(&server, &customer).await;
    assert_eq!(agent.inquiry(&inquiry, "rating { score comment }").await, json!({"score": 2, "comment": null}));
    let dump = server.sandbox.dump().await;
    assert!(!dump.contains("Private words") && !dump.contains("Carla"), "{dump}");
}

#[tokio::test]
async fn retention_takes_the_comment_with_the_last_message_or_by_its_own_age() {
    let mut server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = rated(&server).await;
    server.sandbox.set("DENGON_RETENTION", "2d");
    for day in [3, 6] {
        server.advance_clock(day * DAY).await;
        eventually("the log to expire", async || (agent.log(&inquiry, "kind").await == json!([])).then_some(())).await;
        assert_eq!(agent.inquiry(&inquiry, "rating { score comment }").await, json!({"score": 2, "comment": null}));
        customer.rate(&inquiry, 2, "Later words").await;
    }
}

#[tokio::test]
async fn a_blocked_customer_gives_a_score_but_no_words() {
    let server = Server::start().await;
    let Shop { customer, manager, inquiry, .. } = rated(&server).await;
    manager.set_inbox_block(SHOP, &customer, true).await;
    let insult = json!({"conversationId": inquiry, "score": 1, "comment": "An insult"});
    assert_eq!(customer.try_mutate("rateInquiry", insult).await, "FORBIDDEN/RECIPIENT_UNAVAILABLE");
    customer.rate(&inquiry, 1, "Private words").await;
    customer.rate(&inquiry, 1, "").await;
}
