//! What an import says of a faulty file, and the spellings that are no fault.

use crate::support::*;

#[tokio::test]
async fn each_fault_is_named_with_its_line_and_nothing_is_stored() {
    let server = Server::start_with(&[("DENGON_MAX_ATTACHMENT_BYTES", "100")]).await;
    let fine = said("dm", 1_600_000_000, "alice", "Hello");
    let conversation = |fields| with(&json!({"type": "conversation", "ref": uuid::Uuid::new_v4().to_string()}), fields);
    let message = |fields| with(&with(&fine, json!({"ref": uuid::Uuid::new_v4().to_string()})), fields);
    let file = |path: &str| message(json!({"files": [{"path": path}]}));
    let class = conversation(json!({"kind": "GROUP", "managed": true, "key": "k", "title": "T", "memberIds": ["bob"]}));
    let cases = [
        (fine.clone(), "the message on line 5 has it too"),
        (json!({"type": "user", "id": "bob", "name": "Another"}), r#"the `id` "bob" is repeated"#),
        (message(json!({"senderId": "nobody"})), r#"`senderId`: the user "nobody" is unknown"#),
        (message(json!({"conversation": "none"})), r#"the conversation "none" is unknown"#),
        (message(json!({"inboxId": "shop"})), "must be of the kind INQUIRY"),
        (message(json!({"body": "x".repeat(10_001)})), "`body` must be at most 10000"),
        (message(json!({"body": " "})), "`body` must not be empty"),
        (message(json!({"body": "a\0b"})), "NUL"),
        (message(json!({"createdAt": "2021-03-01 09:00:00"})), "has no offset"),
        (message(json!({"createdAt": "2021-03-01"})), "has no offset"),
        (message(json!({"createdAt": 1_600_000_000_000u64})), "past the year 2100"),
        (message(json!({"createdAt": null})), "`createdAt`"),
        (message(json!({"deletedAt": 0})), "`deletedAt` must be null"),
        (message(json!({"deletedAt": "0001-01-01T00:00:00Z"})), "before 1970"),
        (message(json!({"ref": 1e20})), "put it in quotes"),
        (message(json!({"metadata": [1]})), "`metadata` must be a JSON object"),
        (message(json!({"reactions": [{"emoji": ":+1:", "userId": "bob"}]})), "one emoji"),
        (message(json!({"reactions": [{"emoji": "👍"}]})), "`userId`"),
        (file("missing.txt"), "is missing"),
        (file("link.txt"), "stay inside"),
        (file("inner/../link.txt"), "stay inside"),
        (file("inner"), "plain file"),
        (file("large.txt"), "at most 100 bytes"),
        (file("empty.txt"), "not be empty"),
        (conversation(json!({"kind": "CHANNEL"})), "none of DIRECT, GROUP, INQUIRY, ARRANGED"),
        (conversation(json!({"kind": "DIRECT", "memberIds": ["bob", "bob"]})), "two different users"),
        (conversation(json!({"kind": "DIRECT", "memberIds": ["alice", "bob"], "key": "k"})), "`key` must be absent"),
        (conversation(json!({"kind": "ARRANGED", "memberIds": ["alice", "bob"]})), "`key` must be given"),
        (conversation(json!({"kind": "GROUP", "title": "T", "memberIds": ["bob"]})), "`ownerIds`"),
        (
            conversation(json!({"kind": "INQUIRY", "inboxId": "none", "requesterId": "bob"})),
            r#"the inbox "none" is unknown"#,
        ),
        (
            json!({"type": "inbox", "id": "stall", "kind": "SHOP", "name": "S", "supervisorId": "shop"}),
            "of the kind TEAM",
        ),
        (json!({"type": "note", "conversation": "dm", "ref": 1, "createdAt": 1, "body": "Hi"}), "of the kind INQUIRY"),
        (
            json!({"type": "read", "conversation": "dm", "userId": "bob", "upTo": "none"}),
            r#"the message "none" is unknown"#,
        ),
        (json!({"type": "block", "userId": "bob", "blockedId": "bob"}), "someone other"),
        (json!({"type": "channel"}), r#""channel" is unknown"#),
        (json!([1]), "an array"),
        (json!(1), "one JSON object"),
        (with(&class, json!({"ref": "twin", "memberIds": ["alice"]})), "the group on line 6 has this `key` too"),
    ];
    let outside = tempfile::NamedTempFile::new().unwrap();
    for some in cases.chunks(19) {
        let sound = [
            direct(),
            vec![json!({"type": "inbox", "id": "shop", "kind": "SHOP", "name": "S"}), fine.clone(), class.clone()],
        ]
        .concat();
        let folder = folder_of(&[sound, some.iter().map(|(line, _)| line.clone()).collect()].concat());
        std::os::unix::fs::symlink(outside.path(), folder.path().join("link.txt")).unwrap();
        std::fs::create_dir(folder.path().join("inner")).unwrap();
        std::fs::write(folder.path().join("large.txt"), [b'x'; 101]).unwrap();
        std::fs::write(folder.path().join("empty.txt"), "").unwrap();
        let faults = server.sandbox.faults_in(&folder).await;
        assert_eq!(faults.len(), some.len() + 1, "{faults:#?}");
        for ((n, (_, cause)), fault) in (7..).zip(some).zip(&faults) {
            assert!(fault.starts_with(&format!("line {n}: ")) && fault.contains(cause), "{fault} lacks {cause}");
        }
    }
    assert_eq!(server.backend.ids("users").await, json!([]));
}

#[tokio::test]
async fn the_first_twenty_faults_are_named_and_a_faulty_line_is_not_blamed_on_others() {
    let sandbox = Sandbox::create().await;
    let folder = folder_of(&[]);
    let mut bytes = b"\n{\"type\": \"conversation\", \"ref\": \"dm\"}\n{\"type\": \n\xff\xfe{\0\n".to_vec();
    for n in 0..30 {
        bytes.extend(format!("{}\n", said("dm", 1, "new\nline", &n.to_string())).bytes());
    }
    std::fs::write(folder.path().join("dengon.jsonl"), bytes).unwrap();
    let faults = sandbox.faults_in(&folder).await;
    assert_eq!(faults.len(), 21, "{faults:#?}");
    for (place, start) in [
        (0, "line 2: missing field `kind`"),
        (1, "line 3: it is not JSON"),
        (2, "line 4: it is not UTF-8"),
        (19, "line 21: `senderId`"),
    ] {
        assert!(faults[place].starts_with(start), "{faults:#?}");
    }
    assert!(faults[20].contains("33 faults") && !sandbox.data_dir().join("dengon.db").exists());
}

#[tokio::test]
async fn a_file_means_the_same_however_a_script_has_written_it() {
    let server = Server::start().await;
    let times = [
        r#""2021-03-01T18:00:00.25+09:00""#,
        r#""2021-03-01 18:00:00.25+09""#,
        r#""2021-03-01 04:00:00.250 -0500""#,
        r#""2021-03-01 09:00:00.25 UTC""#,
        r#""2021-03-01t09:00:00.250000z""#,
        "1614589200.25",
        r#""1614589200.25""#,
    ];
    let mut lines = vec![
        "\u{feff}{\"type\": \"USER\", \"id\": 18446744073709551615, \"name\": null, \"avatarUrl\": \"\", \"colour\": 1}".to_owned(),
        "  ".into(),
        r#"{"type": "User", "id": 9007199254740993, "colour": 2}"#.into(),
        r#"{"type": "User", "id": 9007199254740993, "colour": 2}"#.into(),
        r#"{"type": "conversation", "ref": 7.0, "kind": "direct", "memberIds": ["18446744073709551615", 9007199254740993], "key": null, "title": "T"}"#.into(),
    ];
    for (n, time) in times.iter().enumerate() {
        lines.push(format!(r#"{{"type": "message", "conversation": "7", "ref": {n}, "createdAt": {time}, "replyTo": "", "senderId": 9007199254740993, "body": "{n}\u2028日本"}}"#));
    }
    let folder = folder_of(&[]);
    std::fs::write(folder.path().join("chat.jsonl"), lines.join("\r\n")).unwrap();
    let mut import = server.sandbox.spawn(&["import", folder.path().join("chat.jsonl").to_str().unwrap()]);
    assert!(import.exit().await.success());
    let warnings = import.stderr();
    assert!(
        warnings.lines().count() == 2 && warnings.contains("user.colour") && warnings.contains("conversation.title"),
        "{warnings}"
    );

    let reader = server.user("18446744073709551615").await;
    let history =
        reader.history(&text(&reader.ids("conversations").await[0]), "body createdAt sender { userId }").await;
    let expected = |n| json!({"body": format!("{n}\u{2028}日本"), "createdAt": "2021-03-01T09:00:00.250000Z", "sender": {"userId": "9007199254740993"}});
    assert_eq!(history, Value::from_iter((0..times.len()).map(expected)));
    assert_eq!(
        eventually("all of one instant to be found", async || Some(reader.search("日本", "").await)
            .filter(|found| found.len() == times.len()))
        .await[0],
        "6\u{2028}日本"
    );
}
