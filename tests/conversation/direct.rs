//! Direct messages: receive policies and blocks.

use crate::support::*;

const UNAVAILABLE: &str = "FORBIDDEN/RECIPIENT_UNAVAILABLE";

async fn set_policy(user: &Client, policy: &str) {
    let payload =
        user.mutate("setDirectMessagePolicy", json!({"policy": policy}), "viewer { directMessagePolicy }").await;
    assert_eq!(payload["viewer"]["directMessagePolicy"], policy);
}

#[tokio::test]
async fn a_dm_shows_each_person_the_other() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let avatar = "https://example.com/bruno.png";
    server.backend.perform("upsertUsers", json!({"users": [{"id": "bruno", "avatarUrl": avatar}]})).await;
    let id = alice.open_direct(&bruno).await;
    assert_eq!(alice.conversation(&id, "title avatarUrl").await, json!({"title": "Bruno", "avatarUrl": avatar}));
    assert_eq!(bruno.conversation(&id, "title avatarUrl").await, json!({"title": "Alice", "avatarUrl": null}));

    let empty = alice.conversation(&id, "revision createdAt lastActivityAt lastMessage { id }").await;
    assert_eq!(empty["revision"], 0);
    assert_eq!(empty["lastMessage"], Value::Null);
    assert_eq!(empty["lastActivityAt"], empty["createdAt"]);
    let sent = alice.mutate("send", draft(&id, "Hi"), "message { createdAt } conversation { lastActivityAt }").await;
    assert_eq!(sent["conversation"]["lastActivityAt"], sent["message"]["createdAt"]);
}

#[tokio::test]
async fn a_dm_needs_another_user_who_exists() {
    let server = Server::start().await;
    let alice = server.user("alice").await;
    assert_eq!(alice.try_mutate("openDirect", json!({"userId": "alice"})).await, "BAD_USER_INPUT");
    assert_eq!(alice.try_mutate("openDirect", json!({"userId": "ALICE"})).await, "NOT_FOUND");
    assert_eq!(alice.try_mutate("setBlocked", json!({"userId": "nobody", "blocked": true})).await, "NOT_FOUND");
}

#[tokio::test]
async fn only_a_direct_message_makes_someone_known() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    assert_eq!(bruno.viewer("directMessagePolicy").await["directMessagePolicy"], "EVERYONE");
    let id = bruno.open_direct(&alice).await;
    alice.send(&id, "Writing to him does not count").await;
    bruno.mark_read(&id, 1).await;
    bruno.send(&bruno.create_group(&[&alice]).await, "Nor does a group").await;

    set_policy(&bruno, "KNOWN").await;
    assert_eq!(alice.try_mutate("send", draft(&id, "Hello?")).await, UNAVAILABLE);
    bruno.send(&id, "This does").await;
    assert_eq!(alice.try_mutate("send", draft(&id, "Hello!")).await, "OK");
}

#[tokio::test]
async fn a_sender_cannot_tell_a_block_from_a_setting_or_an_inactive_account() {
    let server = Server::start().await;
    let [alice, blocker, recluse, absent] = server.users(["alice", "bruno", "chloe", "dario"]).await;
    let stranger = server.user("oscar").await;
    let mut ids = Vec::new();
    for other in [&blocker, &recluse, &absent] {
        ids.push(alice.open_direct(other).await);
    }
    blocker.set_blocked(&alice, true).await;
    blocker.set_blocked(&stranger, true).await;
    set_policy(&recluse, "NOBODY").await;
    server.backend.set_active(&absent, false).await;

    let mut answers = Vec::new();
    for (other, id) in [&blocker, &recluse, &absent].into_iter().zip(&ids) {
        let send = alice.try_mutate("send", draft(id, "Hello")).await;
        let open = stranger.try_mutate("openDirect", json!({"userId": other.id})).await;
        assert_eq!(send, UNAVAILABLE);
        assert_eq!(open, UNAVAILABLE);
        let seen = alice.conversation(id, "sendRefusal sendableIdentities { name }").await;
        answers.push(json!([send.body, open.body, seen]).to_string().replace(&other.id, "ID"));
        assert_eq!(alice.open_direct(other).await, *id, "a DM that exists can still be found");
    }
    answers.dedup();
    assert_eq!(answers.len(), 1, "{answers:#?}");
}

#[tokio::test]
async fn each_block_is_lifted_by_its_owner() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    bruno.send(&id, "Before the quarrel").await;
    for _ in 0..2 {
        alice.set_blocked(&bruno, true).await;
    }
    bruno.set_blocked(&alice, true).await;
    assert_eq!(pluck(&alice.viewer("blockedUsers { nodes { id } }").await["blockedUsers"], "id"), json!(["bruno"]));
    assert_eq!(alice.try_mutate("send", draft(&id, "Hello")).await, "FORBIDDEN/BLOCKED_BY_VIEWER");
    alice.mark_read(&id, 1).await;

    alice.set_blocked(&bruno, false).await;
    assert_eq!(alice.viewer("blockedUsers { nodes { id } }").await["blockedUsers"]["nodes"], json!([]));
    assert_eq!(alice.try_mutate("send", draft(&id, "Sorry")).await, UNAVAILABLE);
    bruno.set_blocked(&alice, false).await;
    assert_eq!(alice.send(&id, "Sorry").await["sequence"], 2);
}

#[tokio::test]
async fn blocks_and_policies_stop_no_group_message_or_inquiry() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let group = agent.create_group(&[&customer]).await;
    customer.set_blocked(&agent, true).await;
    set_policy(&customer, "NOBODY").await;
    for id in [&group, &inquiry] {
        for sender in [&agent, &customer] {
            assert_eq!(sender.try_mutate("send", draft(id, "Hello")).await, "OK");
        }
    }
}
