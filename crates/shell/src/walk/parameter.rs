//! `$name` and `${name...}`.

use model::pattern::{self, cuts};
use model::value::{self, FRESH, NAME, UNKNOWN};

use super::atom::Atom;
use super::condition::is_empty;
use super::state::{ARGUMENTS, State};
use super::variables::Value;
use super::walker::Walker;
use super::zsh_parameter::subscript;
use crate::syntax::{Operator, Parameter, Part};

/// Trimming and replacing try every cut, so a longer value is unknown.
const MAX_EDITED_BYTES: usize = 1024;

impl Walker<'_> {
    /// Returns the value of a plain variable.
    pub(super) fn scalar(&mut self, name: &str, state: &State) -> String {
        self.lookup(name, state)
            .map_or_else(value::unknown, |words| words.into_iter().next().unwrap_or_default())
    }

    /// Returns the elements of a variable that the command itself has set.
    pub(super) fn assigned(&mut self, name: &str, state: &State) -> Option<Vec<String>> {
        match state.variables.get(name) {
            Value::Words(words) => Some(words.iter().map(|word| word.to_string()).collect()),
            // Text with tags stays as it is, since a list would hide them.
            Value::Blurred { taint, .. } if value::tags(&taint).next().is_some() => {
                Some(vec![taint.to_string()])
            }
            Value::Blurred { taint, candidates } => {
                self.arrive(state);
                Some(vec![
                    self.any_of(candidates.iter().chain([&taint]).map(|word| word.to_string()).collect()),
                ])
            }
            Value::Inherited | Value::Function(_) => None,
        }
    }

    /// A variable's elements; `None` where neither the command nor the known environment sets it.
    pub(super) fn lookup(&mut self, name: &str, state: &State) -> Option<Vec<String>> {
        let arguments = || state.variables.words(ARGUMENTS);
        let vague = || arguments().iter().any(|word| word.starts_with(UNKNOWN));
        if let Ok(position @ 1..) = name.parse::<usize>() {
            let given = arguments().get(position - 1).map(|word| word.to_string());
            return Some(given.or_else(|| vague().then(value::unknown)).into_iter().collect());
        }
        if let Some(words) = self.assigned(if name == "*" { ARGUMENTS } else { name }, state) {
            return Some(words);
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

    /// Returns the elements that a parameter's name and index select, and whether each is a word of its own.
    fn select(&mut self, parameter: &Parameter, state: &mut State) -> (Option<Vec<String>>, bool) {
        let index = parameter.index.as_ref().map(|index| self.joined(index, state));
        let Some(all) = self.lookup(&parameter.name, state) else { return (None, false) };
        let selector = index.as_deref().unwrap_or(&parameter.name);
        if matches!(selector, "@" | "*") {
            return (Some(all), true);
        }
        // In zsh a bare array is all of its elements, and they count from one.
        self.zsh_differs |= all.len() > 1 || index.as_ref().is_some_and(|index| index != "0");
        let ordered = state.variables.text(&format!("{}[]", parameter.name)).is_none()
            && all.iter().all(|word| value::is_known(word));
        if self.as_zsh && ordered {
            let is_array = state.variables.is_array(&parameter.name) || all.len() != 1;
            if let Some(selected) = index.as_ref().and_then(|index| subscript(&all, is_array, index)) {
                let many = selected.len() > 1;
                return (Some(selected), many);
            }
        }
        let position = match index.map(|index| index.parse::<usize>()) {
            None if self.as_zsh && all.len() > 1 => return (Some(all), true),
            None => 0,
            Some(Ok(position)) if ordered => position,
            Some(_) if all.len() < 2 => 0,
            Some(_) => return (Some(vec![self.any_of(all)]), false),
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
            (Operator::Flags { flags, operands }, found) => {
                return atoms.extend(self.flagged(flags, operands, found, quoted, state));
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
            atoms.push(if quoted { Atom::Quoted(text.into()) } else { Atom::Variable(text.into()) });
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
                Atom::Bare(c) if c.is_whitespace() => Atom::Variable(c.to_string().into()),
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
        let each = |edit: &dyn Fn(&str) -> Option<String>, operands: &str| -> Vec<String> {
            let edited = |text: &String| {
                if !value::holes(text).all(|hole| hole == FRESH) || !value::is_known(operands) {
                    return vague_edit(text, operands);
                }
                let exact = if text.len() <= MAX_EDITED_BYTES { edit(text) } else { None };
                exact.unwrap_or_else(value::unknown)
            };
            values.iter().map(edited).collect()
        };
        match operator {
            Operator::Plain | Operator::Default { .. } | Operator::Flags { .. } => values,
            Operator::Modifiers(modifiers) if self.as_zsh => {
                values.iter().map(|text| self.modified(text, modifiers, state)).collect()
            }
            // To bash, `${name:h}` is a slice that starts at the value of `h`.
            Operator::Modifiers(offset) => {
                self.zsh_differs = true;
                match state.variables.text(offset) {
                    None => values,
                    Some(_) => vec![vague_edit(&values.concat(), "")],
                }
            }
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
                each(&|text| trim(text, &pattern, *suffix, *longest).map(String::from), &pattern)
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

/// Returns `None` where the pattern is too costly to match.
fn trim<'t>(text: &'t str, pattern: &str, suffix: bool, longest: bool) -> Option<&'t str> {
    let fits = fitting(text, pattern, |at| if suffix { &text[at..] } else { &text[..at] })?;
    Some(match if suffix == longest { fits.first() } else { fits.last() } {
        Some(&at) if suffix => &text[..at],
        Some(&at) => &text[at..],
        None => text,
    })
}

/// Returns the cuts of `text` whose `piece` matches `pattern`.
fn fitting<'t>(text: &str, pattern: &str, piece: impl Fn(usize) -> &'t str) -> Option<Vec<usize>> {
    let mut fits = Vec::new();
    for at in cuts(text) {
        fits.extend(pattern::try_match(pattern, piece(at))?.then_some(at));
    }
    Some(fits)
}

/// Returns `None` where the pattern is too costly to match.
fn replace(text: &str, pattern: &str, with: &str, all: bool) -> Option<String> {
    if !pattern::is_pattern(pattern) {
        let literal = pattern::unescape(pattern);
        let count = if all { usize::MAX } else { 1 };
        return Some(if literal.is_empty() { text.into() } else { text.replacen(&literal, with, count) });
    }
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        match fitting(rest, pattern, |end| &rest[..end])?.pop().filter(|&end| end > 0) {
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
    Some(replaced + rest)
}
