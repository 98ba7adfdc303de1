//! The globs of zsh: groups without a sign, qualifiers, and the operators of `extendedglob`.

use model::value;

use super::atom::{self, Atom};
use super::qualifiers::Qualifiers;
use super::state::{DOTGLOB, EXTENDED_GLOB, State};
use super::variables::Value;
use super::walker::Walker;

impl Walker<'_> {
    /// Returns what a word matches in zsh. `None` means that the rules of bash apply.
    pub(super) fn zsh_glob(&mut self, atoms: &[Atom], state: &mut State) -> Option<Vec<String>> {
        let extended = atoms.iter().any(|atom| matches!(atom, Atom::Bare('^' | '~' | '#')))
            && state.variables.text(EXTENDED_GLOB).is_some();
        if !extended && !atoms.contains(&Atom::Bare('(')) {
            return None;
        }
        if !self.as_zsh && is_valid_in_bash(atoms) {
            self.zsh_differs = true;
            return None;
        }
        let (stem, qualifiers) = split_qualifiers(atoms);
        let pattern = if extended { without_operators(&with_signs(stem)) } else { with_signs(stem) };
        let (mut matches, mut options) = (Vec::new(), state.clone());
        if qualifiers.dots {
            options.set(DOTGLOB, "");
        }
        self.split(&pattern, &options, &mut matches);
        self.arrive(state);
        let unmatched = matches == [atom::flatten(&pattern, str::to_owned)]
            && value::is_known(&matches[0])
            && !self.runner.exists(&matches[0], false);
        // `!(name)` is written for bash. To zsh it is a file called `!`, with qualifiers.
        if unmatched && matches!(stem.last(), Some(Atom::Bare('!' | '@' | '+'))) {
            return None;
        }
        let replies = self.run_qualifiers(&qualifiers.code, &matches, state);
        if unmatched
            && qualifiers.null
            && pattern.iter().any(|atom| matches!(atom, Atom::Bare('*' | '?' | '[' | '(')))
        {
            matches.clear();
        }
        matches.extend(replies);
        if let Some(modifiers) = &qualifiers.modifiers {
            matches = matches.iter().map(|path| self.modified(path, modifiers, state)).collect();
        }
        Some([qualifiers.extra_words, matches].concat())
    }

    /// Walks the code of qualifiers. Returns the words that it puts in place of the matches.
    fn run_qualifiers(&mut self, code: &[String], matches: &[String], state: &mut State) -> Vec<String> {
        let mut replies = Vec::new();
        for code in code {
            let (mut start, path) = (state.clone(), self.any_of(matches.to_vec()));
            start.set("REPLY", &path);
            start.variables.set("reply", Value::Words([].into()));
            let end = self.read_as_zsh(|walker| walker.pinned(|walker| walker.text(code, start))).merged();
            for name in ["REPLY", "reply"] {
                replies.extend(self.assigned(name, &end).into_iter().flatten().filter(|word| *word != path));
            }
            *state = state.clone().join(end);
        }
        replies
    }
}

/// Returns whether each outermost `(` has one of bash's signs before it.
fn is_valid_in_bash(atoms: &[Atom]) -> bool {
    let mut depth = 0;
    atoms.iter().enumerate().all(|(at, atom)| {
        depth += nesting(atom);
        let signed = matches!(atoms[..at].last(), Some(Atom::Bare('?' | '*' | '+' | '@' | '!')));
        *atom != Atom::Bare('(') || depth > 1 || signed
    })
}

fn nesting(atom: &Atom) -> i32 {
    i32::from(*atom == Atom::Bare('(')) - i32::from(*atom == Atom::Bare(')'))
}

/// Splits a word into its glob and its qualifiers, which are in a final group that has no alternatives.
fn split_qualifiers(atoms: &[Atom]) -> (&[Atom], Qualifiers) {
    let mut depth = 0;
    let open = atoms.iter().rposition(|atom| {
        depth += nesting(atom);
        depth == 0
    });
    if let Some((stem, [Atom::Bare('('), inside @ .., Atom::Bare(')')])) =
        open.map(|open| atoms.split_at(open))
    {
        let text = atom::flatten(inside, str::to_owned);
        if text.starts_with("#q") || !inside.contains(&Atom::Bare('|')) {
            return (stem, Qualifiers::parse(&text));
        }
    }
    (atoms, Qualifiers::default())
}

/// Spells each `(a|b)` as bash's `@(a|b)`.
fn with_signs(atoms: &[Atom]) -> Vec<Atom> {
    let mut signed = Vec::with_capacity(atoms.len());
    for atom in atoms {
        match atom {
            Atom::Bare('(') => signed.extend(atom::bare("@(")),
            _ => signed.push(atom.clone()),
        }
    }
    signed
}

/// Rewrites the operators of `extendedglob` to a glob that matches at least as much.
fn without_operators(atoms: &[Atom]) -> Vec<Atom> {
    // `a~b` is `a` without what `b` matches.
    let end = atoms.iter().skip(1).position(|atom| *atom == Atom::Bare('~')).map_or(atoms.len(), |at| at + 1);
    let rewrite = |name: &[Atom]| -> Vec<Atom> {
        let negations: Vec<usize> = (0..name.len())
            .filter(|&at| name[at] == Atom::Bare('^') && name[..at].last() != Some(&Atom::Bare('[')))
            .collect();
        match negations[..] {
            _ if name.contains(&Atom::Bare('#')) => vec![Atom::Bare('*')],
            [] => name.to_vec(),
            [at] if !name[..at].contains(&Atom::Bare('(')) => {
                [&name[..at], &[Atom::Bare('!'), Atom::Bare('(')], &name[at + 1..], &[Atom::Bare(')')]]
                    .concat()
            }
            _ => vec![Atom::Bare('*')],
        }
    };
    let names: Vec<Vec<Atom>> = atoms[..end].split(|atom| *atom == Atom::Bare('/')).map(rewrite).collect();
    names.join(&Atom::Bare('/'))
}
