//! The hash of all that a tree holds, to which a ship check is bound.
//!
//! In a repository, git's own hash stands for what is committed, so only what differs from it is read.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use effects::folders;
use sha2::{Digest, Sha256};
use store::undo::Objects;
use world::{Check, Fact, Snapshot, Unknown, path};

use super::git::Git;

/// About what can be read within the hook's time.
const MOST_BYTES: u64 = 1 << 30;

pub fn take(git: &Git, check: &Check) -> Fact<Snapshot> {
    let left_out = check.report_file();
    let mut hashing = Hashing { git, left_out, hasher: Sha256::new(), bytes: 0, edited: Vec::new() };
    let commit = hashing.folder(&check.root)?;
    Ok(Snapshot { hash: hex::encode(hashing.hasher.finalize()), commit, edited: hashing.edited })
}

struct Hashing<'g> {
    git: &'g Git,
    /// The file that the check writes its result to.
    left_out: Option<String>,
    hasher: Sha256,
    bytes: u64,
    edited: Vec<String>,
}

fn unreadable(file: &str) -> impl Fn(io::Error) -> Unknown {
    move |error| Unknown(format!("{file} cannot be read: {error}"))
}

impl Hashing<'_> {
    /// Returns its commit, where it is a repository that has one.
    fn folder(&mut self, folder: &str) -> Fact<Option<String>> {
        let (mut files, commit) = if fs::symlink_metadata(path::join(folder, ".git")).is_ok() {
            let mut contents = self.git.contents(folder)?;
            contents.edited.retain(|file| Some(file) != self.left_out.as_ref());
            self.hasher.update(contents.tree.unwrap_or_default());
            self.edited.extend_from_slice(&contents.edited);
            ([contents.edited, contents.others].concat(), contents.commit)
        } else {
            (sources_in(folder).map_err(unreadable(folder))?, None)
        };
        files.retain(|file| Some(file) != self.left_out.as_ref());
        files.sort();
        files.dedup();
        files.iter().try_for_each(|file| self.entry(file))?;
        Ok(commit)
    }

    fn entry(&mut self, file: &str) -> Fact<()> {
        if file.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Unknown(format!("the name of {file} is not UTF-8")));
        }
        let (kind, content) = match fs::symlink_metadata(file) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                ("gone", String::new())
            }
            Err(error) => return Err(unreadable(file)(error)),
            Ok(found) if found.is_dir() => return self.folder(file).map(drop),
            Ok(found) if found.is_symlink() => {
                ("link", hex::encode(fs::read_link(file).map_err(unreadable(file))?.as_os_str().as_bytes()))
            }
            Ok(found) if found.is_file() => {
                self.bytes += found.len();
                if self.bytes > MOST_BYTES {
                    return Err(Unknown(format!(
                        "over 1 GiB is neither committed nor ignored, such as {file}"
                    )));
                }
                let kind = if found.permissions().mode() & 0o100 == 0 { "file" } else { "program" };
                (kind, Objects::name_for(file.as_ref()).map_err(unreadable(file))?)
            }
            Ok(_) => return Ok(()),
        };
        self.hasher.update(format!("{file}\0{kind}\0{content}\0"));
        Ok(())
    }
}

/// Without a repository nothing is ignored, so what a build makes is known by its name.
fn sources_in(folder: &str) -> io::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        files.extend((!folders::is_generated(&name) && name != "target").then(|| path::join(folder, &name)));
    }
    Ok(files)
}
