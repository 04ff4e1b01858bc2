//! The folder that a backup or an export is written to.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};

/// Only its owner may look inside, since it will hold people's messages.
pub fn claim(folder: &Path) -> anyhow::Result<()> {
    let empty = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(empty, "{} is in use; choose a new or empty folder", folder.display());
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}
