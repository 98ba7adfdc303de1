//! Files and directories.

use std::fs::{self, FileType, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::rc::Rc;

use model::bytes::{self, to_os};
use model::{Unknown, path};
use rustix::fs::OFlags;
use world::MAX_TEXT;
use world::{Child, Entry, Kind};

use world::Cache;

const MAX_CHILDREN: usize = 200_000;

const HEAD: u64 = 256;

#[derive(Default)]
pub struct Disk {
    entries: Cache<String, Result<Option<Entry>, Unknown>>,
    lists: Cache<String, Result<Rc<[Child]>, Unknown>>,
    texts: Cache<String, Result<Rc<str>, Unknown>>,
    heads: Cache<String, Result<Vec<u8>, Unknown>>,
}

impl Disk {
    pub fn entry(&self, path: &str) -> Result<Option<Entry>, Unknown> {
        self.entries.get(path, || match entry(path) {
            Err(error) if is_absence(&error) => Ok(None),
            found => found.map(Some).map_err(unknown(path)),
        })
    }

    pub fn list(&self, directory: &str) -> Result<Rc<[Child]>, Unknown> {
        self.lists.get(directory, || list(directory).map_err(unknown(directory)))
    }

    pub fn read(&self, path: &str) -> Result<Rc<str>, Unknown> {
        self.texts.get(path, || match self.first_bytes(path, MAX_TEXT + 1)? {
            bytes if bytes.len() as u64 > MAX_TEXT => Err(Unknown::new(format!("{path} is over 1 MiB"))),
            bytes => Ok(bytes::encode(&bytes).into()),
        })
    }

    pub fn head(&self, path: &str) -> Result<Vec<u8>, Unknown> {
        self.heads.get(path, || self.first_bytes(path, HEAD))
    }

    fn first_bytes(&self, path: &str, most: u64) -> Result<Vec<u8>, Unknown> {
        let read = || {
            // Merely opening a FIFO or a device can disturb whoever uses it.
            let metadata = fs::metadata(to_os(path))?;
            if !metadata.is_file() {
                return Err(io::Error::other("not a regular file"));
            }
            let no_waiting = OFlags::NONBLOCK.bits().cast_signed();
            let file = OpenOptions::new().read(true).custom_flags(no_waiting).open(to_os(path))?;
            let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize);
            file.take(most).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        read().map_err(unknown(path))
    }
}

/// A name that is too long or holds a NUL can be no file's.
fn is_absence(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput)
}

fn unknown(path: &str) -> impl FnOnce(io::Error) -> Unknown {
    move |error| Unknown::unreadable(path, &error)
}

fn kind(file_type: FileType) -> Kind {
    match file_type {
        _ if file_type.is_file() => Kind::File,
        _ if file_type.is_dir() => Kind::Directory,
        _ if file_type.is_symlink() => Kind::Link,
        _ if file_type.is_block_device() => Kind::BlockDevice,
        _ => Kind::Other,
    }
}

fn entry(path: &str) -> io::Result<Entry> {
    let metadata = fs::symlink_metadata(to_os(path))?;
    let kind = kind(metadata.file_type());
    let target = if kind == Kind::Link { Some(bytes::from_os(fs::read_link(to_os(path))?)) } else { None };
    Ok(Entry { kind, size: metadata.len(), target, spelling: spelling(path, kind) })
}

/// macOS and the Windows drives of WSL fold case. Elsewhere that is rare, and not worth a lookup
/// on every call.
fn spelling(path: &str, kind: Kind) -> Option<String> {
    let asked = path::name(path);
    if cfg!(target_os = "macos") && kind != Kind::Link {
        let real = fs::canonicalize(to_os(path)).ok()?;
        return real.file_name()?.to_str().filter(|name| *name != asked).map(String::from);
    }
    let drive = path.strip_prefix("/mnt/").and_then(|rest| rest.split_once('/'));
    if !cfg!(target_os = "macos") && drive.is_none_or(|(letter, _)| letter.len() != 1) {
        return None;
    }
    let names = fs::read_dir(to_os(path::parent(path)?))
        .ok()?
        .flatten()
        .map(|child| bytes::from_os(child.file_name()));
    let alike: Vec<_> = names.filter(|name| name.to_lowercase() == asked.to_lowercase()).collect();
    if alike.iter().any(|name| name == asked) { None } else { alike.into_iter().next() }
}

fn list(directory: &str) -> io::Result<Rc<[Child]>> {
    let mut children = Vec::new();
    for child in fs::read_dir(to_os(directory))? {
        let child = child?;
        if children.len() == MAX_CHILDREN {
            return Err(io::Error::other(format!("it holds over {MAX_CHILDREN} names")));
        }
        children.push(Child { name: bytes::from_os(child.file_name()), kind: kind(child.file_type()?) });
    }
    children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(children.into())
}
