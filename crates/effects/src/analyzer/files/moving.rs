//! Moving and copying files and folders.

use shell::Status;
use shell::value::{self, FRESH};
use world::{Kind, path};

use super::is_device;
use crate::analyzer::{Analyzer, Follow};
use crate::effect::{Effect, Sink, Writing};

impl Analyzer<'_> {
    /// Where `from` ends up when it is copied or moved to `to`, which may be a folder.
    pub fn destination(&self, from: &str, to: &str) -> String {
        if !to.ends_with('/') && self.kind(to) != Some(Kind::Folder) {
            return to.into();
        }
        let name = path::name(from.trim_end_matches('/'));
        path::join(to, &name.replace(|c| value::is_hole(c) && c != FRESH, &value::NAME.to_string()))
    }

    /// Moves `from` to exactly `to`.
    pub fn rename(&mut self, from: &str, to: &str) {
        self.transfer(from, to, true);
    }

    /// Copies `from` to exactly `to`. A folder is merged into one that is there.
    pub fn copy(&mut self, from: &str, to: &str) {
        self.transfer(from, to, false);
    }

    /// Keeps a copy of `word` under its name and `suffix`, as an editor does. An older such copy is no loss.
    pub fn back_up(&mut self, word: &str, suffix: &str) {
        if let Some(file) = self.local(word, Follow::Link).filter(|_| !suffix.is_empty()) {
            let copy = [&file, suffix].concat();
            let data = self.contents(&file);
            self.overwrite(&copy, Writing::Edit);
            self.leak(&data, &Sink::File(copy.clone()));
            self.duplicate(&file, &copy, false);
        }
    }

    fn transfer(&mut self, from: &str, to: &str, moved: bool) {
        let follow = if moved { Follow::No } else { Follow::Link };
        let data = self.contents(from);
        if moved {
            self.targets(from, follow).into_iter().for_each(|target| self.emit(Effect::Move(target)));
        }
        let (Some(source), Some(file)) = (self.local(from, follow), self.local(to, follow)) else {
            // `mv "$f.tmp" "$f"` puts a reworked copy back, whatever `$f` is.
            let is_beside = !value::is_known(to)
                && from.strip_prefix(to).is_some_and(|end| value::is_known(end) && !end.contains('/'));
            let is_edit = is_beside || self.is_made_from(&data, &self.absolute(to));
            return self.put(to, if is_edit { Writing::Edit } else { Writing::Replace }, &value::blur(&data));
        };
        if source == file {
            return;
        }
        let onto_folder = self.kind(&file) == Some(Kind::Folder);
        if onto_folder && moved && !self.children(&file).is_ok_and(|children| children.is_empty()) {
            // A move never replaces a folder that holds anything.
            return;
        }
        if onto_folder && !moved && self.kind(&source) == Some(Kind::Folder) {
            for (name, _) in self.children(&source).unwrap_or_default() {
                let (from, to) = (path::join(&source, &name), path::join(&file, &name));
                if !crate::folders::is_generated(&name) && !path::within(&file, &from) && self.spend() {
                    self.transfer(&from, &to, moved);
                }
            }
            return;
        }
        // A folder that lands under a hidden name may bring a host's settings with it.
        if path::name(&file).starts_with('.') {
            for (name, _) in self.children(&source).unwrap_or_default() {
                self.name(&path::join(&file, &name));
            }
        }
        if is_device(&file) {
            self.write(to, &data);
            if moved {
                self.delete(&[from], true);
            }
            return;
        }
        // Putting back a copy, or a reworked copy, is an edit.
        let reworked = self.is_made_from(&data, &file);
        self.overwrite(&file, if reworked { Writing::Edit } else { Writing::Replace });
        self.leak(&data, &Sink::File(file.clone()));
        self.fills(&file, &data);
        let certain = self.certain_kind(&source).is_some()
            && path::parent(&file).is_some_and(|folder| self.can_fill(folder));
        self.status = if certain { Status::Succeeds } else { Status::Either };
        self.duplicate(&source, &file, moved);
    }
}
