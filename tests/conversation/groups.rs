//! Creating groups, and who may change them.

use crate::support::*;

/// The members as an object from id to role.
pub async fn roles(caller: &Client, id: &str) -> Value {
    let group = caller.conversation(id, "members { nodes { role user { id } } }").await;
    items(&group["members"]).iter().map(|member| (text(&member["user"]["id"]), member["role"].clone())).collect()
}

#[tokio::test]
async fn a_new_group_is_listed_at_once_and_owned_by_its_creator() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let details = json!({"key": "k", "title": "Choir", "avatarUrl": "https://example.com/c.png", "metadata": {"a": 1}});
    let id = alice.open("createGroup", with(&details, json!({"memberIds": ["bruno", "alice", "bruno"]}))).await;
    assert_eq!(roles(&bruno, &id).await, json!({"alice": "OWNER", "bruno": "MEMBER"}));
    assert_eq!(bruno.query("conversations", "nodes { key title avatarUrl metadata }").await["nodes"], json!([details]));
}

#[tokio::test]
async fn only_people_whom_one_could_write_to_can_be_added() {
    let server = Server::start().await;
    let [alice, willing, blocker, blocked, choosy] = server.users(["alice", "bruno", "chloe", "dario", "edith"]).await;
    blocker.set_blocked(&alice, true).await;
    alice.set_blocked(&blocked, true).await;
    choosy.perform("setDirectMessagePolicy", json!({"policy": "KNOWN"})).await;
    let id = alice.create_group(&[&willing]).await;

    let refusals = [
        ("chloe", "FORBIDDEN/RECIPIENT_UNAVAILABLE"),
        ("dario", "FORBIDDEN/BLOCKED_BY_VIEWER"),
        ("edith", "FORBIDDEN/RECIPIENT_UNAVAILABLE"),
        ("nobody", "NOT_FOUND"),
    ];
    for (user, expected) in refusals {
        let create = json!({"key": user, "title": "Choir", "memberIds": ["bruno", user]});
        assert_eq!(alice.try_mutate("createGroup", create).await, expected, "{user}");
        let add = json!({"conversationId": id, "userId": user, "role": "MEMBER"});
        assert_eq!(alice.try_mutate("setGroupMember", add).await, expected, "{user}");
    }
    assert_eq!(willing.ids("conversations").await, json!([id]), "a refused group must not be half made");

    choosy.send(&choosy.open_direct(&alice).await, "Count me in").await;
    alice.set_member(&id, &choosy, "MEMBER").await;
    assert_eq!(roles(&alice, &id).await, json!({"alice": "OWNER", "bruno": "MEMBER", "edith": "MEMBER"}));
}

#[tokio::test]
async fn a_member_may_only_leave() {
    let server = Server::start().await;
    let [alice, bruno, chloe] = server.users(["alice", "bruno", "chloe"]).await;
    for manager in [&alice, &server.backend] {
        let id = manager.create_group(&[&bruno, &chloe]).await;
        let attempts = [
            ("updateGroup", json!({"conversationId": id, "title": "Mine"})),
            ("setGroupMember", json!({"conversationId": id, "userId": "bruno", "role": "OWNER"})),
            ("removeGroupMember", json!({"conversationId": id, "userId": "chloe"})),
        ];
        for (name, input) in attempts {
            assert_eq!(bruno.try_mutate(name, input).await, "FORBIDDEN", "{name}");
        }
        let leave = json!({"conversationId": id, "userId": "bruno"});
        assert_eq!(
            bruno.mutate("removeGroupMember", leave, "conversation { id }").await,
            json!({"conversation": null})
        );
        assert_eq!(roles(&chloe, &id).await.get("bruno"), None);
    }
}

#[tokio::test]
async fn the_backends_group_has_no_other_manager() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    bruno.perform("setDirectMessagePolicy", json!({"policy": "NOBODY"})).await;
    let id = server.backend.create_group(&[&alice, &bruno]).await;
    server.backend.remove_member(&id, &alice).await;
    assert_eq!(roles(&bruno, &id).await, json!({"bruno": "MEMBER"}), "nobody inherits it");
    server.backend.perform("updateGroup", json!({"conversationId": id, "title": "Class 3"})).await;
    assert_eq!(bruno.conversation(&id, "title").await["title"], "Class 3");
}

