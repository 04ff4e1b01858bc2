//! Writes that share a transaction do not share a failure, and see each other.

use futures_util::future::join_all;

use crate::support::*;

#[tokio::test]
async fn a_batch_that_fails_is_run_again_one_by_one() {
    const SENDS: usize = 30;
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    server.sandbox.refuse_rows("message", "body = 'Poison'").await;
    let (mut watcher, mut stored, mut rounds) = (server.watch(&bob, Transport::Sse, "lastSequence").await, 0, 0);
    eventually("the poison to share a batch", async || {
        let body = |n| if n == SENDS / 2 { "Poison" } else { "Fine" };
        let replies = join_all((0..SENDS).map(|n| alice.try_mutate("send", draft(&id, body(n))))).await;
        for (n, reply) in replies.into_iter().enumerate() {
            assert_eq!(reply, if body(n) == "Poison" { "INTERNAL" } else { "OK" });
        }
        (stored, rounds) = (stored + SENDS - 1, rounds + 1);
        // It fails once with its batch, and once more alone.
        (server.process.stderr().matches("a database operation failed").count() > rounds).then_some(())
    })
    .await;
    assert_eq!(pluck(&watcher.drain().await, "lastSequence"), Value::from_iter(1..=stored));
    assert_eq!(
        bob.conversation(&id, "lastSequence unreadCount").await,
        json!({"lastSequence": stored, "unreadCount": stored})
    );
}

#[tokio::test]
async fn writes_of_every_batched_sort_at_once_leave_what_they_would_one_by_one() {
    const EACH: usize = 12;
    let server = Server::start().await;
    let Shop { customer, agent, manager, inquiry, .. } = Shop::open(&server).await;
    let first = customer.history(&inquiry, "id").await[0].take();
    let newcomer = |n: usize| server.anonymous.with_token(&token(json!({"sub": format!("new-{}", n / 2)})));
    let emoji = |n: usize| char::from_u32(0x1f600 + n as u32).unwrap().to_string();
    let keyed = with(&question(SHOP, "Where is it?"), json!({"key": "order-1"}));
    let round = async |n: usize| {
        let (newcomer, emoji) = (newcomer(n), emoji(n));
        tokio::join!(
            newcomer.perform("openInquiry", keyed.clone()),
            newcomer.open_direct(&customer),
            customer.react(&first, &emoji),
            customer.send(&inquiry, "More"),
            manager.mark_read(&inquiry, 1_000),
            agent.set_status(&inquiry, ["SOLVED", "WAITING"][n % 2]),
        );
    };
    join_all((0..EACH).map(round)).await;

    assert_eq!(items(&customer.history(&inquiry, "reactions { emoji }").await[0]["reactions"]).len(), EACH);
    let queue = agent.query(r#"inquiryInbox(inboxId: "shop")"#, "nodes { lastSequence inquiry { status } }").await;
    assert_eq!(sorted(pluck(&queue, "lastSequence")), sorted(json!([1, 1, 1, 1, 1, 1, EACH + 1])));
    let having = |status: &str| items(&queue).iter().filter(|row| row["inquiry"]["status"] == status).count();
    let counts = json!({"waiting": having("WAITING"), "recognised": 0, "solved": having("SOLVED")});
    assert_eq!(agent.inbox(SHOP, "counts { waiting recognised solved }").await["counts"], counts);
    assert_eq!(server.sandbox.count("SELECT count(*) FROM conversation WHERE kind = 'DIRECT'").await, 6);
}

#[tokio::test]
async fn a_notification_is_read_if_its_user_answers_in_the_same_batch() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    for _ in 0..10 {
        let sent = join_all([&alice, &bob, &alice, &bob, &alice, &bob].map(|user| user.send(&id, "Hi"))).await;
        let last = (0..6).max_by_key(|place| sent[*place]["sequence"].as_u64()).unwrap();
        for (place, user) in [&alice, &bob].into_iter().enumerate() {
            let unread = user.viewer("unreadNotificationCount").await["unreadNotificationCount"].take();
            assert_eq!(unread, usize::from(place != last % 2));
        }
    }
}
