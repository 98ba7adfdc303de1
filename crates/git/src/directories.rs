//! Where git keeps a working tree's state.

use std::path::Path;

use model::bytes::{self, to_os};
use model::path;

/// The directories in which git keeps a working tree's state.
pub struct Directories {
    /// This working tree's own: `HEAD` and the index.
    pub own: String,
    /// What all of the repository's working trees share.
    pub common: String,
}

impl Directories {
    pub fn of(root: &str) -> Self {
        let dot_git = path::join(root, ".git");
        match pointer(root, ".git", "gitdir: ") {
            Some(own) => Self { common: pointer(&own, "commondir", "").unwrap_or_else(|| own.clone()), own },
            None => Self {
                common: pointer(&dot_git, "commondir", "").unwrap_or_else(|| dot_git.clone()),
                own: dot_git,
            },
        }
    }
}

/// Returns the path that the file `name` in `directory` holds after `prefix`.
pub fn pointer(directory: &str, name: &str, prefix: &str) -> Option<String> {
    let contents = store::files::read(Path::new(&to_os(&path::join(directory, name))), 1 << 16).ok()??;
    let text = bytes::encode(&contents);
    let target = text.strip_prefix(prefix)?.trim_end_matches(['\n', '\r']);
    Some(if target.starts_with('/') { target.into() } else { path::join(directory, target) })
}
