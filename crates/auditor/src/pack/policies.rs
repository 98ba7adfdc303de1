//! The policies that applied during a period.

use std::io;
use std::path::PathBuf;

use audit::period::Period;
use judge::policies::{self, Approved};
use judge::sources::FLOOR;
use store::Store;

pub struct PolicyFile {
    /// Its name in the pack.
    pub name: String,
    pub about: String,
    pub text: String,
}

/// Each approved policy that was in force for part of the period, and the files that keep no history.
pub fn in_force(store: &Store, period: Period) -> io::Result<Vec<PolicyFile>> {
    let mut found = Vec::new();
    let mut add = |name: String, about: String, text: io::Result<Vec<u8>>| {
        // A damaged policy is evidence too, and no reason to make no pack.
        let (about, text) = match text {
            Ok(text) => (about, redact::secrets(&String::from_utf8_lossy(&text)).into()),
            Err(error) => (format!("{about}; it cannot be read: {error}"), String::new()),
        };
        found.push(PolicyFile { name: format!("policies/{name}.toml"), about, text });
    };
    let history = policies::history(store)?;
    let replaced_before =
        period.since.map_or(0, |since| history.partition_point(|change| change.time <= since));
    for (index, change) in history.iter().enumerate().skip(replaced_before.saturating_sub(1)) {
        if period.until.is_none_or(|until| change.time < until) {
            let about = format!("the owner's, approved {:.0}, SHA-256 {}", change.time, change.hash);
            add(format!("approved-{}", index + 1), about, policies::read_copy(store, &change.hash));
        }
    }
    for (name, path) in [("organisation", PathBuf::from(FLOOR)), ("owner", policies::owner_file(store))] {
        if let Some(text) = policies::read(&path).transpose() {
            add(name.into(), format!("{} when the pack was made", path.display()), text);
        }
    }
    for (index, (project, hash)) in Approved::read(store).unwrap_or_default().projects.iter().enumerate() {
        let about = format!("trusted for {project} when the pack was made");
        add(format!("project-{}", index + 1), about, policies::read_copy(store, hash));
    }
    Ok(found)
}
