//! Writing files, and making directories and links.

use model::value::{self, FRESH};
use model::{Effect, Sink, Target, Writing, path};
use shell::Status;
use world::{Follow, Kind};

use super::sockets::socket_host;
use crate::analyzer::disk::Source;
use crate::analyzer::origin::Origin;
use crate::analyzer::overlay::Change;
use crate::analyzer::state::Analyzer;

/// Written text is kept in case it is run later. Past this size it is unknown.
const MAX_KEPT_BYTES: usize = 2 << 20;

impl Analyzer<'_> {
    /// Replaces a file's contents with `data`, or creates it.
    pub fn write(&mut self, word: &str, data: &str) {
        self.put(word, Writing::Replace, data);
    }

    /// Puts unknown contents in place of a file that is there. A directory would only be merged into.
    pub fn overwrite_if_file(&mut self, word: &str) {
        let is_file = |entry: Option<world::Entry>| entry.is_some_and(|entry| entry.kind == Kind::File);
        if self.local(word, Follow::Link).is_some_and(|file| self.disk().entry(&file).is_possibly(is_file)) {
            self.write(word, &value::unknown());
        }
    }

    pub fn append(&mut self, word: &str, data: &str) {
        self.put(word, Writing::Append, data);
    }

    /// Changes a file in place.
    pub fn edit(&mut self, word: &str) {
        self.put(word, Writing::Edit, &value::unknown());
    }

    pub fn put(&mut self, word: &str, how: Writing, data: &str) {
        if let Some(host) = socket_host(word) {
            self.on_socket = true;
            return self.send(host, data);
        }
        for mut target in self.targets(word, Follow::Link) {
            if let Target::Among { paths, .. } = &mut target {
                paths.retain(|file| self.kind(file) != Some(Kind::Directory));
            }
            let Target::Path(file) = &target else {
                self.emit(Effect::Write { target, how });
                continue;
            };

            self.overlay.truncated.retain(|open| open != file);
            self.fills(file, data);
            if matches!(file.as_str(), "/dev/stdout" | "/dev/stderr" | "/dev/tty")
                || matches!(word, "/dev/stdout" | "/dev/stderr")
            {
                self.show(data);
                continue;
            }
            let how =
                if how == Writing::Replace && self.is_made_from(data, file) { Writing::Edit } else { how };
            if how == Writing::Edit && self.kind(file).is_none() {
                self.emit(Effect::Write { target, how });
                continue;
            }
            let moved_from = self.overlay.moved_here(file).pop().filter(|_| how != Writing::Replace);
            let kept = match (how, self.written_text(file)) {
                (Writing::Append, Some(old)) => [old, data].concat(),
                (Writing::Edit, _) if value::tags(data).next().is_some() => data.to_owned(),
                (Writing::Edit, Some(old)) => old.to_owned(),
                (Writing::Append | Writing::Edit, None) if self.kind(file).is_some() => {
                    let old = match self.disk().source(file) {
                        Source::World(origin) => origin,
                        _ => file.clone(),
                    };
                    self.tag(Origin::Contents(old)) + if how == Writing::Append { data } else { "" }
                }
                _ => data.to_owned(),
            };
            self.overwrite(file, how);
            self.leak(data, &Sink::File(file.clone()));
            if !path::is_device(file) {
                let data = if kept.len() > MAX_KEPT_BYTES { value::opaque_tainted(&kept) } else { kept };
                self.change(file, Change::File { data, moved_from });
            }
        }
    }

    /// Notes a change to the disk, which has certainly happened only where the current command succeeds.
    pub(super) fn change(&mut self, file: &str, change: Change) {
        let flag = self.success_flag();
        self.overlay.record(file, change, flag);
    }

    /// Reports the text that a write puts in the file `word`, where that is wanted.
    pub fn fills(&mut self, word: &str, data: &str) {
        if self.extras.written_text
            && let Some(file) = self.local(word, Follow::Link)
        {
            let text = self.read_in(data);
            self.emit(Effect::Text { file, text });
        }
    }

    /// Reports a write to `file`, and the loss of whatever was moved there.
    pub(super) fn overwrite(&mut self, file: &str, how: Writing) {
        let absent = self.disk().is_absent(file);
        self.emit(Effect::Write {
            target: Target::Path(file.into()),
            how: if absent { Writing::Create } else { how },
        });
        if how == Writing::Replace {
            for origin in self.overlay.moved_here(file) {
                self.emit(Effect::Write { target: Target::Path(origin), how });
            }
        }
    }

    /// Returns whether `directory` certainly exists and is the user's to write in.
    pub(super) fn can_fill(&self, directory: &str) -> bool {
        let places = self.world.places();
        let own = places
            .temp
            .iter()
            .chain(&places.project)
            .chain([&places.home])
            .any(|own| path::within(directory, own));
        own && self.certain_kind(directory) == Some(Kind::Directory)
    }

    /// Makes a directory, and with `parents` those above it.
    pub fn make_directory(&mut self, word: &str, parents: bool) {
        self.name(word);
        let Some(directory) = self.local(word, Follow::Link) else { return };
        let missing: Vec<&str> =
            path::ancestors(&directory).take_while(|above| self.certain_kind(above).is_none()).collect();
        let base = missing.last().map_or(Some(directory.as_str()), |top| path::parent(top));
        if (parents || missing.len() == 1) && base.is_some_and(|base| self.can_fill(base)) {
            self.status = Status::Succeeds;
        }
        if parents || missing.len() == 1 {
            missing.iter().rev().for_each(|directory| self.change(directory, Change::Directory));
        }
    }

    /// Makes `word` a symbolic link. With `force` it replaces what is there.
    pub fn link(&mut self, points_to: &str, word: &str, force: bool) {
        match self.target(word, Follow::No) {
            Target::Path(file) if force || self.kind(&file).is_none() => {
                self.overwrite(&file, Writing::Replace);
                self.change(&file, Change::Link(points_to.into()));
            }
            target => self
                .emit(Effect::Write { target, how: if force { Writing::Replace } else { Writing::Create } }),
        }
    }

    pub fn change_mode(&mut self, word: &str, recursive: bool) {
        for target in self.targets(word, Follow::Link) {
            self.emit(Effect::ChangeMode { target, recursive });
        }
    }

    /// A name that nothing has, such as `mktemp` picks.
    pub fn fresh_name(&mut self) -> String {
        self.overlay.fresh_names += 1;
        format!("{FRESH}{}", self.overlay.fresh_names)
    }

    /// Returns the directory for temporary files.
    pub fn temp_directory(&self) -> String {
        let given =
            self.world.variable("TMPDIR").filter(|directory| directory.starts_with('/') && !self.is_remote());
        given.unwrap_or("/tmp").into()
    }

    /// A path from which `data` can be read.
    pub fn pipe(&mut self, data: String) -> String {
        let file = format!("/{}", self.fresh_name());
        self.change(&file, Change::File { data, moved_from: None });
        file
    }
}
