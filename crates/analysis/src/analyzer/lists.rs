//! Tags unknown text with its origin, and expands a tag into the values that it stands for.

use std::rc::Rc;

use model::value::{self, UNKNOWN};
use model::words::listed;
use model::{Fact, Gap, Unknown, path};
use world::Kind;

use super::origin::{Origin, Tagged};
use super::state::Analyzer;

/// These change a file that they are given, and print only a report.
const IN_PLACE_BY_DEFAULT: &str = "rustfmt black ruff isort patch eslint cargo";

impl Analyzer<'_> {
    /// Returns a value that stands for unknown text from `origin`.
    pub fn tag(&mut self, origin: Origin) -> String {
        let tag = self.origins.add(Tagged { origin, span: self.site.span, by: self.report.by.clone() });
        if tag.is_none() {
            // Text without its tag would no longer be known for a secret.
            self.gap(Gap::Limit("it handles over 65,000 separate files and outputs"));
        }
        tag.unwrap_or(UNKNOWN).into()
    }

    /// Returns a value that stands for any path, at any depth, that could not be listed.
    pub(super) fn unlisted(&mut self, cause: Unknown) -> String {
        format!("{}{}", value::NAME, self.tag(Origin::Unlisted(cause)))
    }

    /// Returns whether `words` may be none at all, because each stands only for what could not be listed.
    pub fn may_be_none(&self, words: &[impl AsRef<str>]) -> bool {
        words
            .iter()
            .all(|word| self.origins(word.as_ref()).any(|origin| matches!(origin, Origin::Unlisted(_))))
    }

    pub fn origins<'s>(&'s self, text: &'s str) -> impl Iterator<Item = &'s Origin> {
        self.origins.of(text)
    }

    /// Returns the origin of `text`, where it is that and nothing else.
    pub fn sole_origin(&self, text: &str) -> Option<Origin> {
        let text = text.trim();
        self.origins(text).next().filter(|_| text.chars().nth(1).is_none()).cloned()
    }

    /// One value that stands for any of `words`.
    pub fn any_of(&mut self, mut words: Vec<String>) -> String {
        if words.len() == 1 {
            return words.swap_remove(0);
        }
        // A list would hide the tags of its items, and with them a secret.
        if words.iter().any(|word| self.secrets_in(word).next().is_some()) {
            return value::opaque_tainted(&words.concat());
        }
        self.tag(Origin::List(words.into()))
    }

    /// Returns the values that `word` stands for: itself, unless it holds a tag for a list.
    pub fn spread(&mut self, word: &str) -> Vec<String> {
        for hole in value::holes(word) {
            let origin = value::tag_index(hole).and_then(|index| self.origins.get(index));
            if let Some(items) =
                origin.map(|tagged| tagged.origin.clone()).and_then(|origin| self.items(&origin))
            {
                let mut words: Vec<String> = items.iter().map(|item| word.replace(hole, item)).collect();
                let (before, after) = word.split_once(hole).unwrap_or_default();
                // Reworked text may be anything, and `"$none"/*` is not nothing.
                let sweeps =
                    after.ends_with(value::NAME) && after.chars().all(|c| c == '/' || c == value::NAME);
                if before.ends_with(UNKNOWN) || (items.is_empty() && sweeps) {
                    words.push(word.replace(hole, &value::unknown()));
                }
                let further = |word: String| {
                    if !value::is_known(&word) && self.spend() { self.spread(&word) } else { vec![word] }
                };
                return words.into_iter().flat_map(further).collect();
            }
        }
        vec![word.into()]
    }

    fn items(&mut self, origin: &Origin) -> Option<Vec<String>> {
        match origin {
            Origin::List(words) => Some(words.to_vec()),
            Origin::Found(search, action) => Some(self.found_by(search, *action)),
            Origin::Contents(file) => {
                Some(self.lines_of(file)?.into_iter().filter(|line| !line.is_empty()).collect())
            }
            Origin::Matching { list, regex, inverted } => {
                let (mut items, regex) = (self.items(list)?, regex_lite::Regex::new(regex).ok());
                items.retain(|item| {
                    !value::is_known(item) || regex.as_ref().is_none_or(|it| it.is_match(item) != *inverted)
                });
                Some(items)
            }
            Origin::Names(directory) => Some(match self.disk().children(directory) {
                Fact::Known(children) => {
                    children.into_iter().map(|(name, _)| name).filter(|name| !name.starts_with('.')).collect()
                }
                Fact::Unknown(cause) => vec![self.unlisted(cause)],
            }),
            Origin::Tracked { directory, patterns } => {
                let files =
                    self.known(self.world.tracked(self.known(self.world.repo_of(directory))??, directory))?;
                let wanted = |name: &&str| {
                    let fits = |pattern: &String| {
                        model::pattern::matches(pattern, name) || path::within(name, pattern)
                    };
                    patterns.is_empty() || patterns.iter().any(|pattern| pattern == "." || fits(pattern))
                };
                Some(
                    files
                        .iter()
                        .filter_map(|file| path::relative(file, directory))
                        .filter(wanted)
                        .map(String::from)
                        .collect(),
                )
            }
            _ => None,
        }
    }

    /// Returns whether `data` is the file `file` reworked, so that putting it there is an edit.
    pub(super) fn is_made_from(&self, data: &str, file: &str) -> bool {
        self.origins(data).any(|origin| match origin {
            Origin::Contents(source) => source == file,
            Origin::MadeFrom(sources) => sources.iter().any(|source| source == file),
            _ => false,
        })
    }

    /// Returns what a program prints whose output is not known, but is kept: perhaps its input, reworked.
    pub fn reworking(&mut self, arguments: &[String], stdin: &str) -> String {
        let edits_in_place = |word: &String| listed("--write -w -i --in-place --fix", word);
        if !self.site.context.output_redirected || arguments.iter().any(edits_in_place) {
            return value::unknown();
        }
        let most = if listed(IN_PLACE_BY_DEFAULT, &self.report.by) { 0 } else { 8 };
        let named = arguments.iter().filter(|word| word.contains('.') && !word.starts_with('-')).take(most);
        let piped = self
            .origins(stdin)
            .filter_map(|it| if let Origin::Contents(file) = it { Some(file.clone()) } else { None });
        let files = named.map(|word| self.absolute(word)).chain(piped);
        let files: Rc<[String]> = files.filter(|file| !self.overlay.truncated.contains(file)).collect();
        value::unknown() + &if files.is_empty() { String::new() } else { self.tag(Origin::MadeFrom(files)) }
    }

    fn lines_of(&self, file: &str) -> Option<Vec<String>> {
        if self.is_secret(file) {
            return None;
        }
        // A file that is missing or too large stays an unknown value, which asks wherever it matters.
        if !self
            .known(self.world.entry(file))?
            .is_some_and(|entry| entry.kind == Kind::File && entry.size <= world::MAX_TEXT)
        {
            return None;
        }
        Some(value::from_text(&self.known(self.world.read(file))?).lines().map(String::from).collect())
    }

    /// `text` with the files whose contents it stands for read in. Secret files stay closed.
    pub fn read_in(&mut self, text: &str) -> String {
        let mut whole = text.to_owned();
        for hole in value::holes(text) {
            let lines = match self.sole_origin(&hole.to_string()) {
                Some(Origin::Contents(file)) => self.lines_of(&file),
                Some(Origin::List(words)) => Some(words.to_vec()),
                _ => None,
            };
            if let Some(lines) = lines {
                whole = whole.replace(hole, &lines.join("\n"));
            }
        }
        whole
    }

    pub(super) fn note_sweep(&mut self, directory: &str, words: &[String]) {
        self.tag(Origin::Sweep { directory: self.absolute(directory), words: words.into() });
    }

    /// Returns the directories whose whole visible contents are among `words`.
    pub(super) fn swept(&self, words: &[&str]) -> Vec<String> {
        let sweeps = self.origins.newest_first().take(16).filter_map(|origin| match origin {
            Origin::Sweep { directory, words: all } => Some((directory, all)),
            _ => None,
        });
        let covers = |directory: &str, all: &[String]| {
            let mut ends = [all.first(), all.last()].into_iter().flatten();
            ends.all(|end| {
                words.contains(&end.as_str()) && path::parent(&self.absolute(end)) == Some(directory)
            }) && all.len() <= words.len()
        };
        sweeps
            .filter(|(directory, all)| covers(directory, all))
            .map(|(directory, _)| directory.clone())
            .collect()
    }
}
