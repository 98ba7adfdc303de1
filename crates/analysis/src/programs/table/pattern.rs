//! Matches a call against a row's pattern.
//!
//! A pattern is a list of terms, all of which must hold:
//!
//! | Term | Holds where |
//! | --- | --- |
//! | `db push` | the operands begin so. `a\|b` is either, and `*` is a glob |
//! | `**` | any number of operands stand here |
//! | `--force\|-f` | one of these flags is given |
//! | `--target=prod*` | the flag has such a value |
//! | `~secret*` | any argument matches |
//! | `~publish*^*Local` | any argument matches the first part and not the second |
//! | `PROD` | an argument names production |
//! | `SHADOW` | the host or the database in `--shadow-database-url` is named as a shadow |
//! | `@-D\|PGDATA` | the flag or the variable names a place in scratch |
//! | `!term` | the term does not hold |
//!
//! No row need list the flags that take a value. A term that makes a call harmful holds where it possibly
//! does, and a term that makes it harmless holds only where it certainly does.

use model::secrets::words;
use model::words::listed;
use model::{path, pattern};

use crate::analyzer::host_of;
use crate::options::Options;
use crate::programs::flags::{self, Operand};
use crate::programs::unknown::names_production;

/// What follows one of these verbs is a name, so in `delete list` the word `list` excuses nothing.
const CHANGING_VERBS: &str =
    "delete delete-batch destroy purge rm rb deploy cp mv rsync stop reset deallocate";

/// How sure a match must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Match {
    Possible,
    Certain,
}

/// A call, as patterns see it.
pub struct Subject<'s> {
    arguments: &'s [String],
    options: &'s Options<'s>,
    operands: Vec<Operand<'s>>,
    /// Returns whether a flag or a variable names a place in scratch.
    in_scratch: &'s dyn Fn(&str) -> bool,
}

impl<'s> Subject<'s> {
    pub fn new(
        arguments: &'s [String],
        options: &'s Options<'s>,
        in_scratch: &'s dyn Fn(&str) -> bool,
    ) -> Self {
        Self { arguments, options, operands: flags::operands(arguments), in_scratch }
    }

    pub fn matches(&self, pattern: &str, how: Match) -> bool {
        let is_verb = |term: &&str| !term.starts_with(['-', '!', '~', '@']) && *term != "PROD";
        let (verbs, conditions): (Vec<&str>, Vec<&str>) = pattern.split_whitespace().partition(is_verb);
        let holds = |term: &&str| match term.strip_prefix('!') {
            Some(term) => {
                !self.holds(term, if how == Match::Certain { Match::Possible } else { Match::Certain })
            }
            None => self.holds(term, how),
        };
        self.begins_with(&verbs, how) && conditions.iter().all(holds)
    }

    /// Returns whether the operands begin with `verbs`. One that may be an option's value can be skipped.
    fn begins_with(&self, verbs: &[&str], how: Match) -> bool {
        // Each reading of the operands so far is the number of verbs that it has matched.
        let mut readings = vec![0];
        for operand in &self.operands {
            if readings.is_empty() || readings.contains(&verbs.len()) {
                break;
            }
            let mut next = Vec::new();
            for &matched in &readings {
                let is_gap = verbs[matched] == "**";
                let ends_gap = how == Match::Certain && listed(CHANGING_VERBS, operand.word);
                if (is_gap || operand.follows_option) && !ends_gap {
                    next.push(matched);
                }
                let at = matched + usize::from(is_gap);
                let can_be_verb = how == Match::Possible || !operand.may_be_value;
                if can_be_verb && verbs.get(at).is_some_and(|verb| either(verb, operand.word)) {
                    next.push(at + 1);
                }
            }
            next.sort_unstable();
            next.dedup();
            readings = next;
        }
        readings.contains(&verbs.len())
    }

    fn holds(&self, term: &str, how: Match) -> bool {
        if term == "PROD" {
            self.arguments.iter().any(|word| names_production(word))
        } else if term == "SHADOW" {
            self.options.value("--shadow-database-url").is_some_and(names_shadow)
        } else if let Some(names) = term.strip_prefix('@') {
            names.split('|').any(self.in_scratch)
        } else if let Some(globs) = term.strip_prefix('~') {
            let (globs, except) = globs.split_once('^').unwrap_or((globs, ""));
            self.arguments.iter().any(|word| either(globs, word) && !either(except, word))
        } else if let Some((names, globs)) = term.split_once('=') {
            let fits: Vec<bool> =
                self.options.values(&names.replace('|', " ")).map(|given| either(globs, given)).collect();
            fits.contains(&true) && (how == Match::Possible || !fits.contains(&false))
        } else {
            term.split('|').any(|flag| self.has_flag(flag, how))
        }
    }

    fn has_flag(&self, flag: &str, how: Match) -> bool {
        let holds_letter = |word: &String| flags::is_short_cluster(word) && word.contains(&flag[1..]);
        match how {
            Match::Certain => flags::is_certainly_set(self.arguments, flag),
            Match::Possible => {
                self.options.has_whole(flag) || (flag.len() == 2 && self.arguments.iter().any(holds_letter))
            }
        }
    }
}

fn either(globs: &str, word: &str) -> bool {
    globs.split('|').any(|glob| pattern::matches(glob, word))
}

/// Returns whether a database's URL has the word "shadow" in its host or in the database's name.
fn names_shadow(url: &str) -> bool {
    let address = url.split('?').next().unwrap_or(url);
    let is_shadow = |word: &String| listed("shadow shadowdb", word);
    [host_of(address), path::name(address)].iter().any(|name| words(name).iter().any(is_shadow))
}
