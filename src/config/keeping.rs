//! The settings of what is kept and for how long, which an import obeys as the server does.

use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Args;

use super::{given, list};
use crate::domain::message::attachment::FileRules;

const SHORTEST_RETENTION: Duration = Duration::from_secs(24 * 3600);

#[derive(Args, Clone)]
pub struct Keeping {
    /// The largest file that may be uploaded
    #[arg(long, env = "DENGON_MAX_ATTACHMENT_BYTES", default_value_t = 26_214_400, value_name = "BYTES",
          value_parser = clap::value_parser!(u64).range(1..=i32::MAX as u64))]
    max_attachment_bytes: u64,
    /// The types that may be uploaded, such as image/*,application/pdf [default: all but executables]
    #[arg(long, env = "DENGON_ATTACHMENT_TYPES", value_name = "TYPES")]
    attachment_types: Option<String>,
    /// Messages, notes and evidence that are older are deleted for good; such as 730d, and at least 1d [default: none]
    #[arg(long, env = "DENGON_RETENTION", value_name = "DURATION")]
    retention: Option<String>,
}

impl Keeping {
    pub fn files(&self) -> anyhow::Result<FileRules> {
        let pattern = |pattern: &str| {
            let parsed = pattern.parse::<mime::Mime>().ok().filter(|parsed| !parsed.subtype().as_str().is_empty());
            parsed
                .map(|parsed| parsed.essence_str().to_owned())
                .with_context(|| format!("DENGON_ATTACHMENT_TYPES: \"{pattern}\" is not a type, such as image/*"))
        };
        let types =
            list(given(&self.attachment_types).unwrap_or_default()).map(pattern).collect::<anyhow::Result<_>>()?;
        Ok(FileRules { max_bytes: self.max_attachment_bytes, types })
    }

    pub fn retention(&self) -> anyhow::Result<Option<Duration>> {
        let Some(period) = given(&self.retention) else { return Ok(None) };
        let period =
            humantime::parse_duration(period.trim()).context("DENGON_RETENTION is not a duration, such as 730d")?;
        ensure!(period >= SHORTEST_RETENTION, "DENGON_RETENTION must be at least 1d");
        Ok(Some(period))
    }
}
