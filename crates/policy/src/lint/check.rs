//! Runs each of the lint's checks over a text.

use std::collections::HashMap;

use super::flaw::{Flaw, Kind};
use super::prose::{self, Word};
use super::{passive, phrases};
use crate::settings::Lint;

/// Returns the flaws in `text`, by line, whether or not `settings` has the lint on. Code and URLs are exempt.
pub fn lint(text: &str, settings: &Lint) -> Vec<Flaw> {
    let prose = prose::without_code(text);
    let words = prose::words(&prose);
    let mut flaws = [listed(&words, settings), passive::if_heavy(&words), dashes(&prose)].concat();
    let allowed: Vec<String> = settings.allow.iter().map(|phrase| prose::folded(phrase)).collect();
    flaws.retain(|flaw| !allowed.contains(&prose::folded(&flaw.found)));
    flaws.sort_by_key(|flaw| flaw.line);
    flaws
}

struct Phrase<'s> {
    words: Vec<String>,
    kind: Kind,
    replacement: &'s str,
}

fn listed(words: &[Word], settings: &Lint) -> Vec<Flaw> {
    let own = settings.phrases.iter().map(|(phrase, instead)| (Kind::Listed, &**phrase, &**instead));
    let mut by_first_word = HashMap::<String, Vec<Phrase>>::new();
    for (kind, phrase, replacement) in phrases::all().chain(own) {
        let words: Vec<String> = prose::words(phrase).into_iter().map(|word| word.folded).collect();
        if let Some(first) = words.first() {
            by_first_word.entry(first.clone()).or_default().push(Phrase { words, kind, replacement });
        }
    }
    let (mut flaws, mut rest) = (Vec::new(), words);
    while let Some(first) = rest.first() {
        let begins_here = |phrase: &&Phrase| {
            rest.get(..phrase.words.len()).is_some_and(|run| {
                run.iter().map(|word| &word.folded).eq(&phrase.words)
                    && run[1..].iter().all(|word| word.follows_on)
            })
        };
        let candidates = by_first_word.get(&first.folded).into_iter().flatten();
        let longest = candidates.filter(begins_here).max_by_key(|phrase| phrase.words.len());
        let (run, after) = rest.split_at(longest.map_or(1, |phrase| phrase.words.len()));
        flaws.extend(longest.map(|phrase| Flaw {
            line: first.line,
            kind: phrase.kind,
            found: prose::as_written(run),
            instead: match phrase.replacement {
                "" => "cut it".into(),
                replacement => format!("write \"{replacement}\""),
            },
        }));
        rest = after;
    }
    flaws
}

fn dashes(prose: &str) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    for (text, line) in prose.lines().zip(1..) {
        for (at, dash) in text.match_indices(['—', '–']) {
            let is_range = text[..at].ends_with(char::is_numeric)
                && text[at + dash.len()..].starts_with(char::is_numeric);
            let instead = if is_range { "write \"to\"" } else { "use a comma, a colon or a full stop" };
            flaws.push(Flaw { line, kind: Kind::Dash, found: dash.into(), instead: instead.into() });
        }
    }
    flaws
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<String> {
        lint(text, &Lint::default()).iter().map(Flaw::to_string).collect()
    }

    #[test]
    fn each_kind_has_its_line_and_a_replacement() {
        let text = "\u{feff}It’s worth noting the build is green.\r\n\r\nWe Utilize it in order\r\nto ship — \
                    basically.\r\nLet us circle back in 3–5 days.";
        assert_eq!(
            found(text),
            [
                "line 1: stock phrase \"It’s worth noting\": cut it",
                "line 3: long word \"Utilize\": write \"use\"",
                "line 3: filler \"in order to\": write \"to\"",
                "line 4: filler \"basically\": cut it",
                "line 4: dash \"—\": use a comma, a colon or a full stop",
                "line 5: jargon \"circle back\": write \"return\"",
                "line 5: dash \"–\": write \"to\"",
            ]
        );
    }

    #[test]
    fn code_addresses_and_near_misses_are_exempt() {
        let text = "Run `utilize --a — b` or ``x ` utilize``.\n```sh\nutilize — it\n```\n~~~\nutilize\n~~~\n\
                    See https://example.com/utilize–it, src/utilize.rs, utilize_all() and --utilize.\n\
                    All is in order. To ship, say so.";
        assert_eq!(found(text), [""; 0]);
        assert_eq!(found("```\nx\n```\nA stray ` and we utilize it.").len(), 1);
    }

    #[test]
    fn passive_voice_counts_only_where_it_is_heavy() {
        assert_eq!(found("The fix was merged. I ran the tests. They are red. We need more time."), [""; 0]);
        let heavy = found("A fix was made. The tests were not run.\nIt has been quickly deployed.");
        assert_eq!(heavy.len(), 3);
        assert_eq!(heavy[2], "line 2: passive voice \"been quickly deployed\": say who does it");
    }

    #[test]
    fn a_policy_extends_the_lists_and_allows_words() {
        let phrases = [("Blast radius".into(), "reach".into())].into();
        let settings = Lint { phrases, allow: vec!["LEVERAGE".into()], ..Lint::default() };
        let flaws = lint("The leverage ratio and its blast radius.", &settings);
        assert_eq!(flaws.len(), 1);
        assert_eq!(flaws[0].instead, "write \"reach\"");
    }

    #[test]
    fn no_replacement_is_itself_a_flaw() {
        for (_, _, replacement) in phrases::all() {
            assert_eq!(found(replacement), [""; 0]);
        }
    }
}
