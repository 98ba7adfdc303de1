//! The directory that a command works in.

use std::path::{Path, PathBuf};

use anyhow::Context;

/// `--cwd` as an absolute path, or else the current directory.
pub fn absolute_directory(given: Option<&Path>) -> anyhow::Result<String> {
    let directory =
        std::path::absolute(given.unwrap_or(".".as_ref())).context("the current folder is gone")?;
    Ok(directory.components().collect::<PathBuf>().to_str().context("the folder's name is not UTF-8")?.into())
}
