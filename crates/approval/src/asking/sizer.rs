//! Weighs what would be lost, so that work added to an approved file or directory is asked about again.

use model::Loss;
use model::bytes::to_os;
use std::fs;
use std::path::PathBuf;

/// For one call. What lies beyond is not weighed, which keeps a huge directory within the deadline.
const MAX_ENTRIES: usize = 5000;

#[derive(Default)]
pub struct LossSizer {
    entries: usize,
}

impl LossSizer {
    /// The bytes at and below those of `losses` that are paths, and one more for each entry.
    pub fn bytes(&mut self, losses: &[Loss]) -> u64 {
        let mut paths: Vec<_> =
            losses.iter().filter_map(Loss::path).map(|path| PathBuf::from(&to_os(path))).collect();
        let mut weight = 0_u64;
        while let Some(path) = paths.pop().filter(|_| self.entries < MAX_ENTRIES) {
            self.entries += 1;
            let Ok(found) = path.symlink_metadata() else { continue };
            if found.is_dir() {
                let children = fs::read_dir(path).into_iter().flatten().flatten();
                paths
                    .extend(children.take(MAX_ENTRIES.saturating_sub(paths.len())).map(|child| child.path()));
            }
            weight = weight.saturating_add(1 + if found.is_file() { found.len() } else { 0 });
        }
        weight
    }
}
