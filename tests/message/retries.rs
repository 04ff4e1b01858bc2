//! Repeated and simultaneous requests store one thing, once.

use futures_util::future::join_all;

use crate::support::*;

const REUSED: &str = "CONFLICT/CLIENT_ID_REUSED";

/// Runs a mutation twelve times at once, and lists the payloads.
async fn race(caller: &Client, name: &str, input: &Value, selection: &str) -> Value {
    join_all((0..12).map(|_| caller.mutate(name, input.clone(), selection))).await.into()
}

fn count(list: &Value, wanted: &Value) -> usize {
    items(list).iter().filter(|item| *item == wanted).count()
}

fn all_equal(list: &Value) -> bool {
    count(list, &list[0]) == items(list).len()
}

#[tokio::test]
async fn simultaneous_copies_of_a_message_are_stored_once() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let attempts = [
        (&customer, "send", draft(&inquiry, "From the requester")),
        (&agent, "send", draft(&inquiry, "From the shop")),
        (&server.backend, "send", draft(&inquiry, "From the system")),
        (&customer, "openInquiry", question(SHOP, "Another matter")),
    ];
    for (caller, name, input) in attempts {
        let payloads = race(caller, name, &input, "replayed message { id conversationId sequence createdAt }").await;
        assert_eq!(count(&pluck(&payloads, "replayed"), &json!(false)), 1, "{payloads}");
        assert!(all_equal(&pluck(&payloads, "message")), "{payloads}");
    }
    let listed = customer.query("conversations", "nodes { lastSequence }").await;
    assert_eq!(pluck(&listed, "lastSequence"), json!([1, 4]));
}

#[tokio::test]
async fn of_simultaneous_rivals_for_a_client_id_one_wins() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let rival = |number: usize| with(&draft(&id, &number.to_string()), json!({"clientMessageId": "shared"}));
    let replies = join_all((0..12).map(|number| alice.try_mutate("send", rival(number)))).await;

    let winner = replies.iter().position(|reply| *reply == "OK").unwrap();
    assert_eq!(replies.iter().filter(|reply| **reply == REUSED).count(), 11, "{replies:?}");
    assert_eq!(bruno.history(&id, "body").await, json!([{"body": winner.to_string()}]));
}

#[tokio::test]
async fn refusals_among_simultaneous_sends_leave_no_gaps() {
    let server = Server::start().await;
    let [alice, bruno, outsider] = server.users(["alice", "bruno", "oscar"]).await;
    let id = alice.create_group(&[&bruno]).await;
    let callers = [(&alice, "OK"), (&outsider, "NOT_FOUND"), (&bruno, "OK")].repeat(15);
    let replies = join_all(callers.iter().map(|(caller, _)| caller.try_mutate("send", draft(&id, "Hello")))).await;
    for (reply, (_, expected)) in replies.iter().zip(&callers) {
        assert_eq!(reply, expected);
    }
    let history = alice.history(&id, "sequence revision").await;
    let gapless: Value = (1..=30).collect();
    assert_eq!(pluck(&history, "sequence"), gapless);
    assert_eq!(pluck(&history, "revision"), gapless);
}

#[tokio::test]
async fn simultaneous_openings_make_one_conversation() {
    let server = Server::start().await;
    let Shop { customer, agent, .. } = Shop::open(&server).await;
    let group = json!({"key": "choir", "title": "Choir", "memberIds": [agent.id]});
    let order = json!({"inboxId": SHOP, "requesterId": customer.id, "key": "order-1"});
    for (caller, name, input) in [(&customer, "createGroup", group), (&server.backend, "ensureInquiry", order)] {
        let payloads = race(caller, name, &input, "created conversation { id }").await;
        assert_eq!(count(&pluck(&payloads, "created"), &json!(true)), 1, "{payloads}");
        assert!(all_equal(&pluck(&payloads, "conversation")), "{payloads}");
    }

    let pairs = [(&customer, &agent), (&agent, &customer)].repeat(6);
    let directs = join_all(pairs.iter().map(|(from, to)| from.open_direct(to))).await;
    assert!(all_equal(&json!(directs)), "{directs:?}");

    let keyed = || with(&question(SHOP, "Where is it?"), json!({"key": "order-2"}));
    let inquiries = join_all((0..12).map(|_| customer.open("openInquiry", keyed()))).await;
    assert!(all_equal(&json!(inquiries)), "{inquiries:?}");
    assert_eq!(customer.conversation(&inquiries[0], "lastSequence").await["lastSequence"], 12);
}

