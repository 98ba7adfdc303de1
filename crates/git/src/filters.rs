//! Content filters, such as Git LFS and git-crypt.
//!
//! A filter is a program that a configuration file names, and an agent can write to any of those, the
//! owner's included. So none is run. Git then takes a filtered file for edited whenever it reads one, and
//! this module clears those that can be shown to be unchanged in another way.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::time::Instant;

use model::Unknown;
use model::bytes::to_os;
use sha2::{Digest, Sha256};

use crate::index::Index;
use crate::repo::Repo;

/// The limit that the LFS specification sets.
const MAX_POINTER_SIZE: u64 = 1024;
const POINTER_VERSION: &str = "version https://git-lfs.github.com/spec/v1";

/// What LFS commits in a file's place.
struct Pointer {
    sha256: String,
    size: u64,
}

/// Returns the options that switch every filter off. There are none where no filter is configured.
pub fn switched_off(repo: &Repo, deadline: Instant) -> Result<Vec<String>, Unknown> {
    let mut options = Vec::new();
    for variable in ["clean", "process", "required"] {
        for setting in repo.settings("filter", variable, deadline)? {
            let key = format!("filter.{}.{variable}", setting.subsection);
            if key.contains('=') {
                return Err(Unknown::new(format!("git's setting {key} cannot be switched off")));
            }
            options.extend(["-c".into(), format!("{key}=")]);
        }
    }
    Ok(options)
}

/// Returns those of `files` that only seem edited because their filter was off.
pub fn unchanged<'f>(
    repo: &Repo,
    index: &Index,
    files: impl Iterator<Item = &'f str>,
    deadline: Instant,
) -> Result<HashSet<String>, Unknown> {
    let (mut unchanged, mut touched) = (HashSet::new(), Vec::new());
    for path in files {
        let Some(entry) = index.entries_at(path).next().filter(|entry| !entry.is_unmerged()) else {
            continue;
        };
        let Some(file) = index.file(&entry).filter(|file| entry.has_mode_of(file)) else { continue };
        if entry.is_untouched(&file) {
            unchanged.insert(path.into());
        } else if entry.has_size_of(&file) || entry.size() == Some(0) {
            touched.push((path, entry.hash(), file.len()));
        }
    }
    let pointers = pointers(repo, touched.iter().map(|(_, hash, _)| *hash).collect(), deadline)?;
    for (path, hash, size) in touched {
        let is_it = |pointer: &Pointer| {
            pointer.size == size && sha256(path, deadline).as_ref() == Some(&pointer.sha256)
        };
        if pointers.get(hash).is_some_and(is_it) {
            unchanged.insert(path.into());
        }
    }
    Ok(unchanged)
}

/// Returns the LFS pointers among the blobs, by their hashes.
fn pointers(repo: &Repo, blobs: Vec<&str>, deadline: Instant) -> Result<HashMap<String, Pointer>, Unknown> {
    let cat_file = |format: &str, blobs: &[&str]| match blobs {
        [] => Ok(String::new()),
        _ => repo.git()?.with(["cat-file", format]).with_input(blobs.join("\n") + "\n")?.output(deadline),
    };
    let sizes = cat_file("--batch-check=%(objectname) %(objectsize)", &blobs)?;
    let small = sizes.lines().filter_map(|line| {
        let (hash, size) = line.split_once(' ')?;
        (size.parse::<u64>().ok()? < MAX_POINTER_SIZE).then_some(hash)
    });
    let texts = cat_file("--batch=%(objectname) %(objectsize)", &small.collect::<Vec<_>>())?;
    let texts = model::bytes::decode(&texts);
    let (mut pointers, mut rest) = (HashMap::new(), &*texts);
    while let Some((hash, blob)) = next_blob(&mut rest) {
        pointers.extend(Pointer::parse(blob).map(|pointer| (hash.into(), pointer)));
    }
    Ok(pointers)
}

/// Takes `HASH SIZE\nCONTENTS\n` off the start of `rest`.
fn next_blob<'b>(rest: &mut &'b [u8]) -> Option<(&'b str, &'b [u8])> {
    let (header, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
    let (hash, size) = str::from_utf8(header).ok()?.trim_end().split_once(' ')?;
    let (blob, after) = after.split_at_checked(size.parse().ok()?)?;
    *rest = after.get(1..)?;
    Some((hash, blob))
}

impl Pointer {
    fn parse(blob: &[u8]) -> Option<Self> {
        let lines: Vec<&str> = str::from_utf8(blob).ok()?.lines().collect();
        let [POINTER_VERSION, oid, size] = lines[..] else { return None };
        Some(Self {
            sha256: oid.strip_prefix("oid sha256:")?.into(),
            size: size.strip_prefix("size ")?.parse().ok()?,
        })
    }
}

/// Returns the hash of a file, where all of it can be read in time.
fn sha256(path: &str, deadline: Instant) -> Option<String> {
    let (mut file, mut hasher, mut chunk) = (File::open(to_os(path)).ok()?, Sha256::new(), vec![0; 1 << 16]);
    while Instant::now() < deadline {
        match file.read(&mut chunk).ok()? {
            0 => return Some(hex::encode(hasher.finalize())),
            count => hasher.update(&chunk[..count]),
        }
    }
    None
}
