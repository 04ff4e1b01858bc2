//! Attachments, in a folder or, when `DENGON_TEST_S3` names a bucket, in S3.

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::*;

async fn direct(server: &Server) -> (Client, Client, String) {
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    (alice, bob, id)
}

#[tokio::test]
async fn a_large_file_comes_back_whole_and_in_ranges() {
    let server = Server::start().await;
    let (alice, bob, id) = direct(&server).await;
    // Three parts of a multipart upload.
    let bytes: Vec<u8> = (0..2_800_000u32).flat_map(u32::to_be_bytes).collect();
    let (url, size) = (alice.attach(&id, "dump.bin", &bytes).await["url"].take(), bytes.len());
    assert!(bob.download(&url).await == bytes);
    for (range, part) in [
        ("0-1", 0..2),
        ("5242870-5242889", 5_242_870..5_242_890),
        ("-9", size - 9..size),
        ("11199990-99999999", size - 10..size),
    ] {
        let response = bob.file(&url).header("range", format!("bytes={range}")).send().await.unwrap();
        assert_eq!(response.status(), 206);
        assert_eq!(response.headers()["content-range"], format!("bytes {}-{}/{size}", part.start, part.end - 1));
        assert_eq!(response.bytes().await.unwrap(), bytes[part]);
    }
    let head = bob.http(Method::HEAD, &text(&url)).send().await.unwrap();
    assert_eq!(head.headers()["content-length"], size.to_string());
    let etag = head.headers()["etag"].to_str().unwrap();
    for (name, value, status) in [("if-none-match", etag, 304), ("if-range", etag, 416), ("if-range", "\"other\"", 200)]
    {
        let request = bob.file(&url).header("range", format!("bytes={size}-")).header(name, value);
        assert_eq!(request.send().await.unwrap().status(), status, "{name}: {value}");
    }
}

#[tokio::test]
async fn text_is_text_however_it_starts_and_is_never_shown_in_place() {
    let server = Server::start().await;
    let (alice, bob, id) = direct(&server).await;
    let texts: [&[u8]; 8] = [
        b"MZ-80,computer\r\n",
        b"BMW;3\n",
        b"ID3,name\n",
        b"\xef\xbb\xbfa,b\n",
        b"\xff\xfea\0,\0b\0",
        b"\x93\x58\x95\xdc,1\r\n",
        b"<svg xmlns='http://www.w3.org/2000/svg'/>",
        b"<!doctype html><script></script>",
    ];
    for bytes in texts {
        let file = alice.attach(&id, "C:\\Users\\me\\請求 %22a%22.png", bytes).await;
        assert_eq!((&file["name"], &file["contentType"]), (&json!("請求 \"a\".png"), &json!("text/plain")));
        let response = bob.file(&file["url"]).send().await.unwrap();
        let disposition = "attachment; filename=\"__ _a_.png\"; filename*=UTF-8''%E8%AB%8B%E6%B1%82%20%22a%22.png";
        assert_eq!(response.headers()["content-disposition"], disposition);
        assert_eq!(response.bytes().await.unwrap(), bytes);
    }
}

#[tokio::test]
async fn images_get_a_size_and_a_thumbnail_unless_they_are_damaged_or_vast() {
    let server = Server::start().await;
    let (alice, bob, id) = direct(&server).await;
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::WebP, ImageFormat::Gif] {
        let bytes = picture(1280, 10, format);
        let file = alice.attach(&id, "blob", &bytes).await;
        assert_eq!(
            json!([file["contentType"], file["width"], file["height"]]),
            json!([format.to_mime_type(), 1280, 10])
        );
        assert_eq!(bob.download(&file["url"]).await, bytes);
        let thumbnail = image::load_from_memory(&bob.download(&file["thumbnailUrl"]).await).unwrap();
        assert_eq!((thumbnail.width(), thumbnail.height()), (640, 5));
    }
    let (whole, mut vast) = (picture(200, 200, ImageFormat::Png), picture(8, 8, ImageFormat::Gif));
    vast[6..10].fill(0xff);
    for (bytes, width) in [(&whole[..whole.len() / 2], 200), (&vast, 65_535)] {
        let file = alice.attach(&id, "broken", bytes).await;
        assert_eq!((&file["width"], &file["thumbnailUrl"]), (&json!(width), &Value::Null));
        assert_eq!(bob.download(&file["url"]).await, bytes);
    }
}

#[tokio::test]
async fn a_file_is_as_private_as_its_conversation() {
    let server = Server::start().await;
    let Shop { customer, agent, inquiry, .. } = Shop::open(&server).await;
    let file = customer.attach(&inquiry, "photo.png", &picture(9, 9, ImageFormat::Png)).await;
    agent.download(&file["url"]).await;
    server.backend.remove_staff(SHOP, &agent).await;
    let unknown = Reply::to(agent.file(&json!("/attachments/m_1_1-0"))).await;
    for url in [&file["url"], &file["thumbnailUrl"]] {
        server.backend.download(url).await;
        assert_eq!(Reply::to(server.anonymous.file(url)).await, "UNAUTHENTICATED");
        let refused = Reply::to(agent.file(url).header("if-none-match", "*")).await;
        assert_eq!((refused.status, &refused.body), (404, &unknown.body));
    }
}