#[tokio::test]
async fn a_retry_is_compared_by_content_and_identity() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    server.backend.set_staff(TEAM, &agent, "AGENT").await;
    let content = json!({"body": "On its way", "mentions": [as_user(&customer)], "metadata": {"parcel": 7}});
    let unsigned = with(&draft(&inquiry, ""), json!({"content": content}));
    let original = with(&unsigned, json!({"actingAs": as_inbox(SHOP)}));
    agent.perform("send", original.clone()).await;

    // Leaving `actingAs` out matches, although a new message would need it.
    for retry in [&original, &unsigned] {
        assert_eq!(agent.mutate("send", retry.clone(), "replayed").await["replayed"], true);
    }
    for change in [json!({"body": "Lost"}), json!({"mentions": []}), json!({"metadata": {"parcel": 8}})] {
        let retry = with(&original, json!({"content": with(&content, change)}));
        assert_eq!(agent.try_mutate("send", retry).await, REUSED);
    }
    assert_eq!(agent.try_mutate("send", with(&original, json!({"actingAs": as_inbox(TEAM)}))).await, REUSED);

    // A client id belongs to the person, not to the inbox that they speak for.
    let colleagues = manager.mutate("send", original, "replayed message { sequence }").await;
    assert_eq!(colleagues, json!({"replayed": false, "message": {"sequence": 3}}));
}

#[tokio::test]
async fn a_retry_needs_the_right_to_read_and_no_more() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let (direct, group) = (alice.open_direct(&bruno).await, bruno.create_group(&[&alice]).await);
    let (to_direct, to_group) = (draft(&direct, "Hello"), draft(&group, "Hello"));
    alice.perform("send", to_direct.clone()).await;
    alice.perform("send", to_group.clone()).await;

    bruno.set_blocked(&alice, true).await;
    bruno.remove_member(&group, &alice).await;
    assert_eq!(alice.mutate("send", to_direct, "replayed").await["replayed"], true);
    assert_eq!(alice.try_mutate("send", to_group).await, "NOT_FOUND");
}

#[tokio::test]
async fn a_refused_message_does_not_use_up_its_client_id() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    let input = draft(&id, "Hello");
    bruno.set_blocked(&alice, true).await;
    assert_eq!(alice.try_mutate("send", input.clone()).await, "FORBIDDEN");
    bruno.set_blocked(&alice, false).await;
    let reworded = with(&input, json!({"content": {"body": "Hello again"}}));
    let sent = alice.mutate("send", reworded, "replayed message { sequence }").await;
    assert_eq!(sent, json!({"replayed": false, "message": {"sequence": 1}}));
}

#[tokio::test]
async fn an_opening_is_a_retry_per_requester_and_inbox() {
    let server = Server::start().await;
    let Shop { customer, manager, .. } = Shop::open(&server).await;
    let neighbour = server.user("nadia").await;
    let original = with(&question(SHOP, "It arrived broken"), json!({"key": "order-1", "subject": "A vase"}));
    let selection = "replayed conversation { id } message { id }";
    let first = customer.mutate("openInquiry", original.clone(), selection).await;

    let changes = [
        json!({"key": "order-2"}),
        json!({"key": null}),
        json!({"subject": "A bowl"}),
        json!({"content": {"body": "It never arrived"}}),
    ];
    for change in changes {
        assert_eq!(customer.try_mutate("openInquiry", with(&original, change)).await, REUSED);
    }
    for (caller, inbox) in [(&neighbour, SHOP), (&customer, TEAM)] {
        let other = caller.mutate("openInquiry", with(&original, json!({"inboxId": inbox})), selection).await;
        assert_eq!(other["replayed"], false);
        assert_ne!(other["conversation"], first["conversation"]);
    }
    manager.perform("setIntake", json!({"inboxId": SHOP, "intake": "CLOSED"})).await;
    assert_eq!(customer.mutate("openInquiry", original, selection).await, with(&first, json!({"replayed": true})));
}

#[tokio::test]
async fn an_opening_with_a_known_key_adds_its_message_and_nothing_else() {
    let server = Server::start().await;
    let Shop { customer, agent, .. } = Shop::open(&server).await;
    let about = |subject: &str| {
        with(&question(SHOP, subject), json!({"key": "order-1", "subject": subject, "metadata": {"about": subject}}))
    };
    let id = customer.open("openInquiry", about("A vase")).await;
    agent.set_status(&id, "SOLVED").await;

    let second = about("A bowl");
    let selection = "replayed conversation { id lastSequence metadata inquiry { subject status } }";
    let inquiry = json!({"subject": "A vase", "status": "WAITING"});
    let conversation = json!({"id": id, "lastSequence": 2, "metadata": {"about": "A vase"}, "inquiry": inquiry});
    for replayed in [false, true] {
        let payload = customer.mutate("openInquiry", second.clone(), selection).await;
        assert_eq!(payload, json!({"replayed": replayed, "conversation": conversation}));
    }
}
