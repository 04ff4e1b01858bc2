//! Who is notified of what, and when a notification counts as read.

use crate::support::*;

/// The unread ones, newest first, as in `MENTION of 2`, where 2 is the message's sequence.
pub async fn unread(user: &Client) -> Vec<String> {
    let page = user.query("notifications(unreadOnly: true)", "nodes { kind message { sequence } }").await;
    let badge = user.viewer("unreadNotificationCount").await;
    assert_eq!(badge["unreadNotificationCount"], items(&page).len(), "the badge must agree with the list");
    items(&page).iter().map(|it| format!("{} of {}", text(&it["kind"]), it["message"]["sequence"])).collect()
}

pub const NOTHING: [&str; 0] = [];

#[tokio::test]
async fn the_level_decides_what_notifies_but_not_what_is_unread() {
    let server = Server::start().await;
    let [sender, all, mentions, none] = server.users(["alice", "bruno", "chloe", "dario"]).await;
    let id = sender.create_group(&[&all, &mentions, &none]).await;
    for (user, level) in [(&mentions, "MENTIONS"), (&none, "NONE")] {
        user.perform("setNotificationLevel", json!({"conversationId": id, "level": level})).await;
    }
    sender.send(&id, "For everyone").await;
    sender.perform("send", mentioning(&id, &[&sender, &all, &mentions, &none].map(as_user))).await;

    assert_eq!(unread(&sender).await, NOTHING);
    assert_eq!(unread(&all).await, ["MENTION of 2", "MESSAGE of 1"]);
    assert_eq!(unread(&mentions).await, ["MENTION of 2"]);
    assert_eq!(unread(&none).await, NOTHING);
    for (user, level) in [(&all, "ALL"), (&mentions, "MENTIONS"), (&none, "NONE")] {
        let seen = user.conversation(&id, "notificationLevel unreadCount").await;
        assert_eq!(seen, json!({"notificationLevel": level, "unreadCount": 2}));
    }
}

#[tokio::test]
async fn staff_can_mute_an_inquiry_without_reading_it() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, inquiry, .. } = Shop::open(&server).await;
    agent.perform("markNotificationsRead", json!({})).await;
    agent.perform("setNotificationLevel", json!({"conversationId": inquiry, "level": "NONE"})).await;
    customer.send(&inquiry, "Hello?").await;
    assert_eq!(unread(&agent).await, NOTHING);
    assert_eq!(unread(&manager).await, ["MESSAGE of 2"]);
    assert_eq!(agent.conversation(&inquiry, "unreadCount").await["unreadCount"], 2);
    assert_eq!(customer.conversation(&inquiry, "readReceipts { readAt }").await["readReceipts"], json!([]));
}

#[tokio::test]
async fn a_blocked_member_of_a_group_notifies_only_the_others() {
    let server = Server::start().await;
    let [alice, bruno, chloe] = server.users(["alice", "bruno", "chloe"]).await;
    let id = alice.create_group(&[&bruno, &chloe]).await;
    bruno.set_blocked(&alice, true).await;
    alice.send(&id, "Hello").await;
    assert_eq!(unread(&bruno).await, NOTHING);
    assert_eq!(unread(&chloe).await, ["MESSAGE of 1"]);
    bruno.send(&id, "Hello").await;
    assert_eq!(unread(&alice).await, ["MESSAGE of 2"]);
}

#[tokio::test]
async fn a_mentioned_inbox_stands_for_its_members() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    server.backend.upsert_shop("rival", None).await;
    manager.mark_read(&inquiry, 1).await;

    let input = mentioning(&inquiry, &[as_inbox(SHOP), as_inbox("rival"), as_user(&agent), json!({"type": "SYSTEM"})]);
    let selection = "message { mentions { type subjectId name } } conversation { inquiry { escalated } }";
    let sent = support.mutate("send", input, selection).await;
    assert_eq!(sent["message"]["mentions"], json!([{"type": "INBOX", "subjectId": SHOP, "name": "Corner Shop"}]));
    assert_eq!(sent["conversation"]["inquiry"]["escalated"], false);
    assert_eq!(unread(&manager).await, ["MENTION of 2"]);
    assert_eq!(unread(&agent).await, ["MENTION of 2", "MESSAGE of 1"]);
    assert_eq!(unread(&customer).await, ["MESSAGE of 2"]);
}

