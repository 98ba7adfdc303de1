//! What stands in the place of a saved item, and has to go for it to come back.

use std::{fs, io};

use model::bytes::{lossy, to_os};
use session::trail::Stamp;
use store::files;

use crate::manifest::Item;
use crate::missing::is_diverted;
use crate::tree::{self, Found, Reach, look_at};

/// Everything at and below one path, each directory before what it holds.
#[derive(Default)]
pub struct Displaced {
    pub found: Vec<Found>,
}

impl Displaced {
    /// Lists all that `item` would displace. It fails unless a copy of `max_bytes` can hold all of that.
    pub fn by(item: &Item, max_bytes: u64) -> io::Result<Self> {
        // What is seen through a link lies elsewhere. Either the link goes first, or the item is left out.
        if is_diverted(&item.path)
            || look_at(&item.path)?.is_none_or(|now| now.is_dir() && item.is_directory())
        {
            return Ok(Self::default());
        }
        Ok(Self { found: tree::survey([item.path.as_str()], Reach::Everything, max_bytes, usize::MAX)? })
    }

    pub fn bytes(&self) -> u64 {
        self.found.iter().map(Found::bytes).sum()
    }

    /// Removes exactly what was listed, which the caller has saved.
    ///
    /// It stops at a file that has changed since, and at a directory that has gained one.
    pub fn remove(&self) -> io::Result<()> {
        let remove = |found: &Found| match look_at(&found.path)? {
            None => Ok(()),
            Some(_) if found.metadata.is_dir() => fs::remove_dir(to_os(&found.path)),
            Some(now) if Stamp::of(&now).version == Stamp::of(&found.metadata).version => {
                fs::remove_file(to_os(&found.path))
            }
            Some(_) => Err(io::Error::other("it has changed since it was saved")),
        };
        self.found
            .iter()
            .rev()
            .try_for_each(|found| remove(found).map_err(|error| files::at(lossy(&found.path), &error)))
    }
}

#[cfg(test)]
mod tests {
    use model::bytes::from_os;

    use super::*;
    use crate::manifest::Content;

    #[test]
    fn what_is_written_after_the_listing_is_not_removed() {
        for late in ["listed", "new"] {
            let directory = tempfile::tempdir().unwrap();
            let root = directory.path().canonicalize().unwrap();
            fs::write(root.join("listed"), "old").unwrap();
            let item = Item { path: from_os(&root), content: Content::Link { target: "a".into() } };
            let displaced = Displaced::by(&item, u64::MAX).unwrap();
            fs::write(root.join(late), "unsaved").unwrap();
            assert!(displaced.remove().is_err());
            assert_eq!(fs::read(root.join(late)).unwrap(), b"unsaved");
        }
    }
}
