//! Writing files, and making folders and links.

use shell::Status;
use shell::value::{self, FRESH};
use world::{Kind, path};

use super::{is_device, socket_host};
use crate::analyzer::disk::{Change, Source};
use crate::analyzer::{Analyzer, Follow, Origin};
use crate::effect::{Effect, Sink, Target, Writing};

/// Written text is kept in case it is run later. Past this size it is unknown.
const LONGEST_KEPT: usize = 2 << 20;

impl Analyzer<'_> {
    /// Replaces a file's contents with `data`, or creates it.
    pub fn write(&mut self, word: &str, data: &str) {
        self.put(word, Writing::Replace, data);
    }

    /// Puts unknown contents in place of a file that is there. A folder would only be merged into.
    pub fn overwrite_if_file(&mut self, word: &str) {
        if self.kind(word) == Some(world::Kind::File) {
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
            if let Target::Among { folder, paths } = &mut target {
                paths.retain(|file| file == folder || self.kind(file) != Some(Kind::Folder));
            }
            let Target::Path(file) = &target else {
                self.emit(Effect::Write { target, how });
                continue;
            };
            self.disk.truncated.retain(|open| open != file);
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
            let moved_from = self.moved_here(file).pop().filter(|_| how != Writing::Replace);
            let kept = match (how, self.written_text(file)) {
                (Writing::Append, Some(old)) => [old, data].concat(),
                (Writing::Edit, _) if value::tags(data).next().is_some() => data.to_owned(),
                (Writing::Edit, Some(old)) => old.to_owned(),
                (Writing::Append | Writing::Edit, None) if self.kind(file).is_some() => {
                    let old = match self.source(file) {
                        Source::World(origin) => origin,
                        _ => file.clone(),
                    };
                    self.tag(Origin::Contents(old)) + if how == Writing::Append { data } else { "" }
                }
                _ => data.to_owned(),
            };
            self.overwrite(file, how);
            self.leak(data, &Sink::File(file.clone()));
            if !is_device(file) {
                let data = if kept.len() > LONGEST_KEPT { value::blur(&kept) } else { kept };
                self.change(file, Change::File { data, moved_from });
            }
        }
    }

    /// Reports the text that a write puts in the file `word`, where that is wanted.
    pub fn fills(&mut self, word: &str, data: &str) {
        if self.wanted.written_text
            && let Some(file) = self.local(word, Follow::Link)
        {
            let text = self.read_in(data);
            self.emit(Effect::Text { file, text });
        }
    }

    /// Reports a write to `file`, and the loss of whatever was moved there.
    pub(super) fn overwrite(&mut self, file: &str, how: Writing) {
        let absent = matches!(self.entry(file), Ok(None));
        self.emit(Effect::Write {
            target: Target::Path(file.into()),
            how: if absent { Writing::Create } else { how },
        });
        if how == Writing::Replace {
            for origin in self.moved_here(file) {
                self.emit(Effect::Write { target: Target::Path(origin), how });
            }
        }
    }

    /// Whether `folder` certainly exists and is the user's to write in.
    pub(super) fn can_fill(&self, folder: &str) -> bool {
        let places = self.world.places();
        let own = places
            .temp
            .iter()
            .chain(&places.project)
            .chain([&places.home])
            .any(|own| path::within(folder, own));
        own && self.certain_kind(folder) == Some(Kind::Folder)
    }

    /// Makes a folder, and with `parents` those above it.
    pub fn make_folder(&mut self, word: &str, parents: bool) {
        self.name(word);
        let Some(folder) = self.local(word, Follow::Link) else { return };
        let missing: Vec<&str> =
            path::ancestors(&folder).take_while(|above| self.certain_kind(above).is_none()).collect();
        let base = missing.last().map_or(Some(folder.as_str()), |top| path::parent(top));
        if (parents || missing.len() == 1) && base.is_some_and(|base| self.can_fill(base)) {
            self.status = Status::Succeeds;
        }
        if parents || missing.len() == 1 {
            missing.iter().rev().for_each(|folder| self.change(folder, Change::Folder));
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
        self.disk.fresh_names += 1;
        format!("{FRESH}{}", self.disk.fresh_names)
    }

    /// The folder for temporary files.
    pub fn temp_folder(&self) -> String {
        let given =
            self.world.variable("TMPDIR").filter(|folder| folder.starts_with('/') && !self.is_remote());
        given.unwrap_or("/tmp").into()
    }

    /// A path from which `data` can be read.
    pub fn pipe(&mut self, data: String) -> String {
        let file = format!("/{}", self.fresh_name());
        self.change(&file, Change::File { data, moved_from: None });
        file
    }
}
