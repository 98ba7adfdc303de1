//! What the call has done to the disk so far.

use std::collections::BTreeMap;
use std::ops::Bound;

use model::path;

use super::conditions::SuccessFlag;

#[derive(Default)]
pub struct Overlay {
    /// Each change, with the flag of the command that makes it.
    changes: BTreeMap<String, (Change, SuccessFlag)>,
    /// The files that a redirect has emptied, and whose command is still running.
    pub truncated: Vec<String>,
    /// How many fresh names have been handed out.
    pub fresh_names: usize,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// `moved_from` is the world's file whose data this still holds, if it was edited after a move.
    File {
        data: String,
        moved_from: Option<String>,
    },
    Directory,
    Link(String),
    /// Holds what the world has at `origin`.
    Copied {
        origin: String,
        moved: bool,
    },
    Gone,
}

impl Overlay {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn at(&self, file: &str) -> Option<&(Change, SuccessFlag)> {
        self.changes.get(file)
    }

    /// Returns the changes at or below `directory`.
    pub fn below<'o>(
        &'o self,
        directory: &str,
    ) -> impl Iterator<Item = (&'o String, &'o (Change, SuccessFlag))> + use<'o> {
        // In byte order, all that begins with `directory/` lies before `directory0`.
        let first = path::join(directory, "");
        let end = format!("{}0", directory.trim_end_matches('/'));
        let inside = self.changes.range::<str, _>((Bound::Excluded(&*first), Bound::Excluded(&*end)));
        self.changes.get_key_value(directory).into_iter().chain(inside)
    }

    pub fn record(&mut self, file: &str, change: Change, flag: SuccessFlag) {
        if matches!(change, Change::Gone | Change::Copied { .. }) {
            let stale: Vec<String> = self.below(file).map(|(file, _)| file.clone()).collect();
            stale.iter().for_each(|file| drop(self.changes.remove(file)));
        }
        self.changes.insert(file.into(), (change, flag));
    }

    /// Returns the world's paths whose data the call has moved to `file` or below it.
    pub fn moved_here(&self, file: &str) -> Vec<String> {
        let origin = |change: &Change| match change {
            Change::Copied { origin, moved: true } | Change::File { moved_from: Some(origin), .. } => {
                Some(origin.clone())
            }
            _ => None,
        };
        let above = path::ancestors(file)
            .skip(1)
            .find_map(|above| Some([&origin(&self.changes.get(above)?.0)?, &file[above.len()..]].concat()));
        self.below(file).filter_map(|(_, (change, _))| origin(change)).chain(above).collect()
    }
}