#[tokio::test]
async fn the_longest_standing_member_succeeds_the_last_owner() {
    let server = Server::start().await;
    // They join against the order of their ids, and Bruno's return puts him last.
    let [owner, bruno, zelda, chloe] = server.users(["olive", "bruno", "zelda", "chloe"]).await;
    let id = owner.create_group(&[&bruno]).await;
    owner.set_member(&id, &zelda, "MEMBER").await;
    owner.set_member(&id, &chloe, "MEMBER").await;
    owner.remove_member(&id, &bruno).await;
    owner.set_member(&id, &bruno, "MEMBER").await;

    owner.remove_member(&id, &owner).await;
    assert_eq!(roles(&bruno, &id).await, json!({"zelda": "OWNER", "chloe": "MEMBER", "bruno": "MEMBER"}));
    zelda.set_member(&id, &bruno, "OWNER").await;
    zelda.remove_member(&id, &zelda).await;
    assert_eq!(roles(&bruno, &id).await, json!({"chloe": "MEMBER", "bruno": "OWNER"}), "an owner remained");
    bruno.set_member(&id, &bruno, "MEMBER").await;
    assert_eq!(roles(&bruno, &id).await, json!({"chloe": "OWNER", "bruno": "MEMBER"}));
}

#[tokio::test]
async fn a_change_of_role_keeps_the_read_position() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.create_group(&[&bruno]).await;
    alice.send(&id, "Unread").await;
    alice.set_member(&id, &bruno, "OWNER").await;
    assert_eq!(bruno.conversation(&id, "unreadCount revision").await, json!({"unreadCount": 1, "revision": 1}));
}

#[tokio::test]
async fn group_mutations_leave_other_kinds_alone() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let outsider = server.user("oscar").await;
    for id in [inquiry, customer.open_direct(&agent).await] {
        let before = roles(&customer, &id).await;
        let attempts = [
            ("updateGroup", json!({"conversationId": id, "title": "Mine"})),
            ("setGroupMember", json!({"conversationId": id, "userId": outsider.id, "role": "MEMBER"})),
            ("removeGroupMember", json!({"conversationId": id, "userId": customer.id})),
        ];
        for (name, input) in attempts {
            for caller in [&customer, &server.backend] {
                let reply = caller.try_mutate(name, input.clone()).await;
                assert!(reply != "OK" && reply != "INTERNAL", "{name}: {reply:?}");
            }
        }
        assert_eq!(roles(&customer, &id).await, before);
    }
}

#[tokio::test]
async fn an_active_member_inherits_whichever_way_the_last_owner_goes() {
    let server = Server::start().await;
    let [dormant, heir, later] = server.users(["dormant", "heir", "later"]).await;
    for way in ["deactivated", "erased", "leaves", "steps-down"] {
        let owner = server.user(way).await;
        server.backend.set_active(&dormant, true).await;
        let id = owner.create_group(&[&dormant, &heir, &later]).await;
        // An owner who cannot sign in is as good as none.
        owner.set_member(&id, &dormant, if way == "leaves" { "OWNER" } else { "MEMBER" }).await;
        server.backend.set_active(&dormant, false).await;
        let mut watcher = server.watch(&later, Transport::Sse, "").await;
        match way {
            "deactivated" => server.backend.set_active(&owner, false).await,
            "erased" => server.backend.perform("eraseUser", json!({"userId": owner.id})).await,
            "leaves" => owner.remove_member(&id, &owner).await,
            _ => owner.set_member(&id, &owner, "MEMBER").await,
        }
        let now = roles(&heir, &id).await;
        assert_eq!([&now["heir"], &now["later"]], ["OWNER", "MEMBER"], "{way}");
        assert_eq!(watcher.drain().await[0]["reason"], "UPDATED", "{way}");
    }
}

#[tokio::test]
async fn a_group_without_active_members_goes_to_the_first_who_comes_back() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let (id, backends) = (alice.create_group(&[&bruno]).await, server.backend.create_group(&[&alice, &bruno]).await);
    let both = json!([{"id": "alice", "active": false}, {"id": "bruno", "active": false}]);
    server.backend.perform("upsertUsers", json!({"users": both})).await;
    server.backend.set_active(&bruno, true).await;
    assert_eq!(roles(&bruno, &id).await, json!({"alice": "OWNER", "bruno": "OWNER"}));
    assert_eq!(roles(&bruno, &backends).await, json!({"alice": "MEMBER", "bruno": "MEMBER"}));
}
