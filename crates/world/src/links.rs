//! Resolves the symbolic links in a path, as the kernel would.

use model::{Fact, Unknown};

use crate::files::{Entry, Files};

/// Linux follows this many links in one path.
const MAX_LINKS: usize = 40;

/// Whether a link in a path's last part is followed. A trailing slash always follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Follow {
    Link,
    No,
}

/// Resolves an absolute path that comes from settings, such as the home or a guarded directory.
///
/// A part that cannot be looked up is taken as written. A call's own paths go through
/// [`resolve_with`] instead, whose caller reports such a part.
pub fn resolve(files: &dyn Files, absolute: &str) -> String {
    resolve_with(absolute, Follow::Link, |part| files.entry(part), drop)
}

/// Resolves an absolute path, asking `look_up` what is at each part. A part that does not exist is taken as
/// written. So is one that is unknown, after `on_doubt` has been told.
pub fn resolve_with(
    absolute: &str,
    follow: Follow,
    look_up: impl Fn(&str) -> Fact<Option<Entry>>,
    mut on_doubt: impl FnMut(Unknown),
) -> String {
    let (mut done, mut pending) = (String::with_capacity(absolute.len()), absolute.to_owned());
    let (mut at, mut links, mut missing) = (0, 0, false);
    while at < pending.len() {
        let end = pending[at..].find('/').map_or(pending.len(), |slash| at + slash);
        let (part, last) = (&pending[at..end], end == pending.len());
        let parent = done.len();
        at = end + 1;
        match part {
            "" | "." => continue,
            ".." => {
                done.truncate(done.rfind('/').unwrap_or(0));
                missing = false;
                continue;
            }
            _ => done.extend(["/", part]),
        }
        if missing {
            continue;
        }
        let entry = match look_up(&done) {
            Fact::Known(entry) => entry,
            // The program meets the same lack of permission, or else the rules on losing work ask about the path.
            Fact::Unknown(Unknown { denied: true, .. }) => None,
            Fact::Unknown(unknown) => {
                on_doubt(unknown);
                continue;
            }
        };
        // Nothing lies below what does not exist.
        missing = entry.is_none();
        match entry {
            Some(Entry { target: Some(target), .. })
                if links < MAX_LINKS && (!last || follow == Follow::Link) =>
            {
                done.truncate(if target.starts_with('/') { 0 } else { parent });
                (pending, at, links) = ([&target, &pending[end..]].concat(), 0, links + 1);
            }
            Some(Entry { spelling: Some(name), .. }) => done.replace_range(parent + 1.., &name),
            _ => {}
        }
    }
    if done.is_empty() { "/".into() } else { done }
}
