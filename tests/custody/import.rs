//! What an import makes of a sound file, beside what the server holds already.

use super::erasure::erase;
use crate::support::*;

async fn only_conversation(user: &Client) -> String {
    let ids = user.ids("conversations").await;
    assert_eq!(items(&ids).len(), 1);
    text(&ids[0])
}

fn ticket(fields: Value) -> Value {
    with(
        &json!({"type": "conversation", "ref": "ticket", "kind": "INQUIRY", "inboxId": SHOP, "requesterId": "bob"}),
        fields,
    )
}

#[tokio::test]
async fn running_it_again_brings_back_nothing_that_was_undone() {
    let server = Server::start().await;
    let rest = [
        json!({"type": "inbox", "id": SHOP, "kind": "SHOP", "name": "Old", "members": [{"userId": "alice", "role": "AGENT"}]}),
        json!({"type": "block", "userId": "alice", "blockedId": "dora"}),
        json!({"type": "conversation", "ref": "club", "kind": "GROUP", "title": "Club", "memberIds": ["dora"], "ownerIds": ["alice"]}),
        with(&said("dm", ago(9), "alice", "Regret"), json!({"files": [{"path": "a.txt"}]})),
        with(&said("dm", ago(8), "alice", "Liked"), json!({"reactions": [{"emoji": "👍", "userId": "bob"}]})),
        json!({"type": "read", "conversation": "dm", "userId": "bob"}),
        ticket(json!({"status": "WAITING"})),
        said("ticket", ago(7), "bob", "Help"),
        json!({"type": "note", "conversation": "ticket", "ref": "Help", "createdAt": ago(6), "body": "Rude note"}),
    ];
    let folder = folder_of(&[direct(), people(&["dora"]), rest.into()].concat());
    std::fs::write(folder.path().join("a.txt"), "Words").unwrap();
    let first = "3 users, 1 inboxes, 3 conversations, 3 messages, 1 notes, 1 files, 1 read positions, 1 blocks";
    assert_eq!(server.sandbox.import_from(&folder).await, first);

    let ([alice, bob, dora], backend) = (server.users(["alice", "bob", "dora"]).await, &server.backend);
    let (dm, inquiry) = (alice.open_direct(&bob).await, text(&backend.ids("findConversations").await[0]));
    let messages = alice.history(&dm, "id").await;
    alice.delete(&messages[0]).await;
    bob.react(&messages[1], "👍").await;
    assert_eq!(bob.history(&dm, "reactions { emoji }").await[1]["reactions"], json!([]));
    bob.mark_read(&dm, 2).await;
    alice.set_blocked(&dora, false).await;
    alice.remove_member(&only_conversation(&dora).await, &dora).await;
    backend.perform("deleteNote", json!({"entryId": backend.log(&inquiry, "id").await[0]["id"]})).await;
    backend.set_status(&inquiry, "SOLVED").await;
    backend.remove_staff(SHOP, &alice).await;
    eventually("the sweep", async || (server.sandbox.stored_files().await == 0).then_some(())).await;

    let before = server.sandbox.export(&[]).await.1;
    assert_eq!(
        server.sandbox.import_from(&folder).await,
        "0 messages, 1 read lines were for conversations that exist, where positions only move forward, 12 skipped: there already"
    );
    assert_eq!((server.sandbox.export(&[]).await.1, server.sandbox.stored_files().await), (before, 0));
}

#[tokio::test]
async fn what_exists_keeps_its_own_and_what_is_too_old_takes_no_sequence() {
    let mut server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    alice.send(&id, "Live").await;
    server.sandbox.set("DENGON_RETENTION", "30d");
    let lines = [
        said("dm", ago(31 * DAY), "bob", "Expired"),
        said("dm", ago(DAY), "bob", "Late"),
        said("dm", now() + 9, "bob", "Next"),
    ];
    let summary = server.sandbox.import(&[direct(), lines.into()].concat()).await;
    assert_eq!(
        summary,
        "1 messages, 3 skipped: there already, 1 skipped: past retention, 1 skipped: older than the last message in their conversation"
    );
    assert_eq!(
        alice.history(&id, "sequence body actingAs { name }").await[1],
        json!({"sequence": 2, "body": "Next", "actingAs": {"name": "Bob"}})
    );
}

