//! Turns the words of a command into paths and targets.

use model::value::{NAME, is_open};
use model::{Fact, Target, Unknown, path};
use world::{Entry, Follow, Kind};

use super::origin::Origin;
use super::state::Analyzer;

impl Analyzer<'_> {
    pub fn home(&self) -> &str {
        if self.is_remote() { "~" } else { &self.world.places().home }
    }

    /// `path` with a leading `~` spelled out.
    pub fn expand_home(&self, path: &str) -> String {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => [self.home(), rest].concat(),
            _ => path.into(),
        }
    }

    /// Runs `body` with `directory` as the working directory.
    pub fn in_directory<T>(&mut self, directory: Option<&str>, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.site.cwd.clone();
        if let Some(directory) = directory {
            self.site.cwd = self.absolute(directory).into();
        }
        let result = body(self);
        self.site.cwd = outer;
        result
    }

    /// `word` from the current directory, with `.` and `..` taken as text, as `cd` does.
    pub fn absolute(&self, word: &str) -> String {
        let joined = self.anchored(word);
        let mut parts: Vec<&str> = Vec::new();
        for (index, part) in joined.split('/').enumerate() {
            match (part, parts.last()) {
                ("" | ".", _) if index > 0 => {}
                ("..", Some(&"")) => {}
                ("..", Some(last)) if *last != "~" && *last != ".." && !last.contains(is_open) => {
                    parts.truncate(parts.len() - 1)
                }
                _ => parts.push(part),
            }
        }
        if parts == [""] { "/".into() } else { parts.join("/") }
    }

    fn anchored(&self, word: &str) -> String {
        let open = word.starts_with(|c| is_open(c) && c != NAME);
        let from_home = self.is_remote() && (word == "~" || word.starts_with("~/"));
        if word.starts_with('/') || open || from_home {
            word.into()
        } else {
            path::join(&self.site.cwd, word)
        }
    }

    pub fn target(&self, word: &str, follow: Follow) -> Target {
        let mut full = self.anchored(word);
        if let Some(place) = &self.report.remote {
            let inside = self.absolute(word);
            let mounted =
                |(from, to): &(String, String)| Some(path::join(to, path::relative(&inside, from)?));
            match place.mounts.iter().find_map(mounted) {
                Some(outside) => full = outside,
                None => return Target::Remote(inside),
            }
        }
        let Some(hole) = full.find(is_open) else { return Target::Path(self.resolve(&full, follow)) };
        match full[..hole].rfind('/') {
            Some(slash) if !full[slash..].split('/').any(|part| part == "..") => {
                let directory = self.resolve(&full[..=slash], Follow::Link);
                let pattern = &full[slash + 1..];
                let unlisted = self.origins(pattern).find_map(|origin| match origin {
                    Origin::Unlisted(cause) => Some(Fact::Unknown(cause.clone())),
                    _ => None,
                });
                match unlisted.unwrap_or_else(|| self.candidates(&directory, pattern)) {
                    Fact::Known(paths) => Target::Among { directory, paths },
                    Fact::Unknown(cause) => Target::Unlisted { directory, pattern: pattern.into(), cause },
                }
            }
            _ => Target::Unbounded(full),
        }
    }

    /// Returns the path on this machine that `word` certainly names.
    pub fn local(&self, word: &str, follow: Follow) -> Option<String> {
        if word.is_empty() || word.contains(is_open) {
            return None;
        }
        match self.target(word, follow) {
            Target::Path(file) => Some(file),
            _ => None,
        }
    }

    pub fn is_scratch(&self, word: &str) -> bool {
        self.local(word, Follow::Link)
            .is_some_and(|file| model::directories::is_scratch(self.world.places(), &file))
    }

    /// Resolves an absolute path as the kernel would. What does not exist is taken as written.
    pub fn resolve(&self, absolute: &str, follow: Follow) -> String {
        // The call may have written below a directory that some program of its made unseen.
        let implied = |part: &str| {
            self.overlay.below(part).next().map(|_| Entry {
                kind: Kind::Directory,
                size: 0,
                target: None,
                spelling: None,
            })
        };
        let look_up = |part: &str| self.disk().entry(part).map(|entry| entry.or_else(|| implied(part)));
        world::resolve_with(absolute, follow, look_up, |unknown| _ = self.known::<()>(Fact::Unknown(unknown)))
    }

    /// Returns what is at `file`. A path that the gate may not look at is judged by its name, and the
    /// rules on losing work ask about it.
    fn look_up(&self, file: &str) -> Option<Entry> {
        match self.disk().entry(file) {
            Fact::Unknown(Unknown { denied: true, .. }) => None,
            fact => self.known(fact)?,
        }
    }

    /// Returns what `word` names on this machine, following links.
    pub fn kind(&self, word: &str) -> Option<Kind> {
        Some(self.look_up(&self.local(word, Follow::Link)?)?.kind)
    }

    /// Like [`Self::kind`], but not for what an earlier command may have failed to make or may have removed.
    pub fn certain_kind(&self, word: &str) -> Option<Kind> {
        let file = self.local(word, Follow::Link).filter(|file| !self.disk().is_doubtful(file))?;
        Some(self.look_up(&file)?.kind)
    }

    /// Returns the names in a directory. Where they are unknown, that is reported, and only the notable ones are returned.
    pub fn children(&self, directory: &str) -> Vec<(String, Kind)> {
        self.known(self.disk().children(directory)).unwrap_or_else(|| self.notable_children(directory))
    }

    /// Returns what this call has changed below `directory`, and the secrets that earlier calls wrote there.
    pub fn written_below(&self, directory: &str) -> Vec<String> {
        let earlier = self.known(self.world.written_secrets()).unwrap_or_default();
        let earlier = earlier.iter().filter(|file| path::within(file, directory));
        self.overlay.below(directory).map(|(file, _)| file).chain(earlier).cloned().collect()
    }
}
