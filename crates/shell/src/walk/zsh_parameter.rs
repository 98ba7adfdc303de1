//! The subscripts, modifiers and flags of zsh's parameters. What is not worked out here is unknown.

use model::{path, value};

use super::atom::{self, Atom};
use super::state::State;
use super::walker::Walker;
use crate::syntax::Part;

/// Returns what `[2]`, `[-1]` or `[2,4]` selects: elements of an array, or else characters.
pub fn subscript(elements: &[String], is_array: bool, index: &str) -> Option<Vec<String>> {
    let (first, last) = index.split_once(',').unwrap_or((index, index));
    let (first, last) = (first.parse::<isize>().ok()?, last.parse::<isize>().ok()?);
    let range = |length: usize| {
        // Index 0 is written for bash, where it is the first.
        let position =
            |n: isize| if n < 0 { (length + 1).saturating_add_signed(n) } else { n.unsigned_abs().max(1) };
        let skipped = position(first).saturating_sub(1);
        (skipped, position(last).saturating_sub(skipped))
    };
    if is_array || index == "0" {
        let (skipped, count) = range(elements.len());
        return Some(elements.iter().skip(skipped).take(count).cloned().collect());
    }
    let text = elements.first()?;
    let (skipped, count) = range(text.chars().count());
    Some(vec![text.chars().skip(skipped).take(count).collect()])
}

impl Walker<'_> {
    /// Applies modifiers such as `h:t` to `text`.
    pub(super) fn modified(&mut self, text: &str, modifiers: &str, state: &State) -> String {
        self.arrive(state);
        let apply = |text: String, modifier: &str| {
            let exact = value::holes(&text).all(|hole| hole == value::FRESH);
            exact.then(|| self.apply_modifier(&text, modifier))?
        };
        modifiers.split(':').try_fold(text.to_owned(), apply).unwrap_or_else(|| value::opaque_tainted(text))
    }

    fn apply_modifier(&mut self, text: &str, modifier: &str) -> Option<String> {
        let trimmed = text.trim_end_matches('/');
        let extension = text.rsplit_once('.').filter(|(_, extension)| !extension.contains('/'));
        Some(match modifier {
            "h" => match trimmed.rsplit_once('/').map(|(head, _)| head.trim_end_matches('/')) {
                Some(head) if !head.is_empty() => head.into(),
                _ if text.starts_with('/') => "/".into(),
                _ => ".".into(),
            },
            "t" => path::name(trimmed).into(),
            "r" => extension.map_or(text, |(root, _)| root).into(),
            "e" => extension.map_or("", |(_, extension)| extension).into(),
            "l" => text.to_lowercase(),
            "u" => text.to_uppercase(),
            "a" => self.runner.directory(text, false),
            "A" | "P" => self.runner.directory(text, true),
            _ => return None,
        })
    }

    /// Expands `${(flags)name}`, `$=name` and their kin, where `found` has the elements of the name.
    pub(super) fn flagged(
        &mut self,
        flags: &str,
        operands: &[Part],
        found: Option<Vec<String>>,
        quoted: bool,
        state: &mut State,
    ) -> Vec<Atom> {
        let operands = self.joined(operands, state);
        let values = found.unwrap_or_else(|| vec![value::unknown()]);
        if self.maybe_zsh && !self.as_zsh {
            // Only zsh has flags, and it reads a bare array as all of its elements.
            self.zsh_differs = true;
        }
        let text = values.join(" ");
        if self.maybe_zsh && flags.contains('e') {
            // This flag expands the value once more, and so runs the substitutions in it.
            let body = format!("{text} {operands}");
            // The delimiter is longer than any line of the body, so none of them ends it.
            let code = format!(": <<{}\n{body}", "E".repeat(body.len() + 1));
            self.pinned(|walker| walker.text(&code, state.clone()));
        }
        let separate = |words: Vec<&str>| -> Vec<Atom> {
            words.into_iter().flat_map(|word| [Atom::Gap, Atom::Quoted(word.into())]).skip(1).collect()
        };
        match flags {
            "+" => vec![Atom::Quoted(value::NAME.to_string().into())],
            _ if !operands.is_empty() => {
                vec![Atom::Quoted(value::opaque_tainted(&(text + &operands)).into())]
            }
            "=" => vec![Atom::Loose(text.into())],
            "~" if quoted => vec![Atom::Quoted(text.into())],
            "~" => values
                .iter()
                .flat_map(|word| std::iter::once(Atom::Gap).chain(atom::bare(word)))
                .skip(1)
                .collect(),
            "^" if !values.is_empty() => vec![Atom::Quoted(self.runner.gather(values).into())],
            "@" => separate(values.iter().map(String::as_str).collect()),
            "f" | "@f" | "f@" => separate(text.lines().collect()),
            _ => vec![Atom::Quoted(value::opaque_tainted(&text).into())],
        }
    }
}
