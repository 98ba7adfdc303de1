//! Deleting files and folders.

use shell::value::{self, UNKNOWN};
use world::Kind;

use crate::analyzer::disk::Change;
use crate::analyzer::{Analyzer, Follow};
use crate::effect::{Effect, Target};

impl Analyzer<'_> {
    /// Deletes files, and with `recursive` folders too.
    pub fn delete(&mut self, words: &[&str], recursive: bool) {
        for folder in self.swept(words) {
            self.emit(Effect::Empty(self.target(&folder, Follow::Link)));
        }
        for word in words {
            let open_ended = word
                .trim_end_matches('/')
                .rsplit_once('/')
                .filter(|(_, name)| name.starts_with(UNKNOWN) && name.chars().all(value::is_hole));
            if let Some((folder, _)) = open_ended.filter(|(folder, _)| value::is_known(folder)) {
                self.emit(Effect::Empty(Target::Among {
                    folder: self.absolute(&format!("{folder}/")),
                    paths: Vec::new(),
                }));
            }
            for target in self.targets(word, Follow::No) {
                self.delete_target(target, recursive);
            }
        }
    }

    fn delete_target(&mut self, mut target: Target, recursive: bool) {
        let is_folder =
            |file: &str| matches!(self.entry(file), Ok(Some(entry)) if entry.kind == Kind::Folder);
        let file = match &mut target {
            Target::Path(file) if !recursive && is_folder(file) => return,
            Target::Path(file) => file.clone(),
            Target::Among { paths, .. } => {
                paths.retain(|file| recursive || !is_folder(file));
                return self.emit(Effect::Delete { target, spared: Vec::new() });
            }
            Target::Unbounded(_) | Target::Remote(_) => {
                return self.emit(Effect::Delete { target, spared: Vec::new() });
            }
        };
        let spared = self.gone_from(&file);
        let whole = spared.is_empty();
        self.emit(Effect::Delete { target, spared });
        for origin in self.moved_here(&file) {
            self.emit(Effect::Delete { target: Target::Path(origin), spared: Vec::new() });
        }
        if whole {
            self.change(&file, Change::Gone);
        }
    }
}
