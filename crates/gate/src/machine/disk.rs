//! Files and folders.

use std::fs::{self, FileType, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::rc::Rc;

use rustix::fs::OFlags;
use world::{Child, Entry, Fact, Kind, Unknown, path};

use super::cache::Cache;

const MOST_CHILDREN: usize = 100_000;
const LARGEST_TEXT: u64 = 1 << 20;
const HEAD: u64 = 256;

#[derive(Default)]
pub struct Disk {
    entries: Cache<String, Fact<Option<Entry>>>,
    lists: Cache<String, Fact<Rc<[Child]>>>,
    texts: Cache<String, Fact<Rc<str>>>,
    heads: Cache<String, Fact<Vec<u8>>>,
}

impl Disk {
    pub fn entry(&self, path: &str) -> Fact<Option<Entry>> {
        self.entries.get(path, || match entry(path) {
            Err(error) if is_absence(&error) => Ok(None),
            found => found.map(Some).map_err(unknown(path)),
        })
    }

    pub fn list(&self, folder: &str) -> Fact<Rc<[Child]>> {
        self.lists.get(folder, || list(folder).map_err(unknown(folder)))
    }

    pub fn read(&self, path: &str) -> Fact<Rc<str>> {
        self.texts.get(path, || match self.first_bytes(path, LARGEST_TEXT + 1)? {
            bytes if bytes.len() as u64 > LARGEST_TEXT => Err(Unknown(format!("{path} is over 1 MiB"))),
            bytes => Ok(String::from_utf8_lossy(&bytes).into()),
        })
    }

    pub fn head(&self, path: &str) -> Fact<Vec<u8>> {
        self.heads.get(path, || self.first_bytes(path, HEAD))
    }

    fn first_bytes(&self, path: &str, most: u64) -> Fact<Vec<u8>> {
        let read = || {
            // Merely opening a FIFO or a device can disturb whoever uses it.
            let metadata = fs::metadata(path)?;
            if !metadata.is_file() {
                return Err(io::Error::other("not a regular file"));
            }
            let no_waiting = OFlags::NONBLOCK.bits().cast_signed();
            let file = OpenOptions::new().read(true).custom_flags(no_waiting).open(path)?;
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
    move |error| Unknown(format!("{path} cannot be read: {error}"))
}

fn text(name: std::ffi::OsString) -> io::Result<String> {
    name.into_string().map_err(|_| io::Error::other("a name in it is not UTF-8"))
}

fn kind(file_type: FileType) -> Kind {
    match file_type {
        _ if file_type.is_file() => Kind::File,
        _ if file_type.is_dir() => Kind::Folder,
        _ if file_type.is_symlink() => Kind::Link,
        _ if file_type.is_block_device() => Kind::BlockDevice,
        _ => Kind::Other,
    }
}

fn entry(path: &str) -> io::Result<Entry> {
    let metadata = fs::symlink_metadata(path)?;
    let kind = kind(metadata.file_type());
    let target = if kind == Kind::Link { Some(text(fs::read_link(path)?.into())?) } else { None };
    Ok(Entry { kind, size: metadata.len(), target, spelling: spelling(path, kind) })
}

/// macOS and the Windows drives of WSL fold case. Elsewhere that is rare, and not worth a lookup
/// on every call.
fn spelling(path: &str, kind: Kind) -> Option<String> {
    let asked = path::name(path);
    if cfg!(target_os = "macos") && kind != Kind::Link {
        let real = fs::canonicalize(path).ok()?;
        return real.file_name()?.to_str().filter(|name| *name != asked).map(String::from);
    }
    let drive = path.strip_prefix("/mnt/").and_then(|rest| rest.split_once('/'));
    if !cfg!(target_os = "macos") && drive.is_none_or(|(letter, _)| letter.len() != 1) {
        return None;
    }
    let names =
        fs::read_dir(path::parent(path)?).ok()?.flatten().filter_map(|child| text(child.file_name()).ok());
    let alike: Vec<_> = names.filter(|name| name.to_lowercase() == asked.to_lowercase()).collect();
    if alike.iter().any(|name| name == asked) { None } else { alike.into_iter().next() }
}

fn list(folder: &str) -> io::Result<Rc<[Child]>> {
    let mut children = Vec::new();
    for child in fs::read_dir(folder)? {
        let child = child?;
        if children.len() == MOST_CHILDREN {
            return Err(io::Error::other(format!("it holds over {MOST_CHILDREN} names")));
        }
        children.push(Child { name: text(child.file_name())?, kind: kind(child.file_type()?) });
    }
    children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(children.into())
}
