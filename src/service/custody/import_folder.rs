//! The folder that an import reads: its lines, and the files that they name.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};

use crate::domain::custody::format::{FILE_NAME, Line};
use crate::domain::custody::parsing::{self, LINE_BYTES};
use crate::domain::message::attachment::FileRules;
use crate::media::{self, Kind};
use crate::service::message::spool::require_kind;
use crate::store::Extent;

pub struct ImportFolder {
    /// Without links.
    root: PathBuf,
    pub path: PathBuf,
    pub size: u64,
}

/// Reads the lines in order, and then in any.
pub struct Lines {
    reader: BufReader<File>,
    position: u64,
    bytes: Vec<u8>,
}

impl ImportFolder {
    /// `given` is the folder, or the file in it.
    pub fn open(given: &Path) -> anyhow::Result<Self> {
        let path = if given.is_dir() { given.join(FILE_NAME) } else { given.into() };
        let found = fs::metadata(&path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(found.is_file(), "{} must be a plain file, since it is read twice", path.display());
        let root = std::path::absolute(&path)?.parent().context("it is in no folder")?.canonicalize()?;
        Ok(Self { root, path, size: found.len() })
    }

    pub fn lines(&self) -> anyhow::Result<Lines> {
        let file = File::open(&self.path).with_context(|| format!("cannot read {}", self.path.display()))?;
        Ok(Lines { reader: BufReader::new(file), position: 0, bytes: Vec::new() })
    }

    /// The file that a line names, or why it cannot be had.
    pub fn file(&self, path: &str) -> Result<File, String> {
        let unreadable = |error: std::io::Error| match error.kind() {
            std::io::ErrorKind::NotFound => format!("the file {path:?} is missing"),
            _ => format!("the file {path:?} cannot be read: {error}"),
        };
        // Scripts on Windows write the other slash.
        let relative = PathBuf::from(path.replace('\\', "/"));
        let real = self.root.join(&relative).canonicalize().map_err(unreadable)?;
        if relative.has_root() || !real.starts_with(&self.root) {
            return Err(format!(
                "the `path` {path:?} must be relative to the folder and stay inside it, through links too"
            ));
        }
        if !real.is_file() {
            return Err(format!("the `path` {path:?} must name a plain file"));
        }
        File::open(real).map_err(unreadable)
    }

    /// Whether an upload of it would be taken.
    pub fn check_file(&self, path: &str, rules: &FileRules) -> Result<(), String> {
        let file = self.file(path)?;
        let look = || {
            let mut head = Vec::new();
            (&file).take(media::HEAD_BYTES as u64).read_to_end(&mut head)?;
            (&file).rewind()?;
            std::io::Result::Ok((file.metadata()?.len(), Kind::of(&head, &file)?))
        };
        let (size, kind) = look().map_err(|error| format!("the file {path:?} cannot be read: {error}"))?;
        rules
            .require_size(size)
            .and_then(|()| require_kind(rules, kind))
            .map_err(|error| format!("the file {path:?} is refused: {}", error.message))
    }
}

impl Lines {
    /// Of a line that is too long, it gives only enough to show that.
    pub fn next_line(&mut self) -> std::io::Result<Option<(Extent, &[u8])>> {
        self.bytes.clear();
        let mut length = (&mut self.reader).take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.bytes)?;
        if length > LINE_BYTES && !self.bytes.ends_with(b"\n") {
            length += self.reader.skip_until(b'\n')?;
        }
        let extent = Extent { start: self.position, length, checksum: checksum(&self.bytes) };
        self.position += length as u64;
        Ok((length > 0).then_some((extent, &self.bytes)))
    }

    /// One that has passed the check.
    pub fn read_again(&mut self, extent: Extent) -> anyhow::Result<Line> {
        self.bytes.resize(extent.length, 0);
        let file = self.reader.get_mut();
        let is_same = file.seek(SeekFrom::Start(extent.start)).and_then(|_| file.read_exact(&mut self.bytes)).is_ok()
            && checksum(&self.bytes) == extent.checksum;
        ensure!(is_same, "the file has changed since it was checked");
        let json = parsing::json(&self.bytes).map_err(|cause| anyhow!(cause))?.unwrap_or_default();
        parsing::line(&json, &mut drop).map_err(|cause| anyhow!(cause))
    }
}

/// The same for a line with any ending.
fn checksum(line: &[u8]) -> u32 {
    crc32fast::hash(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii())
}
