//! Reading, writing, deleting and moving files.

use shell::Status;
use shell::value::{self, FRESH, UNKNOWN};
use world::{Kind, path};

use super::disk::{Change, Source};
use super::{Analyzer, Follow, Origin};
use crate::effect::{Effect, Secret, Sink, Target, Writing};
use crate::secrets;

/// Written text is kept in case it is run later. Past this size it is unknown.
const LONGEST_KEPT: usize = 2 << 20;

impl Analyzer<'_> {
    /// Every target that `word` stands for.
    pub fn targets(&mut self, word: &str, follow: Follow) -> Vec<Target> {
        let mut words = self.spread(word);
        if matches!(self.sole_origin(word), Some(Origin::Contents(_))) {
            // A shell or `xargs` would also cut a file's lines at their blanks.
            let pieces: Vec<String> =
                words.iter().flat_map(|line| line.split(' ').map(String::from)).collect();
            words.extend(pieces);
        }
        words.iter().filter(|word| !word.is_empty()).map(|word| self.target(word, follow)).collect()
    }

    /// Reads a file, and returns a value that stands for its text.
    pub fn contents(&mut self, word: &str) -> String {
        if let Some(host) = socket_host(word) {
            self.on_socket = true;
            return self.fetch(host);
        }
        // Searching a whole tree only to learn that ordinary files are read would be a waste.
        let pointless = |origin: &Origin| match origin {
            Origin::Found(search, _) => !search.is_pointed(),
            origin => matches!(origin, Origin::Tracked { .. }),
        };
        if self.origins(word).any(pointless) {
            return value::unknown();
        }
        self.targets(word, Follow::Link).into_iter().map(|target| self.read_target(word, target)).collect()
    }

    fn read_target(&mut self, word: &str, target: Target) -> String {
        let text = match &target {
            Target::Path(file) if file == "/dev/null" || self.disk.truncated.contains(file) => String::new(),
            Target::Path(file) if file.starts_with("/proc/") && file.ends_with("/environ") => {
                self.environment_dump(&Default::default())
            }
            Target::Path(file) => match self.source(file) {
                Source::Made(Change::File { data, .. }) => data.clone(),
                Source::World(origin)
                    if self.is_secret(&origin) || !secrets::is_secret_file(&self.absolute(word)) =>
                {
                    self.tag(Origin::Contents(origin))
                }
                // A secret's name on a link or a copy, whatever it holds.
                _ => self.named_contents(&self.absolute(word)),
            },
            Target::Remote(file) => self.named_contents(file),
            Target::Among { .. } | Target::Unbounded(_) => self.named_contents(&self.absolute(word)),
        };
        self.emit(Effect::Read(target));
        text
    }

    /// The text of a file that is known only by its name.
    fn named_contents(&mut self, file: &str) -> String {
        let name = file.trim_end_matches(value::is_hole);
        if secrets::is_secret_file(name)
            || (name != file && secrets::is_secret_folder(name.trim_end_matches('/')))
        {
            return self.tag(Origin::Secret(Secret::File(file.into())));
        }
        value::unknown()
    }

    /// Like [`Self::contents`], but a folder stands for all that it holds, as in an archive or an upload.
    /// `left_out` holds name patterns.
    pub fn contents_below(&mut self, word: &str, left_out: &[&str]) -> String {
        let mut text = self.contents(word);
        let Some(folder) = self.local(word, Follow::Link) else { return text };
        for (name, _) in self.children(&folder).unwrap_or_default() {
            let child = path::join(&folder, &name);
            let skipped = left_out
                .iter()
                .any(|pattern| shell::pattern::matches(path::name(pattern.trim_end_matches('/')), &name));
            if !skipped && self.is_secret(&child) {
                text += &self.tag(Origin::Contents(child));
            }
        }
        text
    }

    /// The text of a file that the call has written itself.
    pub(super) fn written_text(&self, file: &str) -> Option<&str> {
        match self.source(file) {
            Source::Made(Change::File { data, .. }) => Some(data),
            _ => None,
        }
    }

    /// Reports that `word` is handed to something as a path. Only the paths that hold settings matter
    /// for that, so the others are not even resolved.
    pub fn name(&mut self, word: &str) {
        let hidden = |text: &str| text.split('/').any(|part| part.len() > 2 && part.starts_with('.'));
        if (hidden(word) || hidden(&self.site.cwd) || word.starts_with("/etc/")) && !word.is_empty() {
            self.emit(Effect::Name(self.target(word, Follow::Link)));
        }
    }

    /// Replaces a file's contents with `data`, or creates it.
    pub fn write(&mut self, word: &str, data: &str) {
        self.put(word, Writing::Replace, data);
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
            let reworked = |origin: &Origin| matches!(origin, Origin::Contents(source) if source == file);
            let how =
                if how == Writing::Replace && self.origins(data).any(reworked) { Writing::Edit } else { how };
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
            if !file.starts_with("/dev/") || file.starts_with("/dev/shm/") {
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
    fn overwrite(&mut self, file: &str, how: Writing) {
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
                self.delete_target(target, recursive, Vec::new());
            }
        }
    }

    pub fn delete_target(&mut self, mut target: Target, recursive: bool, mut spared: Vec<String>) {
        let is_folder =
            |file: &str| matches!(self.entry(file), Ok(Some(entry)) if entry.kind == Kind::Folder);
        let file = match &mut target {
            Target::Path(file) if !recursive && is_folder(file) => return,
            Target::Path(file) => file.clone(),
            Target::Among { paths, .. } => {
                paths.retain(|file| recursive || !is_folder(file));
                return self.emit(Effect::Delete { target, spared });
            }
            Target::Unbounded(_) | Target::Remote(_) => return self.emit(Effect::Delete { target, spared }),
        };
        spared.extend(self.gone_from(&file));
        let whole = spared.is_empty();
        self.emit(Effect::Delete { target, spared });
        for origin in self.moved_here(&file) {
            self.emit(Effect::Delete { target: Target::Path(origin), spared: Vec::new() });
        }
        if whole {
            self.change(&file, Change::Gone);
        }
    }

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

    fn transfer(&mut self, from: &str, to: &str, moved: bool) {
        let follow = if moved { Follow::No } else { Follow::Link };
        let data = self.contents(from);
        if moved {
            self.targets(from, follow).into_iter().for_each(|target| self.emit(Effect::Move(target)));
        }
        let (Some(source), Some(file)) = (self.local(from, follow), self.local(to, follow)) else {
            return self.write(to, &value::blur(&data));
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
        if file.starts_with("/dev/") && !file.starts_with("/dev/shm/") {
            self.write(to, &data);
            return self.delete(if moved { std::slice::from_ref(&from) } else { &[] }, true);
        }
        // Putting back a copy, or a reworked copy, is an edit.
        let reworked =
            self.origins(&data).any(|origin| matches!(origin, Origin::Contents(old) if *old == file));
        self.overwrite(&file, if reworked { Writing::Edit } else { Writing::Replace });
        self.leak(&data, &Sink::File(file.clone()));
        self.fills(&file, &data);
        let certain = self.certain_kind(&source).is_some()
            && path::parent(&file).is_some_and(|folder| self.can_fill(folder));
        self.status = if certain { Status::Succeeds } else { Status::Either };
        self.duplicate(&source, &file, moved);
    }

    /// Whether `folder` certainly exists and is the user's to write in.
    fn can_fill(&self, folder: &str) -> bool {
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

/// The host of bash's `/dev/tcp/HOST/PORT`.
fn socket_host(word: &str) -> Option<&str> {
    word.strip_prefix("/dev/tcp/").or_else(|| word.strip_prefix("/dev/udp/"))?.split('/').next()
}