#[tokio::test]
async fn the_team_is_notified_of_its_mentions_only_even_after_escalation() {
    let server = Server::start().await;
    let Shop { customer, agent, support, inquiry, .. } = Shop::open(&server).await;
    agent.perform("send", mentioning(&inquiry, &[as_inbox(TEAM), as_user(&customer)])).await;
    assert_eq!(unread(&customer).await, ["MENTION of 2"]);
    customer.send(&inquiry, "Any news?").await;
    assert_eq!(unread(&support).await, ["MENTION of 2"]);
    assert_eq!(unread(&customer).await, NOTHING, "writing has moved her read position");
}

#[tokio::test]
async fn each_notification_is_read_when_its_own_message_is() {
    let server = Server::start().await;
    let [alice, bruno] = server.users(["alice", "bruno"]).await;
    let id = alice.open_direct(&bruno).await;
    alice.send(&id, "One").await;
    alice.perform("send", mentioning(&id, &[as_user(&bruno)])).await;
    alice.send(&id, "Three").await;
    bruno.mark_read(&id, 1).await;
    assert_eq!(unread(&bruno).await, ["MESSAGE of 3", "MENTION of 2"]);
    bruno.mark_read(&id, 2).await;
    assert_eq!(unread(&bruno).await, ["MESSAGE of 3"]);
    assert_eq!(pluck(&bruno.query("notifications", "nodes { read }").await, "read"), json!([false, true]));
}

#[tokio::test]
async fn marking_touches_only_the_named_notifications_of_the_viewer() {
    let server = Server::start().await;
    let [alice, bruno, chloe] = server.users(["alice", "bruno", "chloe"]).await;
    let (direct, group) = (alice.open_direct(&bruno).await, alice.create_group(&[&bruno, &chloe]).await);
    for id in [&direct, &group, &group] {
        alice.send(id, "Hello").await;
    }
    let ids = bruno.ids("notifications").await;
    // Ignoring somebody else's ids and refusing them are both fine.
    assert_ne!(alice.try_mutate("markNotificationsRead", json!({"ids": ids})).await, "INTERNAL");
    bruno.perform("markNotificationsRead", json!({"ids": []})).await;
    assert_eq!(unread(&bruno).await, ["MESSAGE of 2", "MESSAGE of 1"]);

    bruno.perform("markNotificationsRead", json!({"ids": [ids[0]]})).await;
    assert_eq!(unread(&bruno).await, ["MESSAGE of 1"]);
    let selection = "viewer { unreadNotificationCount unreadMessageCount }";
    let cleared = bruno.mutate("markNotificationsRead", json!({}), selection).await;
    assert_eq!(cleared["viewer"], json!({"unreadNotificationCount": 0, "unreadMessageCount": 3}));
    assert_eq!(unread(&chloe).await, ["MESSAGE of 2"]);
}

#[tokio::test]
async fn notifications_go_with_the_right_to_read() {
    let server = Server::start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let group = manager.create_group(&[&customer]).await;
    manager.send(&group, "Hello").await;
    customer.perform("send", mentioning(&inquiry, &[as_inbox(TEAM)])).await;
    for user in [&customer, &agent, &support] {
        assert_eq!(unread(user).await.len(), 1, "{}", user.id);
    }

    manager.remove_member(&group, &customer).await;
    let members = json!([{"userId": manager.id, "role": "MANAGER"}]);
    let shop = json!({"id": SHOP, "kind": "SHOP", "name": "Corner Shop", "supervisorId": null, "members": members});
    server.backend.perform("upsertInbox", shop).await;
    for user in [&customer, &agent, &support] {
        assert_eq!(unread(user).await, NOTHING, "{}", user.id);
        assert_eq!(user.ids("notifications").await, json!([]), "{}", user.id);
    }
    assert_eq!(unread(&manager).await, ["MESSAGE of 2"]);
}
