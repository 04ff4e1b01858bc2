//! Who may read and write each kind of conversation, and under which name.

use crate::support::*;

fn reads(id: &str) -> [String; 4] {
    [
        format!("conversation(id: {id:?})"),
        format!("messages(conversationId: {id:?})"),
        format!("messageChanges(conversationId: {id:?}, afterRevision: 0)"),
        format!("sendableIdentities(conversationId: {id:?})"),
    ]
}

/// `role` is the one that is recorded with what `caller` writes.
async fn assert_takes_part(caller: &Client, id: &str, identity: Value, role: Option<&str>) {
    for field in reads(id) {
        assert_eq!(caller.try_query(&field).await, "OK", "{:?}: {field}", caller.id);
    }
    let offered = caller.conversation(id, "sendRefusal sendableIdentities { type subjectId }").await;
    assert_eq!(offered, json!({"sendRefusal": null, "sendableIdentities": [identity]}));
    let selection = "message { viewerIsSender actingAs { type subjectId } sender { userId role } }";
    let sent = caller.mutate("send", draft(id, "Hello"), selection).await;
    let sender = role.map(|role| json!({"userId": caller.id, "role": role}));
    assert_eq!(sent["message"], json!({"viewerIsSender": true, "actingAs": identity, "sender": sender}));
}

async fn assert_shut_out(caller: &Client, id: &str) {
    for field in reads(id) {
        assert_eq!(caller.try_query(&field).await, "NOT_FOUND", "{:?}: {field}", caller.id);
    }
    assert_eq!(caller.try_mutate("send", draft(id, "Let me in")).await, "NOT_FOUND", "{:?}", caller.id);
    let solve = json!({"conversationId": id, "status": "SOLVED"});
    assert_eq!(caller.try_mutate("setStatus", solve).await, "NOT_FOUND", "{:?}", caller.id);
}

fn system() -> Value {
    json!({"type": "SYSTEM", "subjectId": null})
}

#[tokio::test]
async fn a_dm_belongs_to_its_two_people() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, .. } = Shop::open(&server).await;
    let id = customer.open_direct(&agent).await;
    for person in [&customer, &agent] {
        assert_takes_part(person, &id, as_user(person), Some("MEMBER")).await;
    }
    for other in [&manager, &support, &server.backend] {
        assert_shut_out(other, &id).await;
    }
    assert_eq!(customer.conversation(&id, "lastSequence").await["lastSequence"], 2);
}

#[tokio::test]
async fn a_users_group_belongs_to_its_current_members() {
    let server = Server::start().await;
    let [owner, member, leaver, outsider] = server.users(["alice", "bruno", "chloe", "oscar"]).await;
    let id = owner.create_group(&[&member, &leaver]).await;
    for (person, role) in [(&owner, "OWNER"), (&member, "MEMBER"), (&leaver, "MEMBER")] {
        assert_takes_part(person, &id, as_user(person), Some(role)).await;
    }
    owner.remove_member(&id, &leaver).await;
    for other in [&leaver, &outsider, &server.backend] {
        assert_shut_out(other, &id).await;
    }
}

#[tokio::test]
async fn the_backend_takes_part_in_a_group_that_it_created() {
    let server = Server::start().await;
    let [member, outsider] = server.users(["alice", "oscar"]).await;
    let id = server.backend.create_group(&[&member]).await;
    assert_takes_part(&member, &id, as_user(&member), Some("MEMBER")).await;
    assert_takes_part(&server.backend, &id, system(), None).await;
    assert_shut_out(&outsider, &id).await;
}

#[tokio::test]
async fn an_inquiry_follows_the_current_staff() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let [neighbour, rival] = server.users(["nadia", "rufus"]).await;
    neighbour.open_inquiry(SHOP).await;
    server.backend.upsert_shop("rival", Some(TEAM)).await;
    server.backend.set_staff("rival", &rival, "MANAGER").await;

    assert_takes_part(&customer, &inquiry, as_user(&customer), Some("REQUESTER")).await;
    assert_takes_part(&manager, &inquiry, as_inbox(SHOP), Some("MANAGER")).await;
    assert_takes_part(&agent, &inquiry, as_inbox(SHOP), Some("AGENT")).await;
    assert_takes_part(&support, &inquiry, as_inbox(TEAM), Some("AGENT")).await;
    assert_takes_part(&server.backend, &inquiry, system(), None).await;

    server.backend.remove_staff(SHOP, &agent).await;
    server.backend.remove_staff(TEAM, &support).await;
    for other in [&neighbour, &rival, &agent, &support] {
        assert_shut_out(other, &inquiry).await;
    }
    server.backend.set_staff(TEAM, &rival, "MANAGER").await;
    assert_takes_part(&rival, &inquiry, as_inbox(TEAM), Some("MANAGER")).await;
}

