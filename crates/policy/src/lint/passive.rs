//! Passive voice, which is a flaw only where a text leans on it.

use super::flaw::{Flaw, Kind};
use super::prose::{self, Word};

/// It is heavy from this many sentences on, where they are over a third of all.
const FEWEST: usize = 3;

const BEING: [&str; 12] =
    ["am", "is", "are", "was", "were", "be", "been", "being", "isn't", "aren't", "wasn't", "weren't"];
const BETWEEN: [&str; 7] = ["not", "also", "then", "now", "never", "already", "all"];
const IRREGULAR: &str = "bought brought built caught chosen cut dealt drawn driven forgotten found given held \
    hidden kept known left lost made meant paid put read rewritten run said seen sent set shown sold spent \
    split taken taught thought thrown told undone understood won written";
/// These end like a participle, and name a state or are no verb at all.
const STATES: &str =
    "red bed tired bored pleased excited interested worried supposed finished closed blocked";

pub fn if_heavy(words: &[Word]) -> Vec<Flaw> {
    let mut passives: Vec<&[Word]> = (0..words.len()).filter_map(|at| passive(&words[at..])).collect();
    passives.dedup_by_key(|run| run[0].sentence);
    let sentences = words.last().map_or(0, |word| word.sentence + 1);
    if passives.len() < FEWEST || passives.len() * 3 <= sentences {
        return Vec::new();
    }
    let flaw = |run: &[Word]| Flaw {
        line: run[0].line,
        kind: Kind::Passive,
        found: prose::as_written(run),
        instead: "say who does it".into(),
    };
    passives.into_iter().map(flaw).collect()
}

/// Returns the passive that `words` begin with.
fn passive<'w, 't>(words: &'w [Word<'t>]) -> Option<&'w [Word<'t>]> {
    let (_, rest) = words.split_first().filter(|(first, _)| BEING.contains(&&*first.folded))?;
    let is_adverb = |word: &&Word| word.folded.ends_with("ly") || BETWEEN.contains(&&*word.folded);
    let run = words.get(..rest.iter().take(2).take_while(is_adverb).count() + 2)?;
    let verb = &run.last()?.folded;
    let listed = |list: &str| list.split(' ').any(|word| word == verb);
    let is_participle =
        listed(IRREGULAR) || verb.ends_with("ed") && !verb.ends_with("eed") && !listed(STATES);
    (is_participle && run[1..].iter().all(|word| word.follows_on)).then_some(run)
}
