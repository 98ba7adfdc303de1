//! The hash of all that a tree holds, to which a ship check is bound.
//!
//! In a repository, git's own hash stands for what is committed, so only what differs from it is read.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use git::Repositories;
use model::bytes::{from_os, to_os};
use model::{Unknown, directories, path};
use sha2::{Digest, Sha256};
use undo::Objects;
use world::{Check, TreeState};

/// About what can be read within the hook's time.
const MAX_BYTES: u64 = 1 << 30;

pub fn take(git: &Repositories, check: &Check) -> Result<TreeState, Unknown> {
    let left_out = check.report_file();
    let mut hashing = Hashing { git, left_out, hasher: Sha256::new(), bytes: 0, edited: Vec::new() };
    let commit = hashing.directory(&check.root)?;
    Ok(TreeState { hash: hex::encode(hashing.hasher.finalize()), commit, edited: hashing.edited })
}

struct Hashing<'g> {
    git: &'g Repositories,
    /// The file that the check writes its result to.
    left_out: Option<String>,
    hasher: Sha256,
    bytes: u64,
    edited: Vec<String>,
}

fn unreadable(file: &str) -> impl Fn(io::Error) -> Unknown {
    move |error| Unknown::new(format!("{file} cannot be read: {error}"))
}

impl Hashing<'_> {
    /// Hashes `directory`, and returns its commit, where it is a repository that has one.
    fn directory(&mut self, directory: &str) -> Result<Option<String>, Unknown> {
        let (mut files, commit) = if fs::symlink_metadata(to_os(&path::join(directory, ".git"))).is_ok() {
            let mut contents = self.git.contents(directory)?;
            contents.edited.retain(|file| Some(file) != self.left_out.as_ref());
            self.hasher.update(contents.tree.unwrap_or_default());
            self.edited.extend_from_slice(&contents.edited);
            ([contents.edited, contents.others].concat(), contents.commit)
        } else {
            (sources_in(directory).map_err(unreadable(directory))?, None)
        };
        files.retain(|file| Some(file) != self.left_out.as_ref());
        files.sort();
        files.dedup();
        files.iter().try_for_each(|file| self.entry(file))?;
        Ok(commit)
    }

    fn entry(&mut self, file: &str) -> Result<(), Unknown> {
        let (kind, content) = match fs::symlink_metadata(to_os(file)) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                ("gone", String::new())
            }
            Err(error) => return Err(unreadable(file)(error)),
            Ok(found) if found.is_dir() => return self.directory(file).map(drop),
            Ok(found) if found.is_symlink() => (
                "link",
                hex::encode(fs::read_link(to_os(file)).map_err(unreadable(file))?.as_os_str().as_bytes()),
            ),
            Ok(found) if found.is_file() => {
                self.bytes += found.len();
                if self.bytes > MAX_BYTES {
                    return Err(Unknown::new(format!(
                        "over 1 GiB is neither committed nor ignored, such as {file}"
                    )));
                }
                let kind = if found.permissions().mode() & 0o100 == 0 { "file" } else { "program" };
                (kind, Objects::name_for(to_os(file).as_ref()).map_err(unreadable(file))?)
            }
            Ok(_) => return Ok(()),
        };
        self.hasher.update(format!("{file}\0{kind}\0{content}\0"));
        Ok(())
    }
}

/// Lists a directory outside any repository. Nothing is ignored there, so build output is known by its name.
fn sources_in(directory: &str) -> io::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(to_os(directory))? {
        let name = from_os(entry?.file_name());
        files.extend(
            (!directories::is_generated(&name) && name != "target").then(|| path::join(directory, &name)),
        );
    }
    Ok(files)
}
