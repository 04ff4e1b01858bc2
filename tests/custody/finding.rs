//! The backend's list of conversations.

use crate::support::*;

#[tokio::test]
async fn it_lists_exactly_what_the_backend_may_open_and_only_current_members_narrow_it() {
    let server = Server::start().await;
    let (Shop { customer, agent, inquiry, .. }, backend) = (Shop::open(&server).await, &server.backend);
    let (managed, arranged) =
        (backend.create_group(&[&customer, &agent]).await, backend.arrange([&customer, &agent], "ad").await);
    let all = [
        arranged.clone(),
        managed.clone(),
        customer.create_group(&[&agent]).await,
        customer.open_direct(&agent).await,
        inquiry.clone(),
    ];
    let mut open = Vec::new();
    for id in &all {
        open.extend((backend.try_query(&format!("conversation(id: {id:?})")).await == "OK").then_some(id));
    }
    assert_eq!((open.len(), backend.ids("findConversations").await), (3, json!(open)));

    agent.send(&inquiry, "Staff are no members").await;
    backend.remove_member(&managed, &agent).await;
    assert_eq!(backend.ids(r#"findConversations(userId: "akira")"#).await, json!([arranged]));
    assert_eq!(backend.ids(r#"findConversations(userId: "nobody")"#).await, json!([]));
    let cursor = &customer.query("conversations", "pageInfo { endCursor }").await["pageInfo"]["endCursor"];
    assert_eq!(backend.try_query(&format!("findConversations(after: {cursor})")).await, "BAD_USER_INPUT");
}