#[tokio::test]
async fn a_refused_or_broken_off_upload_leaves_nothing() {
    let server = Server::start_with(&[("DENGON_MAX_ATTACHMENT_BYTES", "100000")]).await;
    let alice = server.user("alice").await;
    let whole = form("a.txt", b"hello");
    for (body, status, outcome) in [
        (form("a.txt", b""), 400, "BAD_USER_INPUT/EMPTY_FILE"),
        (form("a.txt", &[b'a'; 100_001]), 413, "BAD_USER_INPUT/FILE_TOO_LARGE"),
        (form("a.txt", &vec![b'a'; 9_000_000]), 413, "BAD_USER_INPUT/FILE_TOO_LARGE"),
        (form("a.txt", b"\x7fELF\x02\x01\x01\0\0\0"), 415, "BAD_USER_INPUT/FILE_TYPE_NOT_ALLOWED"),
        (form(&"n".repeat(256), b"hello"), 400, "BAD_USER_INPUT/TOO_LONG"),
        (whole[..whole.len() - 8].to_vec(), 400, "BAD_USER_INPUT"),
        ([&whole[..whole.len() - 10], &whole].concat(), 400, "BAD_USER_INPUT"),
    ] {
        let reply = alice.post_form(body).await;
        assert!(reply == outcome && reply.status == status, "{reply:?} is not {outcome}");
    }
    let mut connection = tokio::net::TcpStream::connect(&alice.origin()["http://".len()..]).await.unwrap();
    let head = format!(
        "POST /attachments HTTP/1.1\r\nhost: test\r\nauthorization: Bearer {BACKEND_KEY}\r\ncontent-length: 9000\r\n\
         content-type: multipart/form-data; boundary=edge\r\n\r\n"
    );
    connection.write_all(&[head.as_bytes(), &whole[..whole.len() - 12]].concat()).await.unwrap();
    connection.shutdown().await.unwrap();
    connection.read_to_end(&mut Vec::new()).await.ok();
    assert_eq!(server.sandbox.stored_files().await, 0);
}

#[tokio::test]
async fn the_settings_choose_the_types_and_the_prefix_of_urls() {
    let settings =
        [("DENGON_ATTACHMENT_TYPES", "Image/*, application/pdf"), ("DENGON_PUBLIC_URL", "https://example.com/chat/")];
    let server = Server::start_with(&settings).await;
    let (alice, _, id) = direct(&server).await;
    assert_eq!(alice.post_form(form("a.png", b"hello")).await, "BAD_USER_INPUT/FILE_TYPE_NOT_ALLOWED");
    alice.upload("a", b"%PDF-1.4\n").await;
    let file = alice.attach(&id, "a", &picture(2, 2, ImageFormat::Png)).await;
    assert_eq!(file["url"], format!("https://example.com/chat/attachments/{}", text(&file["id"])));
}

#[tokio::test]
async fn a_retry_compares_contents_and_an_upload_is_its_uploaders() {
    let server = Server::start().await;
    let (alice, bob, id) = direct(&server).await;
    let (first, again, other) =
        (alice.upload("a", b"one").await, alice.upload("b", b"one").await, alice.upload("a", b"two").await);
    let input = carrying(&id, &[&first]);
    alice.perform("send", input.clone()).await;
    let retry = |upload: &str| with(&input, json!({"content": {"uploadIds": [upload]}}));
    assert_eq!(alice.mutate("send", retry(&again), "replayed").await["replayed"], true);
    assert_eq!(alice.try_mutate("send", retry(&other)).await, "CONFLICT/CLIENT_ID_REUSED");
    for caller in [&bob, &server.backend] {
        let group = caller.create_group(&[]).await;
        assert_eq!(caller.try_mutate("send", carrying(&group, &[&first])).await, "NOT_FOUND");
    }
}

#[tokio::test]
async fn unsent_uploads_are_limited_and_swept_after_a_day() {
    let mut server = Server::start().await;
    let (alice, _, id) = direct(&server).await;
    let sent = alice.attach(&id, "kept.txt", b"kept").await;
    let unsent = futures_util::future::join_all((0..100).map(|_| alice.upload("a.txt", b"unsent"))).await;
    assert_eq!(alice.post_form(form("a.txt", b"one more")).await, "BAD_USER_INPUT/TOO_MANY");
    assert_eq!(server.sandbox.stored_files().await, 101);

    server.advance_clock(86_460).await;
    let alice = alice.for_days();
    assert_eq!(alice.try_mutate("send", carrying(&id, &[&unsent[0]])).await, "NOT_FOUND");
    eventually("the sweep", async || (server.sandbox.stored_files().await == 1).then_some(())).await;
    assert_eq!(alice.download(&sent["url"]).await, b"kept");
    alice.upload("a.txt", b"room again").await;
}
