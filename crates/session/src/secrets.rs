//! The files that a session has copied a secret into: `sessions/<id>.secrets`.

use std::collections::HashSet;
use std::io;

use store::{Store, files};

use crate::file::{self, Session};

const EXTENSION: &str = "secrets";

impl Session {
    /// Notes that a secret has been copied into `path`.
    pub fn note_secret(&self, path: &str) -> io::Result<()> {
        file::append(&files::open_to_append(&self.beside(EXTENSION))?, &path)
    }

    /// Returns the files that it has copied a secret into. Most sessions have none, which costs one failed `open`.
    ///
    /// Where the list is damaged or unreadable, every file that the session wrote stands in for it. Where
    /// those are not known either, this fails.
    pub fn secrets(&self) -> io::Result<HashSet<String>> {
        let noted: Vec<Option<String>> = match files::read(&self.beside(EXTENSION), u64::MAX) {
            Ok(None) => return Ok(HashSet::new()),
            Ok(Some(bytes)) => file::lines(&bytes).map(|line| serde_json::from_slice(line).ok()).collect(),
            Err(_) => Vec::new(),
        };
        let is_whole = !noted.is_empty() && !noted.contains(&None);
        let suspects = if is_whole { HashSet::new() } else { self.written()? };
        // Only a write starts a list, so a trail without any has lost lines too.
        if !is_whole && suspects.is_empty() {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "its list of copied secrets is damaged"));
        }
        Ok(noted.into_iter().flatten().chain(suspects).collect())
    }
}

/// Returns the files that any session has copied a secret into.
pub fn all_secrets(store: &Store) -> io::Result<HashSet<String>> {
    let mut all = HashSet::new();
    for session in Session::all_with(store, EXTENSION)? {
        all.extend(session.secrets()?);
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::trail::{Began, Trail};

    #[test]
    fn the_trail_stands_in_for_a_damaged_list_only_while_it_is_whole() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::in_home(home.path());
        let session = Session::new(&store, "s");
        files::open_to_append(&session.beside(EXTENSION)).unwrap().write_all(b"\"/to").unwrap();
        session.note_secret("/a").unwrap();
        assert!(session.secrets().is_err());

        let writes = vec![("/torn".into(), None)];
        Trail::of(&session).begin(Began { mark: 0, time: 1, runs: true, reads: Vec::new(), writes }).unwrap();
        assert_eq!(all_secrets(&store).unwrap(), HashSet::from(["/a".into(), "/torn".into()]));

        session.opened().unwrap().write_all(b"\n{\"began\":{\"mark\":1,").unwrap();
        assert!(session.written().is_err() && session.secrets().is_err() && all_secrets(&store).is_err());
    }
}
