//! From the bytes of one line to a [`Line`], or to the reason why not.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::format::Line;

/// More than the limits let any line need. An inbox's saved replies can take 8 MB.
pub const LINE_BYTES: usize = 16 << 20;

/// `None` for a blank line.
pub fn json(bytes: &[u8]) -> Result<Option<Value>, String> {
    if bytes.len() > LINE_BYTES {
        return Err(format!("it is over {LINE_BYTES} bytes long; write one JSON object on each line"));
    }
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8; save the file as that")?;
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Ok(None),
        text if text.starts_with('[') => {
            Err("it begins an array; write one JSON object on each line, as `jq -c '.[]'` does".into())
        }
        text => serde_json::from_str(text).map(without_empty_reply).map(Some).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column ", " at column ");
            match cause.contains("surrogate") || cause.contains("hex escape") {
                true => format!("a text in it has half of a character ({cause}), as when it was cut inside an emoji"),
                false => format!("it is not JSON ({cause}); write one JSON object on each line"),
            }
        }),
    }
}

/// Databases often hold an empty text for no reply, and it could name nothing.
fn without_empty_reply(mut json: Value) -> Value {
    if let Some(reply) = json.get_mut("replyTo").filter(|reply| *reply == "") {
        reply.take();
    }
    json
}

/// In lower case, and without the `_` of `LOG_ENTRY`.
pub fn type_of(json: &Value) -> Option<String> {
    Some(json.get("type")?.as_str()?.to_ascii_lowercase().replace('_', ""))
}

/// `unknown` hears of each field that the format lacks, as `message.colour`.
pub fn line(json: &Value, unknown: &mut impl FnMut(String)) -> Result<Line, String> {
    if !json.is_object() {
        return Err("it must be one JSON object".into());
    }
    let name = type_of(json).ok_or("`type` is missing")?;
    let unknown = &mut |path: String| {
        if path != "type" {
            unknown(format!("{name}.{path}"));
        }
    };
    match name.as_str() {
        "user" => fields(json, unknown).map(Line::User),
        "block" => fields(json, unknown).map(Line::Block),
        "device" => fields(json, unknown).map(Line::Device),
        "inbox" => fields(json, unknown).map(Line::Inbox),
        "inboxblock" => fields(json, unknown).map(Line::InboxBlock),
        "broadcastoptout" => fields(json, unknown).map(Line::BroadcastOptOut),
        "stickerset" => fields(json, unknown).map(Line::StickerSet),
        "conversation" => fields(json, unknown).map(Line::Conversation),
        "message" => fields(json, unknown).map(Line::Message),
        "note" => fields(json, unknown).map(Line::Note),
        "logentry" => fields(json, unknown).map(Line::LogEntry),
        "read" => fields(json, unknown).map(Line::Read),
        _ => Err(format!(
            "the `type` {} is unknown; it is usually user, block, inbox, conversation, message, note or read",
            json["type"]
        )),
    }
}

fn fields<T: DeserializeOwned>(json: &Value, unknown: &mut dyn FnMut(String)) -> Result<T, String> {
    let mut ignored = |path: serde_ignored::Path| unknown(field_names(&path).join("."));
    serde_path_to_error::deserialize(serde_ignored::Deserializer::new(json, &mut ignored)).map_err(|error| match error
        .path()
        .iter()
        .next()
    {
        Some(_) => format!("`{}`: {}", error.path(), error.inner()),
        None => error.inner().to_string(),
    })
}

/// Without the places in lists, so that a field is named once however many items have it.
fn field_names(path: &serde_ignored::Path) -> Vec<String> {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq, Some};
    match path {
        Root => Vec::new(),
        Map { parent, key } => [field_names(parent), vec![key.clone()]].concat(),
        Seq { parent, .. } | Some { parent } | NewtypeStruct { parent } | NewtypeVariant { parent } => {
            field_names(parent)
        }
    }
}
