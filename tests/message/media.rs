//! What a file is called, and what it no longer tells.

#[path = "../../src/media/samples.rs"]
mod samples;

use fastrand::Rng;

use self::samples::*;
use crate::support::*;

fn id3(tag_bytes: usize, sound: &[u8]) -> Vec<u8> {
    let size = [21, 14, 7, 0].map(|shift| (tag_bytes >> shift & 0x7f) as u8);
    [b"ID3\x04\0\0", &size[..], &vec![0; tag_bytes], sound].concat()
}

/// With its directory after its pixels, further in than a glance at its start reaches.
fn late_tiff(tags: &[u16]) -> Vec<u8> {
    [b"II*\0", &100_000u32.to_le_bytes()[..], &vec![0; 100_000 - 8], &tiff(tags, &[])[8..]].concat()
}

#[tokio::test]
async fn a_file_has_the_type_that_browsers_know_and_comes_back_unchanged() {
    let server = Server::start().await;
    let id = server.backend.create_group(&[]).await;
    let (sound, film) = (track(b"soun", &[]), [track(b"soun", &[]), track(b"vide", &[])].concat());
    // The 28 tags, and the first of them, by which a glance would call it Nikon's.
    let like_nikon = |last| tiff(&[[254; 27].as_slice(), &[last]].concat(), &[]);
    let wma = hex::decode(["3026b2758e66cf11a6d900aa0062ce6c", "5e00000000000000010000000102", ASF_SOUND].concat());
    let files = [
        ("audio/webm", webm(&[2])),
        ("video/webm", webm(&[2, 1])),
        ("video/webm", webm(&[1, 2])),
        ("audio/ogg", ogg(&[b"OpusHead"])),
        ("audio/ogg", ogg(&[b"fishead\0", b"\x01vorbis"])),
        ("video/ogg", ogg(&[b"\x01vorbis", b"\x80theora"])),
        ("audio/mp4", plain_clip(b"qt  ", &sound)),
        ("audio/mp4", plain_clip(b"3gp4", &sound)),
        ("audio/mp4", plain_clip(b"M4V ", &sound)),
        ("audio/mp4", plain_clip(b"", &sound)),
        ("video/quicktime", plain_clip(b"qt  ", &film)),
        ("video/mp4", plain_clip(b"XAVC", &film)),
        ("audio/mpeg", id3(30, b"\xff\xfb\x90\0")),
        ("audio/flac", id3(100_000, b"fLaC")),
        ("audio/aac", id3(30, b"\xff\xf1\x50\x80")),
        ("audio/wav", b"RIFF\x04\0\0\0WAVE".into()),
        ("audio/wav", b"RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0".into()),
        ("audio/x-caf", b"caff\0\x01\0\0desc".into()),
        ("audio/aiff", b"FORM\0\0\0\x04AIFF".into()),
        ("audio/x-ms-wma", wma.unwrap()),
        ("image/x-adobe-dng", like_nikon(50_706)),
        ("image/x-adobe-dng", late_tiff(&[256, 50_706])),
        ("image/x-nikon-nef", like_nikon(330)),
        ("image/tiff", like_nikon(256)),
        ("image/avif", plain_clip(b"avis", &track(b"pict", &[]))),
        ("image/avif", boxed(b"ftyp", &[b"mif1\0\0\0\0avif"])),
    ];
    let mut types = Vec::new();
    for (expected, bytes) in &files {
        let file = server.backend.attach(&id, "file", bytes).await;
        assert_eq!(&server.backend.download(&file["url"]).await, bytes, "{expected}");
        types.push(text(&file["contentType"]));
    }
    assert_eq!(types, files.map(|(expected, _)| expected));
}

/// A stream's properties: their id, their size, and the id of sound.
const ASF_SOUND: &str = "9107dcb7b7a9cf118ee600c00c2053652800000000000000409e69f84d5bcf11a8fd00805f5c442b";

#[tokio::test]
async fn a_list_of_types_admits_a_file_by_its_type_or_by_the_one_that_it_once_had() {
    let types = "video/webm,audio/opus,audio/flac,image/x-adobe-dng";
    let server = Server::start_with(&[("DENGON_ATTACHMENT_TYPES", types)]).await;
    for bytes in [webm(&[2]), ogg(&[b"OpusHead"]), id3(100_000, b"fLaC"), late_tiff(&[50_706])] {
        server.backend.upload("file", &bytes).await;
    }
    for bytes in [ogg(&[b"\x01vorbis"]), id3(100_000, b"\xff\xfb\x90\0"), late_tiff(&[256])] {
        assert_eq!(server.backend.post_form(form("file", &bytes)).await, "BAD_USER_INPUT/FILE_TYPE_NOT_ALLOWED");
    }
}

#[tokio::test]
async fn no_photo_or_clip_tells_the_recipient_its_place() {
    let server = Server::start().await;
    let [alice, bob] = server.users(["alice", "bob"]).await;
    let id = alice.open_direct(&bob).await;
    let mut telling = Vec::new();
    for choice in 0..KINDS {
        let (content_type, sent) = geotagged(&mut Rng::with_seed(1), choice);
        let file = alice.attach(&id, "file", &sent).await;
        let got = bob.download(&file["url"]).await;
        if tells_secret(&got) {
            telling.push((choice, content_type));
            continue;
        }
        assert!(tells_secret(&sent) && file["contentType"] == content_type && file["size"] == got.len(), "{file}");
        assert!(content_type == "image/png" || got.len() == sent.len(), "{content_type}");
        assert!([CAPTION, FRAMES].iter().all(|kept| holds(&got, kept) == holds(&sent, kept)), "{content_type}");
    }
    assert_eq!(telling, []);
}
