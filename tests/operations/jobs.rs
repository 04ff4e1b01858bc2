//! The table of jobs. Broadcasts, erasure and the sweep have their own tests of what each job does.

use crate::custody::erasure::erased;
use crate::inbox::broadcasts::{announcement, finished};
use crate::support::*;

/// Jobs can still be scheduled for at once, but no node can take a lease.
pub async fn hold_jobs(server: &Server) {
    server.sandbox.refuse_rows("job", "run_at > 0").await;
}

async fn jobs_left(server: &Server) -> i64 {
    server.sandbox.count("SELECT count(*) FROM job WHERE kind NOT IN ('SWEEP', 'PRUNE_OUTBOX')").await
}

#[tokio::test]
async fn a_job_that_is_scheduled_again_as_it_ends_is_not_lost_and_leaves_no_row() {
    let server = Server::start().await;
    let Shop { customer, manager, .. } = Shop::open(&server).await;
    for round in 0..20 {
        // The second is queued just as the first one's job finds nothing more to do.
        let mut stream = customer.changes(Transport::WebSocket, None, "").await;
        for part in ["a", "b"] {
            manager.perform("broadcast", announcement(&format!("{round}{part}"))).await;
            stream.event().await;
        }
    }
    server.backend.perform("eraseUser", json!({"userId": customer.id})).await;
    erased(&server, &customer).await;
    eventually("the rows to go", async || (jobs_left(&server).await == 0).then_some(())).await;
}

#[tokio::test]
async fn a_job_that_hangs_or_is_unknown_holds_up_no_other_kind() {
    let store = Receiver::start(|_, request| match request.method {
        Method::PUT => Answer::status(200).with_header("etag", "1"),
        _ => Answer::hang(),
    })
    .await;
    let server = Server::start_with(&store.as_bucket()).await;
    server.sandbox.alter("INSERT INTO job (kind, key, run_at) VALUES ('NOT_INVENTED_YET', '', -1)").await;
    let Shop { customer, manager, inquiry, .. } = Shop::open(&server).await;
    let sent = saying(&inquiry, json!({"uploadIds": [manager.upload("a.txt", b"Words").await]}));
    manager.delete(&manager.mutate("send", sent, "message { id }").await["message"]).await;
    store.wait_for(2).await;

    manager.perform("broadcast", announcement("Sale")).await;
    server.backend.perform("eraseUser", json!({"userId": customer.id})).await;
    finished(&manager).await;
    erased(&server, &customer).await;
    assert!(!server.process.stderr().contains("the file store is unavailable"), "they waited for the sweep to give up");
    assert_eq!(server.sandbox.count("SELECT run_at FROM job WHERE kind = 'NOT_INVENTED_YET'").await, -1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL, in DENGON_TEST_POSTGRES"]
async fn another_node_takes_up_what_a_dead_one_had_leased() {
    let sandbox = Sandbox::on_postgres().await;
    let shared = sandbox.share();
    let mut dying = Server::launch(sandbox, "serve").await;
    let Shop { manager, .. } = Shop::open(&dying).await;
    dying.sandbox.alter("ALTER TABLE message ADD CONSTRAINT fault CHECK (body <> 'Sale')").await;
    manager.perform("broadcast", announcement("Sale")).await;
    eventually("the job to be tried", async || dying.process.stderr().contains("operation failed").then_some(())).await;
    dying.process.kill();
    dying.sandbox.alter("ALTER TABLE message DROP CONSTRAINT fault").await;
    let survivor = Server::launch(shared, "serve").await;
    assert_eq!(finished(&manager.on(&survivor)).await["deliveredCount"], 1);
}

#[tokio::test]
async fn deliveries_that_failed_over_thirty_days_ago_are_pruned() {
    let mut server = Server::start().await;
    let failed = |id, days: u64| format!("({id}, 'webhook:gone', '{{}}', 9, {})", (now() - days * 86_400) * 1_000_000);
    server
        .sandbox
        .alter(&format!(
            "INSERT INTO outbox (id, lane, news, attempts, since) VALUES {}, {}",
            failed(1, 31),
            failed(2, 29)
        ))
        .await;
    server.advance_clock(3_660).await;
    eventually("the older one to go", async || {
        (server.sandbox.count("SELECT min(id) FROM outbox").await == 2).then_some(())
    })
    .await;
}