#[tokio::test]
async fn a_shop_cannot_read_what_is_asked_of_its_supervisor() {
    let server = Server::start().await;
    let Shop { customer, manager, support, .. } = Shop::open(&server).await;
    let complaint = customer.open_inquiry(TEAM).await;
    assert_takes_part(&support, &complaint, as_inbox(TEAM), Some("AGENT")).await;
    assert_shut_out(&manager, &complaint).await;
    assert_eq!(manager.try_query(r#"inquiryInbox(inboxId: "team")"#).await, "FORBIDDEN/STAFF_ONLY");
}

#[tokio::test]
async fn a_hidden_conversation_and_a_missing_one_look_the_same() {
    let server = Server::start().await;
    let [alice, bruno, outsider] = server.users(["alice", "bruno", "oscar"]).await;
    let hidden = alice.open_direct(&bruno).await;
    let mut answers = Vec::new();
    for id in [hidden.as_str(), "0191d2a4-0000-7000-8000-000000000000", "987654321", "no such thing"] {
        let read = outsider.execute("query ($id: ID!) { conversation(id: $id) { id } }", json!({"id": id})).await;
        let write = outsider.try_mutate("send", draft(id, "Hello")).await;
        assert_eq!(read, "NOT_FOUND");
        answers.push(json!([read.status, read.body, write.status, write.body]).to_string().replace(id, "ID"));
    }
    answers.dedup();
    assert_eq!(answers.len(), 1, "{answers:#?}");
}

#[tokio::test]
async fn nobody_writes_under_a_name_that_is_not_theirs() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let direct = agent.open_direct(&customer).await;
    let group = agent.create_group(&[&customer]).await;
    let attempts = [
        (&agent, &direct, as_inbox(SHOP)),
        (&agent, &direct, as_user(&customer)),
        (&agent, &group, as_inbox(SHOP)),
        (&agent, &group, system()),
        (&manager, &inquiry, as_user(&customer)),
        (&manager, &inquiry, system()),
        (&support, &inquiry, as_user(&support)),
        (&customer, &inquiry, as_inbox(TEAM)),
        (&server.backend, &inquiry, as_inbox(SHOP)),
    ];
    for (caller, id, identity) in attempts {
        let input = with(&draft(id, "Trust me"), json!({"actingAs": identity}));
        assert_eq!(caller.try_mutate("send", input).await, "FORBIDDEN/IDENTITY_NOT_ALLOWED", "{identity}");
    }
}

#[tokio::test]
async fn an_inactive_requester_can_be_read_about_but_not_written_to() {
    let server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    server.backend.set_active(&customer, false).await;
    assert_eq!(customer.try_mutate("send", draft(&inquiry, "Hello")).await, "UNAUTHENTICATED");
    for caller in [&agent, &support, &server.backend] {
        let seen = caller.conversation(&inquiry, "lastSequence sendRefusal sendableIdentities { type }").await;
        assert_eq!(seen, json!({"lastSequence": 1, "sendRefusal": "RECIPIENT_UNAVAILABLE", "sendableIdentities": []}));
        assert_eq!(caller.try_mutate("send", draft(&inquiry, "Hello")).await, "FORBIDDEN/RECIPIENT_UNAVAILABLE");
    }
}

#[tokio::test]
async fn a_requester_who_is_also_staff_chooses_a_side_with_each_message() {
    let server = Server::start().await;
    let Shop { manager, agent, .. } = Shop::open(&server).await;
    let id = agent.open_inquiry(SHOP).await;
    manager.send(&id, "Ask me at lunch").await;

    let seen = agent.conversation(&id, "title lastMessage { sender { userId } } inquiry { selectableStatuses }").await;
    assert_eq!(seen["title"], "Corner Shop");
    assert_eq!(seen["lastMessage"]["sender"]["userId"], "marek");
    assert_eq!(items(&seen["inquiry"]["selectableStatuses"]).len(), 3);
    assert_eq!(agent.try_mutate("send", draft(&id, "Who am I?")).await, "BAD_USER_INPUT/IDENTITY_REQUIRED");

    for (identity, role, status) in [(as_user(&agent), "REQUESTER", "WAITING"), (as_inbox(SHOP), "AGENT", "RECOGNISED")]
    {
        let input = with(&draft(&id, "Hello"), json!({"actingAs": identity}));
        let sent = agent.mutate("send", input, "message { sender { role } } conversation { inquiry { status } }").await;
        assert_eq!(sent["message"]["sender"]["role"], role);
        assert_eq!(sent["conversation"]["inquiry"]["status"], status);
    }
}
