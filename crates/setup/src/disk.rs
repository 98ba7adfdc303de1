//! Reads and replaces files that are not ours.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use store::hash::sha256;

pub const BOM: &str = "\u{feff}";
const MAX_FILE_SIZE: u64 = 64 << 20;
const MAX_LINKS: usize = 40;

/// One file's text before and after; `None` where it does not exist.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    pub backup: Option<PathBuf>,
}

impl FileChange {
    /// Turns emptying the file into removing it, for a file that held only our entries. A link stays.
    pub(crate) fn remove_if_emptied(&mut self) {
        if self.before != self.after && !self.path.is_symlink() {
            self.after.take_if(|text| text.is_empty());
        }
    }

    /// A unified diff. It shows no line around the changes, since settings may hold keys.
    pub fn diff(&self) -> String {
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default());
        let name = self.path.to_string_lossy();
        let diff = similar::TextDiff::from_lines(before, after);
        let diff = diff.unified_diff().context_radius(0).header(&name, &name).to_string();
        diff.lines().map(|line| format!("{}\n", redact::secrets(line))).collect()
    }
}

pub fn read(path: &Path) -> Result<Option<String>> {
    let bytes = store::files::read(path, MAX_FILE_SIZE)?;
    bytes.map(String::from_utf8).transpose().context("it is not UTF-8 text")
}

/// Replaces a file in one step. A link stays a link, and a file keeps its mode and owner.
pub fn rewrite(path: &Path, bytes: &[u8], new_mode: u32) -> io::Result<()> {
    let follow = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    let target = std::iter::successors(Some(path.into()), follow).take(MAX_LINKS).last();
    let target = target.as_deref().unwrap_or(path);
    let old = fs::metadata(target).ok();
    replace(target, bytes, old.as_ref().map_or(new_mode, MetadataExt::mode))?;
    if let Some(old) = old {
        // Only root can give a file away, and anyone else already owns the new one.
        let _ = std::os::unix::fs::chown(target, Some(old.uid()), Some(old.gid()));
    }
    Ok(())
}

/// Puts a new file in place of whatever is at `path`, so that a running program is not disturbed.
pub fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let directory = path.parent().ok_or_else(|| io::Error::other("no folder holds it"))?;
    create_directory(directory, if mode & 0o004 == 0 { 0o700 } else { 0o755 })?;
    let mut draft = tempfile::NamedTempFile::new_in(directory)?;
    // One large write would leave a program in huge cache pages, which each run then maps whole.
    bytes.chunks(64 << 10).try_for_each(|chunk| draft.write_all(chunk))?;
    draft.as_file().set_permissions(Permissions::from_mode(mode))?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Creates a directory with exactly `mode`. Under a strict umask a managed file would be unreadable to the
/// users that it is to guard.
fn create_directory(directory: &Path, mode: u32) -> io::Result<()> {
    let missing: Vec<_> = directory.ancestors().take_while(|directory| !directory.exists()).collect();
    DirBuilder::new().recursive(true).create(directory)?;
    missing.into_iter().try_for_each(|directory| fs::set_permissions(directory, Permissions::from_mode(mode)))
}

/// Hashes `value` in a way that does not depend on the order of its keys.
pub fn json_hash(mut value: Value) -> String {
    value.sort_all_objects();
    sha256(value.to_string())
}