#[tokio::test]
async fn a_later_file_may_name_what_an_earlier_one_brought_but_not_reuse_its_ref() {
    let server = Server::start().await;
    let twin = json!({"type": "conversation", "ref": "twin", "kind": "DIRECT", "memberIds": ["bob", "alice"]});
    let unread = json!({"type": "read", "conversation": "dm", "userId": "bob"});
    let gone = with(&said("dm", 30, "alice", "Gone"), json!({"deletedAt": 31}));
    let lines = vec![
        twin,
        unread,
        gone,
        said("dm", 20, "alice", "Second"),
        with(&said("twin", 10, "alice", "First"), json!({"replyTo": "nothing"})),
    ];
    server.sandbox.import(&[direct(), lines].concat()).await;
    let reply = with(&said("dm", 40, "alice", "Reply"), json!({"replyTo": "Second"}));
    server
        .sandbox
        .import(&[reply, json!({"type": "read", "conversation": "twin", "userId": "bob", "upTo": "First"})])
        .await;

    let bob = server.user("bob").await;
    let id = only_conversation(&bob).await;
    let history = bob.history(&id, "id body replyTo { messageId quote { excerpt } }").await;
    assert_eq!(pluck(&history, "body"), json!(["First", "Second", "", "Reply"]));
    assert_eq!(history[0]["replyTo"], json!({"messageId": "nothing", "quote": null}));
    assert_eq!(history[3]["replyTo"], json!({"messageId": history[1]["id"], "quote": {"excerpt": "Second"}}));
    assert_eq!(
        bob.conversation(&id, "lastReadSequence unreadCount").await,
        json!({"lastReadSequence": 1, "unreadCount": 2})
    );

    let other = json!({"type": "conversation", "ref": "dm", "kind": "DIRECT", "memberIds": ["alice", "dora"]});
    let faults = server
        .sandbox
        .faults_in(&folder_of(&[people(&["dora"]), vec![other, said("dm", 50, "dora", "Secret")]].concat()))
        .await;
    assert!(faults[0].starts_with("line 2: ") && faults[0].contains("imported as another conversation"), "{faults:?}");
}

