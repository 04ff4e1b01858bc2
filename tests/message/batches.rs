//! Sends that share a transaction do not share a failure.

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
