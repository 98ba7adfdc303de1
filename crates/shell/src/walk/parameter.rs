//! `$name` and `${name...}`.

use model::pattern::{self, cuts};
use model::value::{self, FRESH, NAME, UNKNOWN};

use super::Walker;
use super::condition::is_empty;
use super::expand::Atom;
use super::state::{ARGUMENTS, State, Value};
use crate::syntax::{Operator, Parameter, Part};

/// Trimming and replacing try every cut, so a longer value is unknown.
const LONGEST_EDITED: usize = 1024;

impl Walker<'_> {
    /// The value of a plain variable.
    pub(super) fn scalar(&mut self, name: &str, state: &State) -> String {
        self.lookup(name, state)
            .map_or_else(value::unknown, |words| words.into_iter().next().unwrap_or_default())
    }

    /// A variable's elements; `None` where neither the command nor the known environment sets it.
    fn lookup(&mut self, name: &str, state: &State) -> Option<Vec<String>> {
        let arguments = || state.variables.words(ARGUMENTS);
        let vague = || arguments().iter().any(|word| word.starts_with(UNKNOWN));
        if let Ok(position @ 1..) = name.parse::<usize>() {
            let given = arguments().get(position - 1).map(|word| word.to_string());
            return Some(given.or_else(|| vague().then(value::unknown)).into_iter().collect());
        }
        if let Value::Words(words) = state.variables.get(if name == "*" { ARGUMENTS } else { name }) {
            return Some(words.iter().map(|word| word.to_string()).collect());
        }
        let text = match name {
            "@" | "*" => return Some(Vec::new()),
            "PWD" => state.cwd().to_string(),
            "#" if !vague() => arguments().len().to_string(),
            "#" | "?" | "-" | "UID" | "EUID" | "PPID" | "SECONDS" | "LINENO" | "HOSTNAME" => NAME.into(),
            "$" | "RANDOM" | "BASHPID" | "EPOCHSECONDS" => FRESH.into(),
            "BASH_SOURCE" => return self.lookup("0", state),
            "!" => value::JOB.into(),
            "_" | "0" | "OLDPWD" => value::unknown(),
            _ => {
                self.arrive(state);
                self.runner.variable(name)?
            }
        };
        Some(vec![text])
    }

    /// The elements that a parameter's name and index select, and whether each is a word of its own.
    fn select(&mut self, parameter: &Parameter, state: &mut State) -> (Option<Vec<String>>, bool) {
        let index = parameter.index.as_ref().map(|index| self.joined(index, state));
        let Some(all) = self.lookup(&parameter.name, state) else { return (None, false) };
        let selector = index.as_deref().unwrap_or(&parameter.name);
        if matches!(selector, "@" | "*") {
            return (Some(all), true);
        }
        // In zsh a bare array is all of its elements, and they count from one.
        self.zsh_differs |= all.len() > 1;
        let ordered = state.variables.text(&format!("{}[]", parameter.name)).is_none();
        let position = match index.map(|index| index.parse::<usize>()) {
            None if self.as_zsh && all.len() > 1 => return (Some(all), true),
            None => 0,
            Some(Ok(position)) if ordered && all.iter().all(|word| value::is_known(word)) => {
                position.saturating_sub(usize::from(self.as_zsh))
            }
            Some(_) if all.len() < 2 => 0,
            Some(_) => return (Some(vec![self.runner.gather(all)]), false),
        };
        (Some(all.into_iter().skip(position).take(1).collect()), false)
    }

    pub(super) fn parameter(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        state: &mut State,
        atoms: &mut Vec<Atom>,
    ) {
        let (found, many) = self.select(parameter, state);
        let values = match (&parameter.operator, found) {
            (Operator::Default { sign, colon, word }, found) => {
                match self.default(parameter, (*sign, *colon, word), found, quoted, state, atoms) {
                    Some(values) => values,
                    None => return,
                }
            }
            // Hosts and their sandboxes often set this one where the hook cannot see it.
            (Operator::Plain, None) if parameter.name == "TMPDIR" => {
                vec![self.runner.gather(vec![String::new(), "/tmp".into()])]
            }
            (operator, found) => {
                self.edit(operator, found.unwrap_or_else(|| vec![value::unknown()]), many, state)
            }
        };
        let glued = quoted
            && (parameter.name == "*"
                || matches!(parameter.index.as_deref(), Some([Part::Bare(i) | Part::Quoted(i)]) if i == "*"));
        if quoted && (!many || glued) {
            return atoms.push(Atom::Quoted(values.join(" ").into()));
        }
        for (position, text) in values.into_iter().enumerate() {
            atoms.extend((position > 0).then_some(Atom::Gap));
            // zsh does not split a variable at its blanks.
            self.zsh_differs |= !quoted && text.contains(' ') && text.contains('/');
            let whole = quoted || (self.as_zsh && !text.is_empty());
            atoms.push(if whole { Atom::Quoted(text.into()) } else { Atom::Loose(text.into()) });
        }
    }

    /// `${name:-word}` and its kin. Returns the values, or `None` once it has put `word` in `atoms`.
    fn default(
        &mut self,
        parameter: &Parameter,
        (sign, colon, word): (char, bool, &[Part]),
        found: Option<Vec<String>>,
        quoted: bool,
        state: &mut State,
        atoms: &mut Vec<Atom>,
    ) -> Option<Vec<String>> {
        let unset = match &found {
            None => Some(true),
            Some(values) if values.is_empty() => Some(true),
            Some(values) if colon || !values.iter().all(|text| value::is_known(text)) => {
                is_empty(&values.concat())
            }
            Some(_) => Some(false),
        };
        let used = unset.map(|unset| unset != (sign == '+') && sign != '?');
        if used == Some(true) {
            if sign == '=' {
                let text = self.joined(word, state);
                state.set(&parameter.name, &text);
                return Some(vec![text]);
            }
            let mut given = Vec::new();
            self.atoms(word, quoted, state, &mut given);
            if given.first() == Some(&Atom::Bare('~')) && matches!(given.get(1), None | Some(Atom::Bare('/')))
            {
                given[0] = Atom::Quoted(self.scalar("HOME", state).into());
            }
            atoms.extend(quoted.then(|| Atom::Quoted("".into())));
            atoms.extend(given.into_iter().map(|atom| match atom {
                Atom::Bare(c) => Atom::Loose(c.to_string().into()),
                atom => atom,
            }));
            return None;
        }
        let other = self.joined(word, &mut state.clone());
        let values = found.unwrap_or_else(|| vec![value::unknown()]);
        Some(match (sign, used) {
            ('+', Some(_)) => Vec::new(),
            ('+', None) => vec![value::opaque_tainted(&other)],
            // The shell stops here rather than go on with an empty value.
            ('?', _) if unset == Some(true) => vec![value::unknown()],
            ('?', _) | (_, Some(_)) => values,
            _ if other.is_empty() => values,
            _ => vec![value::opaque_tainted(&(values.concat() + &other))],
        })
    }

    fn edit(
        &mut self,
        operator: &Operator,
        values: Vec<String>,
        many: bool,
        state: &mut State,
    ) -> Vec<String> {
        let each = |edit: &dyn Fn(&str) -> String, operands: &str| -> Vec<String> {
            let editable = |text: &str| {
                text.len() <= LONGEST_EDITED
                    && value::holes(text).all(|hole| hole == FRESH)
                    && value::is_known(operands)
            };
            values
                .iter()
                .map(|text| if editable(text) { edit(text) } else { vague_edit(text, operands) })
                .collect()
        };
        match operator {
            Operator::Plain | Operator::Default { .. } => values,
            Operator::Length if many && values.iter().all(|text| value::is_known(text)) => {
                vec![values.len().to_string()]
            }
            Operator::Length => vec![NAME.into()],
            Operator::Indirect => match values.as_slice() {
                [name] if !many && value::is_known(name) => vec![self.scalar(name, state)],
                _ => vec![value::unknown()],
            },
            Operator::Other(operands) => {
                let operands = self.joined(operands, state);
                vec![vague_edit(&values.concat(), &operands)]
            }
            Operator::Trim { suffix, longest, pattern } => {
                let pattern = self.pattern(pattern, state);
                if *suffix
                    && *longest
                    && pattern == "=*"
                    && values.iter().any(|it| value::tags(it).next().is_some())
                {
                    return values.iter().map(|lines| self.runner.names_in(lines)).collect();
                }
                each(&|text| trim(text, &pattern, *suffix, *longest).into(), &pattern)
            }
            Operator::Replace { all, pattern, replacement } => {
                let (pattern, with) = (self.pattern(pattern, state), self.joined(replacement, state));
                each(&|text| replace(text, &pattern, &with, *all), &[&*pattern, &with].concat())
            }
        }
    }
}