#[tokio::test]
async fn a_requester_learns_no_name_of_staff_whatever_the_file_leaves_out() {
    let server = Server::start().await;
    let Shop { agent, support, .. } = Shop::open(&server).await;
    let by_staff = json!({"sentAs": {"name": "Former Clerk"}, "reactions": [{"emoji": "👍", "userId": "akira"}], "mentions": [{"userId": "marek"}]});
    let lines = [
        ticket(json!({"status": "recognised", "assigneeId": "sonja"})),
        said("ticket", ago(99), "bob", "Help"),
        with(&said("ticket", ago(9), "former", "Here"), by_staff),
        ticket(json!({"ref": "other", "assigneeId": "former"})),
    ];
    let summary = server.sandbox.import(&[people(&["bob", "former"]), lines.into()].concat()).await;
    assert!(summary.contains("1 of the inquiries are unassigned"), "{summary}");
    let bob = server.user("bob").await;
    let id = only_conversation(&bob).await;
    let selection = "actingAs { subjectId name } sender { userId } mentions { name } reactions { reactors { name } }";
    let expected = json!({"actingAs": {"subjectId": SHOP, "name": "Corner Shop"}, "sender": null, "mentions": [], "reactions": [{"reactors": [{"name": "Corner Shop"}]}]});
    assert_eq!(bob.history(&id, selection).await[1], expected);
    assert_eq!(
        agent.history(&id, "sender { userId role }").await[1]["sender"],
        json!({"userId": "former", "role": "AGENT"})
    );
    assert_eq!(support.ids(r#"inquiryInbox(inboxId: "team")"#).await, json!([id]));
}

#[tokio::test]
async fn an_erasure_reaches_what_is_imported_before_it_and_after_it() {
    let server = Server::start().await;
    let dora = server.user("dora").await;
    let by_dora = |at: u64| {
        let own = with(
            &said("club", at, "dora", &format!("Private {at}")),
            json!({"sentAs": {"name": "Private"}, "files": [{"path": "a.txt"}]}),
        );
        let about = json!({"replyTo": format!("Private {at}"), "reactions": [{"emoji": "👍", "userId": "dora"}], "mentions": [{"userId": "dora", "name": "Private"}]});
        let club = json!({"type": "conversation", "ref": "club", "kind": "GROUP", "title": "Club", "memberIds": [], "ownerIds": ["bob"]});
        let folder = folder_of(
            &[people(&["bob"]), vec![club, own, with(&said("club", at, "bob", &format!("Answer {at}")), about)]]
                .concat(),
        );
        std::fs::write(folder.path().join("a.txt"), "Words").unwrap();
        folder
    };
    server.sandbox.import_from(&by_dora(1)).await;
    assert_eq!((dora.ids("conversations").await, server.sandbox.stored_files().await), (json!([]), 1));
    erase(&server, &dora).await;
    assert!(server.sandbox.import_from(&by_dora(2)).await.contains("1 of the messages became tombstones"));

    let bob = server.user("bob").await;
    let history = bob.history(&only_conversation(&bob).await, "body reactions { emoji }").await;
    assert_eq!(
        history,
        Value::from_iter(["", "Answer 1", "", "Answer 2"].map(|body| json!({"body": body, "reactions": []})))
    );
    assert!(!server.sandbox.dump().await.contains("Private") && server.sandbox.stored_files().await == 0);
}

#[tokio::test]
async fn an_imported_photo_is_cleaned_and_its_original_left_alone() {
    let server = Server::start().await;
    let folder = folder_of(
        &[direct(), vec![with(&said("dm", 1, "alice", "Look"), json!({"files": [{"path": "in\\photo.dat"}]}))]]
            .concat(),
    );
    let (plain, text_chunk) = (picture(900, 20, ImageFormat::Png), b"tEXtexif:GPSLatitude\x0035/1 41/1");
    let chunk =
        [&(text_chunk.len() as u32 - 4).to_be_bytes()[..], text_chunk, &crc32fast::hash(text_chunk).to_be_bytes()]
            .concat();
    let (located, path) = ([&plain[..33], &chunk, &plain[33..]].concat(), folder.path().join("in/photo.dat"));
    std::fs::create_dir(folder.path().join("in")).unwrap();
    std::fs::write(&path, &located).unwrap();
    server.sandbox.import_from(&folder).await;

    let bob = server.user("bob").await;
    let file = bob.history(&only_conversation(&bob).await, "attachments { name contentType url thumbnailUrl }").await
        [0]["attachments"][0]
        .take();
    assert_eq!((&file["name"], &file["contentType"]), (&json!("photo.dat"), &json!("image/png")));
    assert!(!String::from_utf8_lossy(&bob.download(&file["url"]).await).contains("35/1"));
    assert!(!bob.download(&file["thumbnailUrl"]).await.is_empty() && std::fs::read(path).unwrap() == located);
}

#[tokio::test]
async fn an_inquiry_waits_from_its_first_open_question_and_a_later_note_finds_its_place() {
    let server = Server::start().await;
    let Shop { agent, .. } = Shop::open(&server).await;
    let talk = [("bob", "Help"), ("akira", "How?"), ("bob", "Like so"), ("bob", "Hello?")];
    let talk =
        Vec::from_iter(talk.iter().zip(1..).map(|((sender, body), minute)| said("ticket", minute * 60, sender, body)));
    server.sandbox.import(&[people(&["bob"]), vec![ticket(json!({"status": "WAITING"}))], talk].concat()).await;
    server
        .sandbox
        .import(&[json!({"type": "note", "conversation": "ticket", "ref": 1, "createdAt": 150, "body": "Asked"})])
        .await;
    let id = only_conversation(&server.user("bob").await).await;
    assert_eq!(
        agent.conversation(&id, "inquiry { statusChangedAt }").await["inquiry"]["statusChangedAt"],
        "1970-01-01T00:03:00.000000Z"
    );
    assert_eq!(agent.log(&id, "body afterSequence").await, json!([{"body": "Asked", "afterSequence": 2}]));
}

#[tokio::test]
async fn a_reply_in_the_inboxs_name_counts_as_the_first_even_without_its_author() {
    let server = Server::start().await;
    let (Shop { agent, .. }, asked) = (Shop::open(&server).await, ago(DAY));
    let anonymous = with(&said("ticket", asked + 60, "", "Here"), json!({"senderId": null, "inboxId": SHOP}));
    let lines = vec![
        ticket(json!({})),
        said("ticket", asked, "bob", "Help"),
        anonymous,
        said("ticket", asked + 600, "akira", "More"),
    ];
    server.sandbox.import(&[people(&["bob"]), lines].concat()).await;
    let report = agent.query(r#"inboxReport(inboxId: "shop", days: 3)"#, "medianFirstReplySeconds").await;
    assert_eq!(report["medianFirstReplySeconds"], 60.0);
}
