//! How a call's effects stand to each other: which program each happens in, and what came before.

use model::Role;
use model::command_pattern::command_matches;
use model::{Action, Effect, EffectRecord, path, pattern, value};

use super::view::Facts;

/// Returns the name and the arguments of the program that `record` runs, where it runs one.
pub fn program(record: &EffectRecord) -> Option<(&str, &[String])> {
    let Effect::Run { words, .. } = &record.effect else { return None };
    words.split_first().map(|(name, arguments)| (path::name(name), arguments))
}

/// Returns the role of the program that `record` runs, where it runs one that has any.
pub fn role(record: &EffectRecord) -> Option<&Role> {
    let Effect::Run { conduct, .. } = &record.effect else { return None };
    conduct.role.as_ref()
}

/// Returns whether it runs a command, or calls a tool, that one of a policy's `patterns` matches.
pub fn is_listed(patterns: &[String], record: &EffectRecord) -> bool {
    match &record.effect {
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

/// `words` as one types them.
pub fn typed(words: &[String]) -> String {
    value::display(&value::line(words)).into()
}

impl<'c> Facts<'c> {
    /// Returns the effects that come before the one being judged.
    pub fn earlier(&self) -> &'c [EffectRecord] {
        &self.effects[..self.index]
    }

    /// Where the programs that `record` happens in stand, innermost first.
    pub fn indices_around(&self, record: &EffectRecord) -> impl Iterator<Item = usize> + use<'c> {
        let effects = self.effects;
        std::iter::successors(record.parent(), move |&place| effects[place].parent())
    }

    pub fn around(&self, record: &EffectRecord) -> impl Iterator<Item = &'c EffectRecord> + use<'c> {
        let effects = self.effects;
        self.indices_around(record).map(move |place| &effects[place])
    }

    /// Cuts the call's command into what stands before the cause of `record`, that cause, and the rest.
    pub fn cut_at(&self, record: &EffectRecord) -> Option<[&'c str; 3]> {
        let span = record.span()?;
        let [Action::Shell { command }] = &self.call?.actions[..] else { return None };
        Some([command.get(..span.start)?, command.get(span.start..span.end)?, command.get(span.end..)?])
    }
}
