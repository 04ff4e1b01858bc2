//! How many SQL statements each call takes, and that a longer page takes no more than a short one.

use crate::support::*;

const ROUNDS: usize = 10;
const INBOX: &str = "id name metadata viewerRole supervisor { id name } members { role assignable away user { id name } }
    counts { waiting recognised solved unread } shops(first: 2) { nodes { id } } blockedUsers(first: 2) { nodes { id } }";
const DAY: &str = "labels savedReplies { title } settings { autoAssign } hours { timeZone } counts { snoozed }";
const MESSAGE: &str = "id body viewerIsSender clientMessageId actingAs { name } sender { name role } mentions { name }
    attachments { url thumbnailUrl } replyTo { messageId quote { excerpt actingAs { name } } } sticker { id } metadata
    reactions { emoji count viewerHasReacted reactors { name } } editedAt deletedAt viewerCanEdit viewerCanDelete
    card { title } removedByModerator";

fn conversation_fields() -> String {
    format!(
        "id title avatarUrl lastReadSequence unreadCount notificationLevel sendRefusal sendableIdentities {{ name }}
        lastMessage {{ {MESSAGE} }} readReceipts {{ reader {{ name }} }} members(first: 5) {{ nodes {{ user {{ name }} }} }}
        inquiry {{ lastPersonalMessage {{ id }} selectableStatuses requester {{ name }} requesterReceipt {{ readAt }} inbox {{ {INBOX} }}
            labels {{ name }} rating {{ score }} viewerCanRate requesterBlocked abuseReport {{ reporterCount user {{ suspension {{ actor {{ name }} }} }} evidence {{ body }} }} }}"
    )
}

async fn start() -> Server {
    let server = Server::start_with(&[("RUST_LOG", "dengon::sql=debug")]).await;
    server.backend.perform("upsertInbox", json!({"id": TEAM, "kind": "TEAM", "name": "Help Desk"})).await;
    server
}

/// The reply to a request, and the statements that it took, less its `BEGIN` and `COMMIT`.
async fn traced(server: &Server, request: impl Future<Output = Reply>) -> (Reply, Vec<String>) {
    let logged_before = server.process.stderr().len();
    let reply = request.await;
    assert_eq!(reply, "OK");
    let log = server.process.stderr().split_off(logged_before);
    let own = log.lines().filter(|line| line.contains("dengon::sql") && !line.contains("background"));
    (reply, own.map(str::to_owned).collect())
}

/// `list` is the path to a connection. A page of three must cost as much as one of `long` items.
async fn assert_flat(server: &Server, caller: &Client, list: &str, arguments: &str, selection: &str, long: usize) {
    let count = async |size: usize| {
        let mut field = format!("({arguments} first: {size}) {{ nodes {{ {selection} }} }}");
        for name in list.rsplit('/') {
            field = format!("{{ {name} {field} }}");
        }
        let (reply, statements) = traced(server, caller.execute(&field, json!({}))).await;
        assert_eq!(items(reply.body["data"].pointer(&format!("/{list}")).unwrap()).len(), size);
        assert!(!statements.is_empty(), "no statements were logged");
        statements.len()
    };
    // The first run may fill caches.
    count(3).await;
    // Whether two loads share a batch depends on timing, while a statement per item shows in every run.
    let mut attempts = Vec::new();
    for _ in 0..3 {
        let (mut short, mut longer) = (Vec::new(), Vec::new());
        for _ in 0..4 {
            short.push(count(3).await);
            longer.push(count(long).await);
        }
        if longer.iter().min() <= short.iter().max() {
            return;
        }
        attempts.push((short, longer));
    }
    panic!("{list}, for 3 and for {long} items: {attempts:?}");
}

#[tokio::test]
async fn a_users_conversations_and_notifications() {
    let server = start().await;
    let alice = server.user("alice").await;
    // Any three in a row hold one of each kind, so the short page needs every loader too.
    for round in 0..ROUNDS {
        let peer = server.user(&format!("peer-{round}")).await;
        let shop = format!("shop-{round}");
        server.backend.upsert_shop(&shop, Some(TEAM)).await;
        server.backend.set_staff(&shop, &peer, "AGENT").await;
        for id in [peer.open_direct(&alice).await, peer.create_group(&[&alice]).await, alice.open_inquiry(&shop).await]
        {
            peer.perform("send", mentioning(&id, &[as_user(&alice)])).await;
        }
    }
    let conversation = conversation_fields();
    assert_flat(&server, &alice, "conversations", "", &conversation, 3 * ROUNDS).await;
    let notification = format!("kind read message {{ {MESSAGE} }} conversation {{ {conversation} }}");
    assert_flat(&server, &alice, "notifications", "", &notification, 3 * ROUNDS).await;
}

