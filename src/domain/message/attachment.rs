//! Files: what may be uploaded, who may send it, and how long its bytes are kept.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::domain::error::{Error, Reason, Result};
use crate::domain::ids::{ConversationId, FileKey, MessageId};
use crate::domain::people::identity::Caller;
use crate::domain::time::Timestamp;
use crate::domain::{limits, text};

/// Writing an upload's bytes is given up well before this, so the sweep never runs beside it.
pub const STORING_WITHIN: Duration = Duration::from_secs(3600);
const UNSENT_KEPT: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub key: FileKey,
    pub name: String,
    pub content_type: String,
    pub size: u64,
    /// SHA-256 of the bytes as they were uploaded, in hex.
    pub hash: String,
    /// Width and height as displayed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pixels: Option<(u32, u32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thumbnail: Option<Thumbnail>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thumbnail {
    pub content_type: String,
    pub size: u64,
}

/// Whether a browser may show it in place. Anything that can run a script is only ever downloaded.
pub fn is_inline(content_type: &str) -> bool {
    let media = ["image/", "audio/", "video/"].iter().any(|family| content_type.starts_with(family));
    (media && !content_type.ends_with("+xml")) || content_type == "application/pdf"
}

/// Whether a user who has this many unsent uploads may make one more.
pub fn require_upload_allowance(unsent: usize) -> Result<()> {
    limits::at_most("file", unsent + 1, limits::UNSENT_UPLOADS)
        .map_err(|error| Error { message: "You have too many unsent uploads. Send some first.".into(), ..error })
}

/// A file's name, less any folders.
pub fn file_name(given: &str) -> Result<String> {
    let name = given.rsplit(['/', '\\']).next().filter(|name| !name.is_empty()).unwrap_or("file");
    text::label("name", name).map(|()| name.to_owned())
}

#[derive(Clone, Debug)]
pub struct FileRules {
    pub max_bytes: u64,
    /// Such as `image/*`. With none, everything but executables is allowed.
    pub types: Vec<String>,
}

/// What a file was found to be, from its bytes.
#[derive(Clone, Copy, Debug)]
pub struct FileType<'a> {
    pub content_type: &'a str,
    pub executable: bool,
}

impl FileRules {
    pub fn require_size(&self, size: u64) -> Result<()> {
        if size > self.max_bytes {
            let error = Error::invalid("file", format_args!("be at most {} bytes long", self.max_bytes));
            return Err(error.over_limit(Reason::FileTooLarge, self.max_bytes as usize));
        }
        if size == 0 { Err(Error::invalid("file", "not be empty").because(Reason::EmptyFile)) } else { Ok(()) }
    }

    pub fn require_type(&self, FileType { content_type, executable }: FileType) -> Result<()> {
        let matches = |pattern: &String| match pattern.strip_suffix('*') {
            Some(family) => family == "*/" || content_type.starts_with(family),
            None => pattern == content_type,
        };
        if self.types.iter().any(matches) || (self.types.is_empty() && !executable) {
            return Ok(());
        }
        let error = Error::bad_input(format!("Files of the type {content_type} are not allowed. Choose another."));
        Err(error.because(Reason::FileTypeNotAllowed).on("file"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upload {
    pub key: FileKey,
    pub owner: Caller,
    pub file: File,
    /// Its bytes are all there. False while they are being written, and once they are to go.
    pub ready: bool,
    /// How many messages and unfinished broadcasts carry it.
    pub uses: i32,
    /// How many pieces of evidence do.
    pub evidence_uses: i32,
    /// When the sweep may delete it. `None` while anything carries it.
    pub sweep_at: Option<Timestamp>,
}

/// By how many the things that carry a file have grown or shrunk.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileUses {
    pub messages: i32,
    pub evidence: i32,
}

impl Upload {
    pub fn begin(caller: &Caller, file: File, now: Timestamp) -> Self {
        let (key, owner) = (file.key.clone(), caller.clone());
        Self { key, owner, file, ready: false, uses: 0, evidence_uses: 0, sweep_at: Some(now.plus(STORING_WITHIN)) }
    }

    pub fn finish(&mut self, now: Timestamp) {
        (self.ready, self.sweep_at) = (true, Some(now.plus(UNSENT_KEPT)));
    }

    /// Has the sweep take it at once.
    pub fn sweep_now(&mut self) {
        (self.ready, self.sweep_at) = (false, Some(Timestamp::AT_ONCE));
    }

    pub fn is_due(&self, now: Timestamp) -> bool {
        self.sweep_at.is_some_and(|at| at <= now)
    }

    pub fn is_to_be_swept_now(&self) -> bool {
        self.sweep_at == Some(Timestamp::AT_ONCE)
    }

    /// For one whose bytes the sweep is about to delete: from here on, no send can take it.
    pub fn make_unsendable(&mut self) {
        self.ready = false;
    }

    /// For one whose bytes could not be deleted: it goes behind all that are due.
    pub fn retry_deletion_later(&mut self, now: Timestamp) {
        self.sweep_at = Some(now);
    }

    /// It is discarded when the last thing that carries it goes.
    pub fn count_uses(&mut self, change: FileUses) {
        self.uses += change.messages;
        self.evidence_uses += change.evidence;
        self.sweep_at = None;
        if self.uses + self.evidence_uses <= 0 {
            self.sweep_now();
        }
    }

    /// Not while evidence alone keeps it, or its owner could tell that it had been reported.
    pub fn is_sendable_by(&self, caller: &Caller, now: Timestamp) -> bool {
        self.ready && self.owner == *caller && self.sweep_at.map_or(self.uses > 0, |end| end > now)
    }
}

/// What a file is attached to. Whoever may see that may fetch the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Message(MessageId),
    Evidence { report: ConversationId, position: i32 },
}

impl Carrier {
    fn recognise(id: &str) -> Option<Self> {
        let Some(evidence) = id.strip_prefix("e_") else { return MessageId::recognise(id).map(Self::Message) };
        let (report, position) = evidence.split_once('_')?;
        let report = ConversationId(i64::from_str_radix(report, 16).ok()?);
        Some(Self::Evidence { report, position: position.parse().ok()? })
    }

    pub fn conversation_id(self) -> ConversationId {
        match self {
            Self::Message(id) => id.conversation_id,
            Self::Evidence { report, .. } => report,
        }
    }

    /// Gives its files their ids.
    pub fn attachments(self, files: &[File]) -> impl Iterator<Item = (AttachmentId, &File)> {
        files.iter().enumerate().map(move |(position, file)| (AttachmentId { carrier: self, position }, file))
    }
}

/// One file on one message, or on one piece of evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttachmentId {
    pub carrier: Carrier,
    pub position: usize,
}

impl AttachmentId {
    pub fn recognise(id: &str) -> Option<Self> {
        let (carrier, position) = id.rsplit_once('-')?;
        Some(Self { carrier: Carrier::recognise(carrier)?, position: position.parse().ok()? })
    }

    /// `base` is the server's public URL, or empty.
    pub fn url(self, base: &str) -> String {
        format!("{base}/attachments/{self}")
    }

    pub fn thumbnail_url(self, base: &str) -> String {
        format!("{base}/attachments/{self}/thumbnail")
    }
}

impl fmt::Display for AttachmentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.carrier {
            Carrier::Message(message) => write!(f, "{message}-{}", self.position),
            Carrier::Evidence { report, position } => write!(f, "e_{:x}_{position}-{}", report.0, self.position),
        }
    }
}