/// An edit that cannot be worked out. A lone name stays one, as long as no slash is put in.
fn vague_edit(text: &str, operands: &str) -> String {
    let lone =
        |text: &str| !text.contains('/') && value::holes(text).all(|hole| hole == NAME || hole == FRESH);
    if !text.is_empty() && lone(text) && lone(operands) {
        NAME.into()
    } else {
        value::opaque_tainted(&[text, operands].concat())
    }
}

fn trim<'t>(text: &'t str, pattern: &str, suffix: bool, longest: bool) -> &'t str {
    let mut fits =
        cuts(text).filter(|&at| pattern::matches(pattern, if suffix { &text[at..] } else { &text[..at] }));
    match if suffix == longest { fits.next() } else { fits.next_back() } {
        Some(at) if suffix => &text[..at],
        Some(at) => &text[at..],
        None => text,
    }
}

fn replace(text: &str, pattern: &str, with: &str, all: bool) -> String {
    if !pattern::is_pattern(pattern) {
        let literal = pattern::unescape(pattern);
        let most = if all { usize::MAX } else { 1 };
        return if literal.is_empty() { text.into() } else { text.replacen(&literal, with, most) };
    }
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        match cuts(rest).rfind(|&end| end > 0 && pattern::matches(pattern, &rest[..end])) {
            Some(end) => {
                replaced.push_str(with);
                rest = &rest[end..];
                if !all {
                    break;
                }
            }
            None => {
                replaced.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
    }
    replaced + rest
}