#[tokio::test]
async fn staff_inquiries_and_inboxes() {
    let server = start().await;
    let agent = server.user("akira").await;
    for round in 0..ROUNDS {
        let customer = server.user(&format!("customer-{round}")).await;
        let shop = format!("shop-{round}");
        server.backend.upsert_shop(&shop, Some(TEAM)).await;
        server.backend.set_staff(&shop, &agent, "AGENT").await;
        customer.open_inquiry("shop-0").await;
        customer.open_inquiry(&shop).await;
    }
    let conversation = conversation_fields();
    assert_flat(&server, &agent, "inquiryInbox", "", &conversation, 2 * ROUNDS).await;
    for caller in [&agent, &server.backend] {
        assert_flat(&server, caller, "inquiryInbox", r#"inboxId: "shop-0","#, &conversation, ROUNDS).await;
    }
    assert_flat(&server, &agent, "viewer/inboxes", "", INBOX, ROUNDS).await;
    assert_flat(&server, &agent, "viewer/inboxes", "", DAY, ROUNDS).await;
}

#[tokio::test]
async fn reports_of_suspended_people() {
    let server = start().await;
    let (moderator, reporter) = (server.user("mai").await, server.user("alice").await);
    server.backend.set_staff(TEAM, &moderator, "AGENT").await;
    server.backend.perform("setModerationInbox", json!({"inboxId": TEAM})).await;
    for round in 0..ROUNDS {
        let peer = server.user(&format!("peer-{round}")).await;
        let message = peer.send(&peer.open_direct(&reporter).await, "Buy now").await["id"].take();
        let report = json!({"clientReportId": peer.id, "messageId": message, "category": "SPAM", "comment": "Spam"});
        reporter.perform("reportAbuse", report).await;
        moderator.perform("setSuspension", json!({"userId": peer.id, "suspended": true})).await;
    }
    assert_flat(&server, &moderator, "inquiryInbox", "", &conversation_fields(), ROUNDS).await;
}

#[tokio::test]
async fn messages_from_many_senders() {
    let server = start().await;
    let alice = server.user("alice").await;
    let id = server.backend.create_group(&[&alice]).await;
    for round in 0..25 {
        let peer = server.user(&format!("peer-{round}")).await;
        server.backend.set_member(&id, &peer, "MEMBER").await;
        let first = peer.mutate("send", mentioning(&id, &[as_user(&alice)]), "message { id }").await["message"].take();
        peer.react(&first, "🎉").await;
        alice
            .perform(
                "send",
                saying(&id, json!({"replyToId": first["id"], "uploadIds": [alice.upload("a", b"a").await]})),
            )
            .await;
    }
    assert_flat(&server, &alice, "messages", &format!("conversationId: {id:?},"), MESSAGE, 50).await;
}

/// On SQLite and on PostgreSQL, where each is a round trip. A user's counts include the look-up that signs them in,
/// which a send does without.
#[tokio::test]
async fn each_write_takes_exactly_so_many() {
    let server = start().await;
    let Shop { customer, manager, agent, support, inquiry } = Shop::open(&server).await;
    let (direct, group) = (customer.open_direct(&agent).await, customer.create_group(&[&agent]).await);
    let (message, again) = (customer.send(&group, "Hello").await["id"].take(), draft(&direct, "Hello"));
    let (in_inquiry, backend) = (json!({"conversationId": inquiry}), &server.backend);
    backend.perform("setModerationInbox", json!({"inboxId": TEAM})).await;
    let reported = agent.send(&group, "Buy now").await["id"].take();
    let complaint = |id| json!({"clientReportId": id, "messageId": reported, "category": "SPAM", "comment": "Spam"});
    let report =
        customer.mutate("reportAbuse", complaint("1"), "conversation { id }").await["conversation"]["id"].take();
    let arrangement = |key| json!({"userIds": [customer.id, agent.id], "key": key});
    let arranged =
        backend.mutate("arrangeChat", arrangement("1"), "conversation { id }").await["conversation"]["id"].take();
    let note = json!({"conversationId": inquiry, "clientNoteId": "1", "body": "Watch", "teamOnly": true});
    let note = support.mutate("addNote", note, "entry { id }").await["entry"]["id"].take();
    let writes = [
        (&customer, "send", again.clone(), [9, 4]),
        (&customer, "send", again, [2, 3]),
        (&customer, "send", draft(&group, "Hello"), [9, 4]),
        (&customer, "send", draft(&inquiry, "Well?"), [10, 4]),
        (&agent, "send", draft(&inquiry, "Yes"), [12, 4]),
        (&agent, "markRead", json!({"conversationId": direct, "sequence": 1}), [7, 5]),
        (&agent, "react", json!({"messageId": message, "emoji": "👍"}), [7, 5]),
        (&customer, "editMessage", json!({"messageId": message, "body": "Hullo"}), [7, 5]),
        (&customer, "pinMessage", json!({"conversationId": group, "messageId": message}), [6, 5]),
        (&customer, "deleteMessage", json!({"messageId": message}), [9, 8]),
        (&customer, "openInquiry", question(SHOP, "And by air?"), [15, 7]),
        (&agent, "setStatus", with(&in_inquiry, json!({"status": "SOLVED"})), [8, 5]),
        (&agent, "assign", with(&in_inquiry, json!({"assigneeId": manager.id})), [8, 5]),
        (&agent, "setEscalated", with(&in_inquiry, json!({"escalated": true})), [9, 5]),
        (&agent, "addNote", with(&in_inquiry, json!({"clientNoteId": "1", "body": "Rang"})), [8, 6]),
        (&agent, "setLabel", with(&in_inquiry, json!({"name": "Refund", "applied": true})), [10, 6]),
        (&manager, "configureInbox", json!({"inboxId": SHOP, "asksForRating": true}), [6, 5]),
        (&customer, "rateInquiry", with(&in_inquiry, json!({"score": 5})), [8, 6]),
        (&agent, "upsertSavedReply", json!({"inboxId": SHOP, "title": "Hi", "body": "Hi"}), [7, 6]),
        (&agent, "setPreferences", json!({"away": true}), [6, 5]),
        (&customer, "openDirect", json!({"userId": support.id}), [9, 7]),
        (&customer, "setGroupMember", json!({"conversationId": group, "userId": support.id, "role": "MEMBER"}), [8, 7]),
        (backend, "arrangeChat", arrangement("2"), [8, 6]),
        (backend, "setFrozen", json!({"conversationId": arranged, "frozen": true}), [5, 4]),
        (&customer, "reportAbuse", complaint("2"), [17, 11]),
        (&support, "removeReportedMessage", json!({"conversationId": report, "messageId": reported}), [15, 10]),
        (&support, "deleteNote", json!({"entryId": note}), [7, 6]),
        (&support, "snooze", json!({"conversationId": report, "until": in_hours(1)}), [11, 5]),
        (&support, "setSuspension", json!({"userId": agent.id, "suspended": true}), [7, 6]),
        (&manager, "setInboxBlock", json!({"inboxId": SHOP, "userId": customer.id, "blocked": true}), [7, 6]),
        (backend, "setContentRules", json!({"rules": []}), [4, 3]),
        (backend, "setModerationInbox", json!({"inboxId": null}), [6, 5]),
        (backend, "upsertUsers", json!({"users": [{"id": "newcomer"}]}), [5, 4]),
        (backend, "removeInboxMember", json!({"inboxId": SHOP, "userId": agent.id}), [7, 7]),
    ];
    let mut wrong = Vec::new();
    for (caller, name, input, expected) in writes {
        let expected = expected[usize::from(server.sandbox.is_postgres())];
        let (_, statements) = traced(&server, caller.try_mutate(name, input)).await;
        if statements.len() != expected {
            wrong.push(format!("{name} took {}, not {expected}:\n{}", statements.len(), statements.join("\n")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[tokio::test]
async fn each_read_takes_exactly_so_many() {
    let server = start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let stranger = server.anonymous.with_token(&token(json!({"sub": "stranger"})));
    let reads = [
        (&stranger, "viewer { id }".into(), if server.sandbox.is_postgres() { 5 } else { 6 }),
        (&stranger, "viewer { id }".into(), 1),
        (&customer, "viewer { unreadMessageCount unreadNotificationCount }".into(), 2),
        (&customer, "conversations { nodes { unreadCount lastMessage { body } } }".into(), 3),
        (&customer, format!("messages(conversationId: {inquiry:?}) {{ nodes {{ body }} }}"), 3),
        (&customer, format!("messageChanges(conversationId: {inquiry:?}, afterRevision: 0) {{ revision }}"), 3),
        (&agent, r#"inquiryInbox(inboxId: "shop") { nodes { unreadCount } }"#.into(), 4),
        (&agent, "notifications { nodes { kind } }".into(), 3),
    ];
    for (caller, field, expected) in reads {
        let (_, statements) = traced(&server, caller.execute(&format!("{{ {field} }}"), json!({}))).await;
        assert_eq!(statements.len(), expected, "{field}: {statements:#?}");
    }
}
