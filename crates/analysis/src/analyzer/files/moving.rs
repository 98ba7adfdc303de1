//! Moving and copying files and directories.

use model::value::{self, FRESH};
use model::{Effect, Sink, Writing, path};
use shell::Status;
use world::{Follow, Kind};

use crate::analyzer::disk::Source;
use crate::analyzer::overlay::Change;
use crate::analyzer::state::Analyzer;

impl Analyzer<'_> {
    /// Where `from` ends up when it is copied or moved to `to`, which may be a directory.
    pub fn destination(&self, from: &str, to: &str) -> String {
        if !to.ends_with('/') && self.kind(to) != Some(Kind::Directory) {
            return to.into();
        }
        let name = path::name(from.trim_end_matches('/'));
        path::join(to, &name.replace(|c| value::is_hole(c) && c != FRESH, &value::NAME.to_string()))
    }

    /// Moves `from` to exactly `to`.
    pub fn rename(&mut self, from: &str, to: &str) {
        self.transfer(from, to, true);
    }

    /// Copies `from` to exactly `to`. A directory is merged into one that is there.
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
            return self.put(
                to,
                if is_edit { Writing::Edit } else { Writing::Replace },
                &value::opaque_tainted(&data),
            );
        };
        if source == file {
            return;
        }
        let onto_directory = self.kind(&file) == Some(Kind::Directory);
        if onto_directory
            && moved
            && self.disk().children(&file).is_certainly(|children| !children.is_empty())
        {
            // A move never replaces a directory that holds anything.
            return;
        }
        if onto_directory && !moved && self.kind(&source) == Some(Kind::Directory) {
            for (name, _) in self.children(&source) {
                let (from, to) = (path::join(&source, &name), path::join(&file, &name));
                if !model::directories::is_generated(&name) && !path::within(&file, &from) && self.spend() {
                    self.transfer(&from, &to, moved);
                }
            }
            return;
        }
        // A directory that lands under a hidden name may bring a host's settings with it.
        if path::name(&file).starts_with('.') {
            for (name, _) in self.children(&source) {
                self.name(&path::join(&file, &name));
            }
        }
        if path::is_device(&file) {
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
            && path::parent(&file).is_some_and(|directory| self.can_fill(directory));
        self.status = if certain { Status::Succeeds } else { Status::Either };
        self.duplicate(&source, &file, moved);
    }

    /// Makes `to` hold what `from` holds, the call's own changes below it included.
    fn duplicate(&mut self, from: &str, to: &str, moved: bool) {
        let copy = |change: &Change| match change {
            Change::Copied { origin, moved: was } => {
                Change::Copied { origin: origin.clone(), moved: moved && *was }
            }
            Change::File { data, moved_from } => {
                Change::File { data: data.clone(), moved_from: moved_from.clone().filter(|_| moved) }
            }
            change => change.clone(),
        };
        let mut top = match self.disk().source(from) {
            Source::World(origin) => Change::Copied {
                moved: moved && (origin == from || self.overlay.moved_here(from).contains(&origin)),
                origin,
            },
            Source::Made(change) => copy(change),
            Source::Nowhere => Change::File { data: value::unknown(), moved_from: None },
        };
        if let Change::File { moved_from: moved_from @ None, .. } = &mut top {
            *moved_from = moved.then(|| from.to_owned());
        }
        let inner = self.overlay.below(from).filter(|(file, _)| *file != from);
        let inner: Vec<_> =
            inner.map(|(file, (change, _))| ([to, &file[from.len()..]].concat(), copy(change))).collect();
        if moved {
            self.change(from, Change::Gone);
        }
        self.change(to, top);
        inner.into_iter().for_each(|(file, change)| self.change(&file, change));
    }
}
