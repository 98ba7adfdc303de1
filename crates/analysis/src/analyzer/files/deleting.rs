//! Deleting files and directories.

use model::value::{self, UNKNOWN};
use model::{Effect, Target};
use world::{Follow, Kind};

use crate::analyzer::overlay::Change;
use crate::analyzer::state::Analyzer;

impl Analyzer<'_> {
    /// Deletes files, and with `recursive` directories too.
    pub fn delete(&mut self, words: &[&str], recursive: bool) {
        for directory in self.swept(words) {
            self.emit(Effect::Empty(self.target(&directory, Follow::Link)));
        }
        for word in words {
            let open_ended = word
                .trim_end_matches('/')
                .rsplit_once('/')
                .filter(|(_, name)| name.starts_with(UNKNOWN) && name.chars().all(value::is_hole));
            if let Some((directory, _)) = open_ended.filter(|(directory, _)| value::is_known(directory)) {
                self.emit(Effect::Empty(Target::Among {
                    directory: self.absolute(&format!("{directory}/")),
                    paths: Vec::new(),
                }));
            }
            for target in self.targets(word, Follow::No) {
                self.delete_target(target, recursive);
            }
        }
    }

    fn delete_target(&mut self, mut target: Target, recursive: bool) {
        let is_directory = |file: &str| {
            self.disk()
                .entry(file)
                .is_certainly(|entry| entry.is_some_and(|entry| entry.kind == Kind::Directory))
        };
        let file = match &mut target {
            Target::Path(file) if !recursive && is_directory(file) => return,
            Target::Path(file) => file.clone(),
            Target::Among { paths, .. } => {
                paths.retain(|file| recursive || !is_directory(file));
                return self.emit(Effect::Delete { target, spared: Vec::new() });
            }
            Target::Unlisted { .. } | Target::Unbounded(_) | Target::Remote(_) => {
                return self.emit(Effect::Delete { target, spared: Vec::new() });
            }
        };
        let spared = self.disk().gone_from(&file);
        let whole = spared.is_empty();
        self.emit(Effect::Delete { target, spared });
        for origin in self.overlay.moved_here(&file) {
            self.emit(Effect::Delete { target: Target::Path(origin), spared: Vec::new() });
        }
        if whole {
            self.change(&file, Change::Gone);
        }
    }
}
