//! Measures what would be lost, so that work added to an approved file or directory is asked about again.

use std::fs;
use std::path::Path;

use model::Loss;
use model::bytes::to_os;

/// How many entries inside directories are measured for one call, which keeps a huge directory within the
/// deadline. A path that a loss names is always measured.
const MAX_ENTRIES: usize = 5000;

#[derive(Default)]
pub struct LossSizer {
    entries: usize,
}

impl LossSizer {
    /// Returns the bytes at and below those of `losses` that are paths, and one more for each entry.
    pub fn bytes(&mut self, losses: &[Loss]) -> u64 {
        let mut paths: Vec<_> =
            losses.iter().filter_map(Loss::path).map(|path| Path::new(&to_os(path)).to_owned()).collect();
        let mut size = 0_u64;
        while let Some(path) = paths.pop() {
            let Ok(found) = path.symlink_metadata() else { continue };
            if found.is_dir() && self.entries < MAX_ENTRIES {
                for child in
                    fs::read_dir(path).into_iter().flatten().flatten().take(MAX_ENTRIES - self.entries)
                {
                    self.entries += 1;
                    paths.push(child.path());
                }
            }
            size = size.saturating_add(1 + if found.is_file() { found.len() } else { 0 });
        }
        size
    }
}
