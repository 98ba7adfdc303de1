//! The size and time that git's index has for each file.
//!
//! Git notes them whenever it sees a file unchanged, as after a commit or a pull. A version that has the
//! same two is therefore the committed one.

use std::collections::HashMap;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use model::{bytes, path};
use session::trail::{Time, Version};
use world::Cache;

use crate::workspace::Workspace;

/// This is well within the judging clock, so that a slow git ends in a question and not in a fault.
const TIME_LIMIT: Duration = Duration::from_secs(2);
const MAX_OUTPUT: usize = 256 << 20;
const SECOND: Time = 1_000_000_000;

/// Each file's size and modification time, by its absolute path.
type Entries = HashMap<String, (u64, Time)>;

pub struct Indexes<'m> {
    machine: &'m dyn Workspace,
    /// The innermost path that holds all that is at stake. Git is asked once about all of it.
    scope: &'m str,
    /// The entries by repository and scope. They are `None` where git failed.
    listed: Cache<(String, String), Option<Rc<Entries>>>,
}

impl<'m> Indexes<'m> {
    pub fn new(machine: &'m dyn Workspace, at_stake: impl Iterator<Item = &'m str>) -> Self {
        let shared =
            |a: &'m str, b: &'m str| path::ancestors(a).find(|above| path::within(b, above)).unwrap_or("/");
        Self { machine, scope: at_stake.reduce(shared).unwrap_or("/"), listed: Cache::default() }
    }

    /// Returns whether the index of `repo` certainly has this version of `file`.
    pub fn has(&self, repo: &str, file: &str, version: Version) -> bool {
        let is_in_scope = path::within(file, self.scope) && path::within(self.scope, repo);
        let scope = if is_in_scope { self.scope } else { repo };
        let entries =
            self.listed.get(&(repo.into(), scope.into()), || self.list(repo, scope).ok().map(Rc::new));
        entries.is_some_and(|entries| entries.get(file) == Some(&(version.size, version.modified)))
    }

    fn list(&self, repo: &str, scope: &str) -> io::Result<Entries> {
        let mut git = self.machine.git_command(repo, &["ls-files", "-z", "--debug", "--", scope])?;
        let output = sys::children::output(&mut git, TIME_LIMIT, MAX_OUTPUT)?;
        if !output.status.success() {
            return Err(io::Error::other("git ls-files failed"));
        }
        let (text, mut entries) = (bytes::encode(&output.stdout), Entries::new());
        let mut rest = &*text;
        while let Some((name, entry, after)) = next_entry(rest) {
            entries.insert(path::join(repo, name), entry);
            rest = after;
        }
        Ok(entries)
    }
}

/// Splits off one entry: a name, a NUL, and indented lines of which the last starts with the size.
fn next_entry(text: &str) -> Option<(&str, (u64, Time), &str)> {
    let (name, rest) = text.split_once('\0')?;
    let (modified, rest) = rest.split_once("\n  mtime: ")?.1.split_once('\n')?;
    let (size, rest) = rest.split_once("\n  size: ")?.1.split_once('\t')?;
    let (seconds, nanoseconds) = modified.split_once(':')?;
    let modified =
        seconds.parse::<Time>().ok()?.checked_mul(SECOND)?.checked_add(nanoseconds.parse().ok()?)?;
    Some((name, (size.parse().ok()?, modified), rest.split_once('\n')?.1))
}
