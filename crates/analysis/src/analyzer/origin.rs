//! Where unknown text comes from. Each origin is a tag in a value, and is looked into only on demand.

use std::rc::Rc;
use std::sync::Arc;

use model::{ProcessQuery, Secret, Span, Unknown, value};

use super::search::Search;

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
    /// Any of the paths, at any depth, that a glob or a search could not list.
    Unlisted(Unknown),
    /// Any of the visible names in this directory.
    Names(String),
    /// Any of the tracked files below `directory` that match one of `patterns`, as seen from there.
    Tracked {
        directory: String,
        patterns: Rc<[String]>,
    },
    /// Those items of another list that match a regular expression, or with `inverted` do not.
    Matching {
        list: Rc<Origin>,
        regex: String,
        inverted: bool,
    },
    /// `words` are all that `directory/*` expands to.
    Sweep {
        directory: String,
        words: Rc<[String]>,
    },
}

/// An origin, and the command that produced it.
pub struct Tagged {
    pub origin: Origin,
    pub span: Span,
    pub by: Arc<str>,
}

/// The meaning of each tag in the call's values.
#[derive(Default)]
pub struct Origins(Vec<Tagged>);

impl Origins {
    /// Returns a new tag for `tagged`, or `None` once all tags are used up.
    pub fn add(&mut self, tagged: Tagged) -> Option<char> {
        let tag = value::tag(self.0.len())?;
        self.0.push(tagged);
        Some(tag)
    }

    pub fn get(&self, index: usize) -> Option<&Tagged> {
        self.0.get(index)
    }

    /// Returns the origins of the tags in `text`.
    pub fn of<'o>(&'o self, text: &'o str) -> impl Iterator<Item = &'o Origin> {
        value::tags(text).filter_map(|index| self.get(index)).map(|tagged| &tagged.origin)
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Origin> {
        self.0.iter().rev().map(|tagged| &tagged.origin)
    }
}
