//! The saved copies.
//!
//! A copy is a [`Manifest`] in `undo/copies/`, which names contents in `undo/objects/` by their SHA-256.
//! A manifest's file name holds its time, id and size, so the bounds are kept without reading any.

use std::collections::HashSet;
use std::path::PathBuf;
use std::{fs, io};

use jiff::{SignedDuration, Timestamp};
use policy::settings::Undo as Bounds;
use store::{Store, files};

use crate::attempts::Attempts;
use crate::manifest::Manifest;
use crate::objects::Objects;

const COPIES: &str = "undo/copies";
/// Contents that no manifest names may belong to a copy that is being saved, until they are this old.
const MAX_SAVE_TIME: SignedDuration = SignedDuration::from_hours(1);

/// Makes `copy` one that can be restored. Its contents must be in [`Objects`] already.
///
/// All of it is on the disk when this returns, since the originals are about to go.
pub fn publish(store: &Store, copy: &mut Manifest) -> io::Result<()> {
    copy.time = Timestamp::now();
    let (objects, json) = (Objects::new(store), serde_json::to_vec(copy)?);
    let distinct: HashSet<_> = copy.objects().collect();
    let bytes: u64 = distinct.iter().map(|object| objects.size(object)).sum::<io::Result<_>>()?;
    let name = format!("{}-{}-{}.json", copy.time.as_nanosecond(), copy.id, bytes + json.len() as u64);
    objects.write_out(&distinct)?;
    files::replace(&store.path(COPIES).join(name), &json)?;
    // The first copy makes these directories.
    sys::disk::write_out(&[COPIES, "undo", ""].map(|directory| store.path(directory)))
}

/// A copy, as far as its file's name tells.
#[derive(Clone, Debug)]
pub struct Listed {
    pub time: Timestamp,
    pub id: String,
    pub bytes: u64,
    file: PathBuf,
}

impl Listed {
    fn parse(file: PathBuf) -> Option<Self> {
        let mut parts = file.file_name()?.to_str()?.strip_suffix(".json")?.split('-');
        let time = Timestamp::from_nanosecond(parts.next()?.parse().ok()?).ok()?;
        Some(Self { time, id: parts.next()?.into(), bytes: parts.next()?.parse().ok()?, file })
    }

    pub fn read(&self) -> io::Result<Manifest> {
        let read =
            files::read(&self.file, u64::MAX).and_then(|json| Manifest::parse(&json.unwrap_or_default()));
        read.map_err(|error| files::at(format_args!("the copy {} cannot be read", self.id), &error))
    }
}

/// Returns every copy, newest first.
pub fn list(store: &Store) -> io::Result<Vec<Listed>> {
    let mut copies: Vec<_> =
        files::list(&store.path(COPIES))?.into_iter().filter_map(Listed::parse).collect();
    copies.sort_by_key(|copy| std::cmp::Reverse(copy.time));
    Ok(copies)
}

/// Removes the oldest copies once the bounds are passed. The newest goes only by age.
pub fn prune(store: &Store, bounds: &Bounds) -> io::Result<()> {
    let mut kept = list(store)?;
    let (now, age) = (Timestamp::now(), SignedDuration::from_hours(24 * i64::from(bounds.keep_days.max(1))));
    let mut room = bounds.total_mib.saturating_mul(1 << 20);
    let mut total: u64 = kept.iter().map(|copy| copy.bytes).sum();
    if total > room {
        // A sweep reads every manifest, so it makes room for more than one call.
        room -= room / 4;
    }
    let mut newest_gone = None;
    while let Some(oldest) = kept.last() {
        if now.duration_since(oldest.time) <= age && (total <= room || kept.len() == 1) {
            break;
        }
        fs::remove_file(&oldest.file)?;
        Attempts::new(store).forget(&oldest.id)?;
        total -= oldest.bytes;
        newest_gone = kept.pop().map(|gone| gone.time);
    }
    let Some(newest_gone) = newest_gone else { return Ok(()) };
    // What only a damaged manifest names cannot be restored anyway.
    let is_damaged =
        |error: &io::Error| matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof);
    let manifests = kept.iter().map(Listed::read).filter(|read| !read.as_ref().is_err_and(is_damaged));
    let manifests = manifests.collect::<io::Result<Vec<_>>>()?;
    let named = manifests.iter().flat_map(Manifest::objects).collect();
    Objects::new(store).sweep(&named, newest_gone.max(now - MAX_SAVE_TIME))
}
