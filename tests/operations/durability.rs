//! What was acknowledged outlives the process.

use futures_util::future::join_all;

use crate::support::*;

/// Sends until the server stops answering. Lists each input with whether it was acknowledged.
async fn send_until_stopped(user: &Client, id: &str) -> Vec<(Value, bool)> {
    let mut attempts = Vec::new();
    for _ in 0..25 {
        let input = draft(id, "Keep this");
        let acknowledged = match user.post(&mutation("send", "replayed"), json!({"input": input})).send().await {
            Ok(response) => response.json::<Value>().await.is_ok_and(|body| body.get("errors").is_none()),
            Err(_) => false,
        };
        attempts.push((input, acknowledged));
        if !acknowledged {
            break;
        }
    }
    attempts
}

enum Stop {
    Kill,
    Terminate,
}

async fn stop_amid_writes(stop: Stop) {
    let mut server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;

    let writers = join_all((0..4).map(|_| send_until_stopped(&alice, &id)));
    let stopper = async {
        let busy = async || (items(&bruno.history(&id, "id").await).len() >= 12).then_some(());
        eventually("the first messages", busy).await;
        match stop {
            Stop::Kill => server.process.kill(),
            Stop::Terminate => assert_eq!(server.process.terminate().await.code(), Some(0)),
        }
    };
    let (attempts, ()) = tokio::join!(writers, stopper);
    let attempts = attempts.concat();
    server.restart().await;

    // A retry settles the requests whose answer never came, whichever way they went.
    for (input, acknowledged) in &attempts {
        let retry = alice.mutate("send", input.clone(), "replayed").await;
        assert!(!acknowledged || retry["replayed"] == true, "an acknowledged message was lost: {input}");
    }
    let gapless: Value = (1..=attempts.len()).collect();
    assert_eq!(pluck(&bruno.history(&id, "sequence").await, "sequence"), gapless);
    assert_eq!(bruno.conversation(&id, "unreadCount").await["unreadCount"], attempts.len());
}

#[tokio::test]
async fn a_kill_amid_writes_loses_and_doubles_nothing() {
    stop_amid_writes(Stop::Kill).await;
}

#[tokio::test]
async fn sigterm_amid_writes_loses_and_doubles_nothing() {
    stop_amid_writes(Stop::Terminate).await;
}

#[tokio::test]
async fn everything_reads_the_same_after_a_kill() {
    let mut server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let group = manager.create_group(&[&customer, &agent]).await;
    manager.send(&group, "Rehearsal at six").await;
    customer.perform("setNotificationLevel", json!({"conversationId": group, "level": "MENTIONS"})).await;
    customer.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
    agent.send(&inquiry, "We do").await;
    manager.mark_read(&inquiry, 2).await;
    manager.set_status(&inquiry, "SOLVED").await;
    customer.set_blocked(&support, true).await;
    server.backend.remove_staff(SHOP, &agent).await;

    let document = "query ($id: ID!) {
        viewer { unreadMessageCount unreadNotificationCount blockedUsers { nodes { id } } }
        conversations { nodes { id unreadCount notificationLevel lastActivityAt } }
        notifications { nodes { id kind read createdAt } }
        messages(conversationId: $id) { nodes { id body createdAt sender { name } mentions { name } } }
        conversation(id: $id) {
            lastReadSequence readReceipts { lastReadSequence readAt }
            inquiry { status statusChangedAt escalated inbox { counts { waiting solved unread } } }
        }
    }";
    let snapshot = async || {
        let people = [&customer, &manager, &agent, &support];
        let replies = join_all(people.map(|person| person.execute(document, json!({"id": inquiry})))).await;
        replies.iter().map(|reply| reply.body["data"].clone()).collect::<Value>()
    };
    let before = snapshot().await;
    assert_eq!(pluck(&before, "conversation/inquiry/status"), json!(["SOLVED", "SOLVED", null, "SOLVED"]));
    server.restart().await;
    assert_eq!(snapshot().await, before);

    let mut watcher = server.watch(&manager, Transport::WebSocket, "lastSequence").await;
    customer.send(&inquiry, "Thank you").await;
    assert_eq!(
        watcher.drain().await,
        json!([{"reason": "MESSAGE_SENT", "conversationId": inquiry, "lastSequence": 4}])
    );
}

#[tokio::test]
async fn sigterm_ends_open_streams_and_exits_cleanly() {
    let mut server = Server::start().await;
    let alice = server.user("alice").await;
    let socket = alice.changes(Transport::WebSocket, None, "").await;
    let sse = alice.changes(Transport::Sse, None, "").await;
    let (status, (_, socket_end), (_, sse_end)) =
        tokio::join!(server.process.terminate(), socket.finish(), sse.finish());
    assert_eq!(status.code(), Some(0));
    // `complete` would tell a stock client not to come back.
    assert!(matches!(socket_end, End::Closed(_)), "{socket_end:?}");
    assert_eq!(sse_end, End::Cut);
}

/// SQLite's own checkpoint would come only at twice this length.
#[tokio::test]
async fn a_long_log_is_copied_into_the_database_beside_the_writes() {
    let mut server = Server::launch(Sandbox::on_sqlite().await, "serve").await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let (id, folder) = (alice.open_direct(&bruno).await, server.sandbox.data_dir());
    let size = |file: &str| std::fs::metadata(folder.join(file)).unwrap().len();
    let (before, mut sent) = (size("dengon.db"), 0);
    while size("dengon.db-wal") < 30_000_000 && size("dengon.db") == before {
        alice.perform("send", saying(&id, json!({"body": "Hello", "metadata": {"filler": "a".repeat(8_000)}}))).await;
        sent += 1;
    }
    eventually("the copy", async || (size("dengon.db") > before + 8_000 * sent / 2).then_some(())).await;
    server.restart().await;
    assert_eq!(server.sandbox.count("SELECT count(*) FROM message").await, sent as i64);
}
