//! The WAITING, RECOGNISED and SOLVED state machine.

use crate::support::*;

const STATUSES: [&str; 3] = ["WAITING", "RECOGNISED", "SOLVED"];

pub async fn state(server: &Server, id: &str) -> Value {
    server.backend.conversation(id, "inquiry { status statusChangedAt }").await["inquiry"].take()
}

/// Runs `action` from each status. `to` is where it must lead, or `None` if it must change nothing.
async fn assert_leads(server: &Server, id: &str, what: &str, to: Option<&str>, action: impl AsyncFn()) {
    for from in STATUSES {
        server.backend.set_status(id, from).await;
        let before = state(server, id).await;
        assert_eq!(before["status"], from);
        action().await;
        let after = state(server, id).await;
        let to = to.unwrap_or(from);
        assert_eq!(after["status"], to, "{what}, from {from}");
        assert_eq!(after["statusChangedAt"] == before["statusChangedAt"], to == from, "{what}, from {from}");
    }
}

#[tokio::test]
async fn a_message_sets_the_status_by_who_it_speaks_for() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let senders = [
        (&customer, Some("WAITING")),
        (&manager, Some("RECOGNISED")),
        (&agent, Some("RECOGNISED")),
        (&support, Some("RECOGNISED")),
        (&server.backend, None),
    ];
    for (sender, to) in senders {
        let action = async || sender.perform("send", draft(&inquiry, "Hello")).await;
        assert_leads(&server, &inquiry, &format!("{:?} writes", sender.id), to, action).await;
    }
}

#[tokio::test]
async fn each_side_sets_exactly_its_selectable_statuses() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    for caller in [&customer, &manager, &agent, &support, &server.backend] {
        let seen = caller.conversation(&inquiry, "inquiry { selectableStatuses }").await;
        for status in STATUSES {
            let what = format!("{:?} sets {status}", caller.id);
            let allowed = caller.id != customer.id || status != "RECOGNISED";
            assert_eq!(items(&seen["inquiry"]["selectableStatuses"]).contains(&json!(status)), allowed, "{what}");
            let outcome = if allowed { "OK" } else { "FORBIDDEN/STATUS_NOT_ALLOWED" };
            let action = async || {
                let input = json!({"conversationId": inquiry, "status": status});
                assert_eq!(caller.try_mutate("setStatus", input).await, outcome);
            };
            assert_leads(&server, &inquiry, &what, allowed.then_some(status), action).await;
        }
    }
    let counters = customer.conversation(&inquiry, "lastSequence revision").await;
    assert_eq!(counters, json!({"lastSequence": 1, "revision": 1}), "a status is not a message");
}

#[tokio::test]
async fn reading_and_retrying_leave_the_status_alone() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    for person in [&customer, &agent] {
        let input = draft(&inquiry, "Once");
        person.perform("send", input.clone()).await;
        assert_leads(&server, &inquiry, "a retry", None, async || person.perform("send", input.clone()).await).await;
        let read = async || {
            server.backend.send(&inquiry, "Something to read").await;
            person.mark_read(&inquiry, 1000).await;
        };
        assert_leads(&server, &inquiry, "reading", None, read).await;
    }
}

#[tokio::test]
async fn only_an_unseen_message_of_the_requester_stops_a_change() {
    let server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    let change = |status: &str, seen: u32| json!({"conversationId": inquiry, "status": status, "seenSequence": seen});

    support.send(&inquiry, "From the team").await;
    server.backend.send(&inquiry, "From the system").await;
    assert_eq!(agent.try_mutate("setStatus", change("SOLVED", 1)).await, "OK");

    // The question counts even when it is no longer the last message.
    customer.send(&inquiry, "And the postage?").await;
    support.send(&inquiry, "One moment").await;
    let before = state(&server, &inquiry).await;
    for caller in [&agent, &server.backend] {
        assert_eq!(caller.try_mutate("setStatus", change("SOLVED", 3)).await, "CONFLICT/NEW_MESSAGES");
    }
    assert_eq!(state(&server, &inquiry).await, before);
    assert_eq!(agent.try_mutate("setStatus", change("SOLVED", 4)).await, "OK");
}

#[tokio::test]
async fn only_an_inquiry_has_a_status() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    for id in [alice.open_direct(&bruno).await, alice.create_group(&[&bruno]).await] {
        let reply = alice.try_mutate("setStatus", json!({"conversationId": id, "status": "SOLVED"})).await;
        assert!(reply != "OK" && reply != "INTERNAL", "{reply:?}");
        assert_eq!(alice.conversation(&id, "inquiry { status }").await, json!({"inquiry": null}));
    }
}
