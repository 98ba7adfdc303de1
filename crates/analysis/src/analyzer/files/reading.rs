//! Naming and reading files.

use model::{Effect, Fact, Secret, Target, directories, path, secrets, value};
use world::Follow;

use super::sockets::socket_host;
use crate::analyzer::disk::Source;
use crate::analyzer::origin::Origin;
use crate::analyzer::overlay::Change;
use crate::analyzer::state::Analyzer;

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
            Origin::Matching { list, .. } => matches!(**list, Origin::Tracked { .. }),
            origin => matches!(origin, Origin::Tracked { .. }),
        };
        let text = if self.origins(word).any(pointless) {
            value::unknown()
        } else {
            self.targets(word, Follow::Link)
                .into_iter()
                .map(|target| self.read_target(word, target))
                .collect()
        };
        if value::is_known(word) || text != value::unknown() || word == value::unknown() {
            return text;
        }
        text + &self.tag(Origin::MadeFrom([self.absolute(word)].into()))
    }

    fn read_target(&mut self, word: &str, target: Target) -> String {
        let text = match &target {
            Target::Path(file) if file == "/dev/null" || self.overlay.truncated.contains(file) => {
                String::new()
            }
            Target::Path(file) if file.starts_with("/proc/") && file.ends_with("/environ") => {
                self.environment_dump(&Default::default())
            }
            Target::Path(file) => match self.disk().source(file) {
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
            Target::Unlisted { directory, pattern, cause } => {
                let file = path::join(directory, pattern);
                if secrets::could_be_secret_file(&file) && self.can_reach(cause) {
                    self.tag(Origin::Secret(Secret::File(file)))
                } else {
                    value::unknown()
                }
            }
            Target::Among { .. } | Target::Unbounded(_) => self.named_contents(&self.absolute(word)),
        };
        self.emit(Effect::Read(target));
        text
    }

    /// Returns the text of a file that is known only by its name.
    fn named_contents(&mut self, file: &str) -> String {
        let name = file.trim_end_matches(value::is_hole);
        if secrets::is_secret_file(name)
            || (name != file && secrets::is_secret_directory(name.trim_end_matches('/')))
        {
            return self.tag(Origin::Secret(Secret::File(file.into())));
        }
        value::unknown()
    }

    /// Like [`Self::contents`], but a directory stands for all that it holds, as in an archive or an upload.
    /// `left_out` holds name patterns.
    pub fn contents_below(&mut self, word: &str, left_out: &[&str]) -> String {
        let mut text = self.contents(word);
        let Some(directory) = self.local(word, Follow::Link) else { return text };
        let children = match self.disk().children(&directory) {
            Fact::Known(children) => children,
            Fact::Unknown(cause) => {
                let any_child = path::join(&directory, &self.unlisted(cause));
                return text + &self.contents(&any_child);
            }
        };
        for (name, _) in children {
            let child = path::join(&directory, &name);
            if !directories::is_left_out(left_out, &name) && self.is_secret(&child) {
                text += &self.tag(Origin::Contents(child));
            }
        }
        text
    }

    /// Returns the text of a file that the call has written itself.
    pub fn written_text(&self, file: &str) -> Option<&str> {
        match self.disk().source(file) {
            Source::Made(Change::File { data, .. }) => Some(data),
            _ => None,
        }
    }

    /// Like [`Self::name`], for a program that only lists: a glob over a directory names no more than the directory.
    pub fn list(&mut self, word: &str) {
        self.name(if self.globbed.contains(word) { path::parent(word).unwrap_or(".") } else { word });
    }

    /// Reports that `word` is handed to something as a path. Only the paths that hold settings matter
    /// for that, so the others are not even resolved.
    pub fn name(&mut self, word: &str) {
        let hidden = |text: &str| text.split('/').any(|part| part.len() > 2 && part.starts_with('.'));
        if (hidden(word) || hidden(&self.site.cwd) || word.starts_with("/etc/")) && !word.is_empty() {
            self.emit(Effect::Name(self.target(word, Follow::Link)));
        }
    }
}
