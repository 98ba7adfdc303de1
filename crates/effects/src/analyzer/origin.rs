//! Where unknown text comes from. Each origin is a tag in a value, and is looked into only on demand.

use std::rc::Rc;

use shell::value::{self, UNKNOWN};
use world::{ProcessQuery, path};

use super::Analyzer;
use crate::effect::Secret;
use crate::options::listed;
use crate::programs::find::Search;

/// These change a file that they are given, and print only a report.
const IN_PLACE_BY_DEFAULT: &str = "rustfmt black ruff isort patch eslint cargo";

#[derive(Clone)]
pub enum Origin {
    /// The text of the world's file at this path, or some of its lines.
    Contents(String),
    /// Text that may be a reworking of these files. Each is absolute, and may have holes.
    MadeFrom(Rc<[String]>),
    Secret(Secret),
    /// A dump of the environment, with the names that the call itself has exported.
    Environment(Rc<[String]>),
    /// Text that would be unseen code if it were run, such as "downloaded code".
    Unseen(&'static str),
    /// What a version manager prints for `eval`.
    ShellSetup,
    /// Process ids.
    Processes(ProcessQuery),
    /// Any of these words.
    List(Rc<[String]>),
    /// Any of the paths that one action of a `find` gets.
    Found(Rc<Search>, usize),
    /// Any of the visible names in this folder.
    Names(String),
    /// Any of the tracked files below `folder` that match one of `patterns`, as seen from there.
    Tracked {
        folder: String,
        patterns: Rc<[String]>,
    },
    /// Those items of another list that match a regular expression, or with `inverted` do not.
    Matching {
        list: Rc<Origin>,
        regex: String,
        inverted: bool,
    },
    /// `words` are all that `folder/*` expands to.
    Sweep {
        folder: String,
        words: Rc<[String]>,
    },
}

impl Analyzer<'_> {
    pub fn tag(&mut self, origin: Origin) -> String {
        self.origins.push((origin, self.site.span, self.by.clone()));
        value::tag(self.origins.len() - 1).unwrap_or(UNKNOWN).into()
    }

    pub fn origins<'s>(&'s self, text: &'s str) -> impl Iterator<Item = &'s Origin> {
        value::tags(text).filter_map(|index| self.origins.get(index)).map(|(origin, ..)| origin)
    }

    /// The origin of `text`, where it is that and nothing else.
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
            return value::blur(&words.concat());
        }
        self.tag(Origin::List(words.into()))
    }

    /// The values that `word` stands for: itself, unless it holds a tag for a list.
    pub fn spread(&mut self, word: &str) -> Vec<String> {
        for hole in value::holes(word) {
            let origin = value::tag_index(hole).and_then(|index| self.origins.get(index)).cloned();
            if let Some(items) = origin.and_then(|(origin, ..)| self.items(&origin)) {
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
            Origin::Found(search, action) => Some(search.paths(self, *action)),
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
            Origin::Names(folder) => {
                let names = self.children(folder).ok()?.into_iter().map(|(name, _)| name);
                Some(names.filter(|name| !name.starts_with('.')).collect())
            }
            Origin::Tracked { folder, patterns } => {
                let files = self.world.tracked(self.world.repo_of(folder)?, folder).ok()?;
                let wanted = |name: &&str| {
                    let fits = |pattern: &String| {
                        shell::pattern::matches(pattern, name) || path::within(name, pattern)
                    };
                    patterns.is_empty() || patterns.iter().any(|pattern| pattern == "." || fits(pattern))
                };
                Some(
                    files
                        .iter()
                        .filter_map(|file| path::relative(file, folder))
                        .filter(wanted)
                        .map(String::from)
                        .collect(),
                )
            }
            _ => None,
        }
    }

    /// Whether `data` is the file `file` reworked, so that putting it there is an edit.
    pub(super) fn is_made_from(&self, data: &str, file: &str) -> bool {
        self.origins(data).any(|origin| match origin {
            Origin::Contents(source) => source == file,
            Origin::MadeFrom(sources) => sources.iter().any(|source| source == file),
            _ => false,
        })
    }

    /// What a program prints whose output is not known, but is kept: perhaps its input, reworked.
    pub fn reworking(&mut self, arguments: &[String], stdin: &str) -> String {
        let edits_in_place = |word: &String| listed("--write -w -i --in-place --fix", word);
        if !self.site.manner.output_redirected || arguments.iter().any(edits_in_place) {
            return value::unknown();
        }
        let most = if listed(IN_PLACE_BY_DEFAULT, &self.by) { 0 } else { 8 };
        let named = arguments.iter().filter(|word| word.contains('.') && !word.starts_with('-')).take(most);
        let piped = self
            .origins(stdin)
            .filter_map(|it| if let Origin::Contents(file) = it { Some(file.clone()) } else { None });
        let files = named.map(|word| self.absolute(word)).chain(piped);
        let files: Rc<[String]> = files.filter(|file| !self.disk.truncated.contains(file)).collect();
        value::unknown() + &if files.is_empty() { String::new() } else { self.tag(Origin::MadeFrom(files)) }
    }

    fn lines_of(&self, file: &str) -> Option<Vec<String>> {
        if self.is_secret(file) {
            return None;
        }
        Some(value::from_text(&self.world.read(file).ok()?).lines().map(String::from).collect())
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

    pub(super) fn note_sweep(&mut self, folder: &str, words: &[String]) {
        self.tag(Origin::Sweep { folder: self.absolute(folder), words: words.into() });
    }

    /// The folders whose whole visible contents are among `words`.
    pub(super) fn swept(&self, words: &[&str]) -> Vec<String> {
        let sweeps = self.origins.iter().rev().take(16).filter_map(|(origin, ..)| match origin {
            Origin::Sweep { folder, words: all } => Some((folder, all)),
            _ => None,
        });
        let covers = |folder: &str, all: &[String]| {
            let mut ends = [all.first(), all.last()].into_iter().flatten();
            ends.all(|end| words.contains(&end.as_str()) && path::parent(&self.absolute(end)) == Some(folder))
                && all.len() <= words.len()
        };
        sweeps.filter(|(folder, all)| covers(folder, all)).map(|(folder, _)| folder.clone()).collect()
    }
}
