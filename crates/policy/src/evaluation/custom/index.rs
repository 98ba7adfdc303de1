//! Finds the few rules that a call might touch, by a word that the call would have to hold.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

use model::path;
use model::pattern::is_literal;
use world::World;

use super::compiled::{CustomRules, patterns_in};
use super::subject::{Pattern, Subject};
use crate::settings::PatternKind;

/// The word of a pattern that has no literal one. Every subject holds it.
const ANY: &str = "";
/// Deleting a directory touches the patterns below it, whose words it need not hold.
const DELETING: &str = "/";

/// For each kind of pattern, the words' hashes in order, each with the place of its rule's line.
/// Paths are resolved when they are first needed, so an index serves one look at one world.
#[derive(Clone, Debug, Default)]
pub(super) struct Index([OnceCell<Vec<(u64, usize)>>; PatternKind::ALL.len()]);

impl Index {
    /// Adds to `places` where the line of each rule starts that `subject` might touch.
    pub fn look_up(
        &self,
        rules: &CustomRules,
        subject: &Subject,
        world: &dyn World,
        places: &mut BTreeSet<usize>,
    ) {
        let (words, kind) = match subject {
            Subject::Command(_) => (&self.0[0], PatternKind::Command),
            Subject::Path { .. } => (&self.0[1], PatternKind::Path),
            Subject::Tool(_) => (&self.0[2], PatternKind::Tool),
        };
        let words = words.get_or_init(|| words_of(rules, kind, world));
        let mut find = |word: &str| {
            let wanted = hash(word);
            let from = &words[words.partition_point(|(hash, _)| *hash < wanted)..];
            places.extend(from.iter().take_while(|(hash, _)| *hash == wanted).map(|(_, place)| place));
        };
        match subject {
            _ if words.is_empty() => {}
            Subject::Command(words) => {
                [ANY, words.first().map_or(ANY, |it| path::name(it))].into_iter().for_each(find)
            }
            Subject::Tool(name) => [ANY, name].into_iter().for_each(find),
            Subject::Path { path, whole, .. } => {
                path.split('/').chain([ANY]).for_each(&mut find);
                if *whole {
                    find(DELETING);
                }
            }
        }
    }
}

fn words_of(rules: &CustomRules, kind: PatternKind, world: &dyn World) -> Vec<(u64, usize)> {
    let (lines, mut words, mut place) = (rules.lines(), Vec::new(), 0);
    for end in memchr::memchr_iter(b'\n', lines.as_bytes()) {
        let mut add = |word: &str| words.push((hash(word), place));
        for (_, text) in patterns_in(&lines[place..end]).filter(|(its, _)| *its == kind) {
            match Pattern::new(kind, text, world) {
                Some(Pattern::Command(text)) => {
                    add(literal(path::name(text.split_ascii_whitespace().next().unwrap_or(ANY))));
                }
                Some(Pattern::Tool(name)) => add(literal(name)),
                Some(Pattern::Path(paths)) => {
                    add(paths.certain_name());
                    if !text.starts_with("**/") {
                        add(DELETING);
                    }
                }
                None => {}
            }
        }
        place = end + 1;
    }
    words.sort_unstable();
    words
}

fn literal(pattern: &str) -> &str {
    if is_literal(pattern) { pattern } else { ANY }
}

/// Words that share a hash only cost a closer look.
fn hash(word: &str) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(word)
}
