//! How a call's effects stand to each other: which program each happens in, and what came before.

use effects::{Action, Caused, Effect};
use shell::syntax::Span;
use shell::{pattern, value};
use world::path;

use super::Facts;
use crate::config::pattern::command_matches;

/// The name and the arguments of the program that `caused` runs, where it runs one.
pub fn program(caused: &Caused) -> Option<(&str, &[String])> {
    let Effect::Run { words, .. } = &caused.effect else { return None };
    words.split_first().map(|(name, arguments)| (path::name(name), arguments))
}

/// Whether it runs a command, or calls a tool, that one of a policy's `patterns` matches.
pub fn is_listed(patterns: &[String], caused: &Caused) -> bool {
    match &caused.effect {
        Effect::Run { words, .. } => {
            // A command is matched by its name alone, so `server/*` would be every command.
            let is_for_tools = |wanted: &str| {
                !wanted.contains(' ')
                    && wanted.rsplit_once('/').is_some_and(|(_, name)| pattern::is_pattern(name))
            };
            patterns.iter().any(|wanted| !is_for_tools(wanted) && command_matches(wanted, words))
        }
        Effect::Tool { server, name, .. } => {
            let whole = format!("{server}/{name}");
            patterns.iter().any(|wanted| pattern::matches(wanted, &whole) || pattern::matches(wanted, name))
        }
        _ => false,
    }
}

/// Whether `word` is in a list that is written as one string.
pub fn among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}

/// `words` as one types them.
pub fn typed(words: &[String]) -> String {
    value::display(&value::line(words)).into()
}

impl<'c> Facts<'c> {
    /// The effects that come before the one being judged.
    pub fn earlier(&self) -> &'c [Caused] {
        &self.effects[..self.place.get()]
    }

    /// Where the programs that `caused` happens in stand, innermost first.
    pub fn places_around(&self, caused: &Caused) -> impl Iterator<Item = usize> + use<'c> {
        let effects = self.effects;
        std::iter::successors(caused.parent, move |&place| effects[place].parent)
    }

    pub fn around(&self, caused: &Caused) -> impl Iterator<Item = &'c Caused> + use<'c> {
        let effects = self.effects;
        self.places_around(caused).map(move |place| &effects[place])
    }

    /// The call's command: before `span`, in it and after it.
    pub fn cut_at(&self, span: Span) -> Option<[&'c str; 3]> {
        let [Action::Shell { command }] = &self.call.actions[..] else { return None };
        Some([command.get(..span.start)?, command.get(span.start..span.end)?, command.get(span.end..)?])
    }
}
