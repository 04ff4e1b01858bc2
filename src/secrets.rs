//! The two secrets: given as settings, or generated once and kept in the data directory.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::config::create_data_dir;

const MIN_BYTES: usize = 32;

#[derive(Clone, Copy)]
pub enum Secret {
    Jwt,
    BackendKey,
}

impl Secret {
    fn name(self) -> &'static str {
        match self {
            Self::Jwt => "DENGON_JWT_SECRET",
            Self::BackendKey => "DENGON_BACKEND_KEY",
        }
    }
}

pub fn path(data_dir: &Path) -> PathBuf {
    data_dir.join("secrets.env")
}

pub fn resolve(secret: Secret, given: Option<&str>, data_dir: &Path) -> anyhow::Result<String> {
    let value = match given {
        Some(value) => value.to_owned(),
        None => kept(secret, data_dir)
            .with_context(|| format!("{}: cannot use {}", secret.name(), path(data_dir).display()))?,
    };
    checked(secret, secret.name(), value)
}

/// One that is accepted beside the main one while that is being changed.
pub fn secondary(secret: Secret, given: Option<&str>) -> anyhow::Result<Option<String>> {
    let name = format!("{}_SECONDARY", secret.name());
    given.filter(|value| !value.is_empty()).map(|value| checked(secret, &name, value.into())).transpose()
}

fn checked(secret: Secret, name: &str, value: String) -> anyhow::Result<String> {
    let value = match secret {
        // A header cannot carry the line end that a secret read from a file often has.
        Secret::BackendKey => value.trim().to_owned(),
        Secret::Jwt => value,
    };
    if value.trim() != value {
        // It stays, since the app may be signing with the same bytes.
        tracing::warn!(
            "{name} begins or ends with white space, such as a line end: tokens must be signed with that too"
        );
    }
    ensure!(value.len() >= MIN_BYTES, "{name} must be at least {MIN_BYTES} bytes long, without any line end");
    Ok(value)
}

fn kept(secret: Secret, data_dir: &Path) -> anyhow::Result<String> {
    if !path(data_dir).exists() {
        generate(data_dir)?;
    }
    for entry in dotenvy::from_path_iter(path(data_dir))? {
        // The parser's own error would quote the line.
        let (name, value) = entry.ok().context("a line is not NAME=value")?;
        if name == secret.name() {
            return Ok(value);
        }
    }
    anyhow::bail!("it is not in the file")
}

/// The file appears whole or not at all, and of two processes that start together only one makes it.
fn generate(data_dir: &Path) -> anyhow::Result<()> {
    create_data_dir(data_dir)?;
    // A temporary file has mode 600 from the start.
    let mut file = tempfile::NamedTempFile::new_in(data_dir)?;
    for secret in [Secret::Jwt, Secret::BackendKey] {
        let mut bytes = [0; MIN_BYTES];
        aws_lc_rs::rand::fill(&mut bytes)?;
        writeln!(file, "{}={}", secret.name(), hex::encode(bytes))?;
    }
    file.as_file().sync_all()?;
    match file.persist_noclobber(path(data_dir)) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error.into()),
        _ => Ok(()),
    }
}
