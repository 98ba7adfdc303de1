//! Words as written to words as a program gets them: braces, tildes, substitutions, splitting, globs.

use std::rc::Rc;

use model::{pattern, value};

use super::state::{ARGUMENTS, DOTGLOB, NULLGLOB, State};
use super::{ExecContext, Status, Walker, braces};
use crate::syntax::{Command, Connector, Form, List, Operation, Operator, Part, Word};

/// A value that has grown past this, as `x=$x$x` soon does, is unknown.
const LONGEST: usize = 4 << 20;

/// A piece of a word once its parameters and substitutions are replaced.
#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    Bare(char),
    Quoted(Rc<str>),
    /// The result of an unquoted expansion, which is still split and globbed.
    Loose(Rc<str>),
    /// The gap between two elements of an array.
    Gap,
}

/// One word in the making, as text and as the pattern that it would be.
#[derive(Default)]
struct Field {
    text: String,
    pattern: String,
    started: bool,
}

impl Field {
    fn push_live(&mut self, c: char) {
        self.text.push(c);
        self.pattern.push(c);
        self.started = true;
    }
}

impl Walker<'_> {
    pub(super) fn words(&mut self, written: &[Word], state: &mut State) -> Vec<String> {
        let mut words = Vec::with_capacity(written.len());
        for word in written {
            match word.parts.as_slice() {
                [Part::Bare(text)] if is_plain(text) => words.push(text.clone()),
                [Part::Quoted(text)] => words.push(text.clone()),
                [Part::DoubleQuoted(parts)]
                    if !parts.iter().any(|part| matches!(part, Part::Parameter(_))) =>
                {
                    words.push(self.joined(parts, state));
                }
                parts => self.fields(parts, state, &mut words),
            }
        }
        words
    }

    fn fields(&mut self, parts: &[Part], state: &mut State, words: &mut Vec<String>) {
        let mut atoms = Vec::new();
        self.atoms(parts, false, state, &mut atoms);
        let Some(expanded) = braces::expand(atoms) else {
            self.past_limit("a brace expansion makes over 10,000 words", state);
            return words.push(value::unknown());
        };
        for mut atoms in expanded {
            self.tilde(&mut atoms, state);
            let live =
                atoms.iter().any(|atom| matches!(atom, Atom::Loose(_) | Atom::Bare('*' | '?' | '[' | '(')));
            let mut field = Field::default();
            for atom in &atoms {
                match atom {
                    Atom::Bare(c) => field.push_live(*c),
                    Atom::Gap => self.finish(&mut field, state, words),
                    Atom::Quoted(text) => {
                        field.text.push_str(text);
                        field.pattern.extend(live.then(|| pattern::escape(text)));
                        field.started = true;
                    }
                    Atom::Loose(text) => {
                        let separators = self.separators(state);
                        for c in text.chars() {
                            if separators.contains(c) {
                                self.finish(&mut field, state, words)
                            } else {
                                field.push_live(c)
                            }
                        }
                    }
                }
            }
            self.finish(&mut field, state, words);
        }
    }

    fn finish(&mut self, field: &mut Field, state: &State, words: &mut Vec<String>) {
        let Field { text, mut pattern, started } = std::mem::take(field);
        if !pattern::is_pattern(&pattern) {
            return words.extend(started.then_some(text));
        }
        // To zsh, `*(.)` is `*` narrowed by a qualifier.
        if let Some((stem, _)) = pattern.rsplit_once('(').filter(|_| self.maybe_zsh && pattern.ends_with(')'))
            && stem.ends_with('*')
        {
            pattern.truncate(stem.len());
        }
        self.arrive(state);
        let matches = self.runner.glob(&pattern);
        if state.variables.text(NULLGLOB).is_none() || matches != [pattern::unescape(&pattern)] {
            words.extend(matches);
        }
        if state.variables.text(DOTGLOB).is_some() {
            let (directory, name) = pattern.split_at(pattern.rfind('/').map_or(0, |slash| slash + 1));
            if name.starts_with('*') {
                words.extend(self.runner.glob(&format!("{directory}.{name}")));
            }
        }
    }

    pub(super) fn separators(&self, state: &State) -> String {
        state.variables.text("IFS").filter(|text| value::is_known(text)).unwrap_or_else(|| " \t\n".into())
    }

    /// One string, neither split nor globbed, as in an assignment or a heredoc.
    pub(super) fn joined(&mut self, parts: &[Part], state: &mut State) -> String {
        match parts {
            [Part::Quoted(text)] => text.clone(),
            _ => self.flatten(parts, state, str::to_owned),
        }
    }

    /// Like [`Self::joined`], but what was quoted matches only itself.
    pub(super) fn pattern(&mut self, parts: &[Part], state: &mut State) -> String {
        self.flatten(parts, state, pattern::escape)
    }

    fn flatten(&mut self, parts: &[Part], state: &mut State, quoted: fn(&str) -> String) -> String {
        let mut atoms = Vec::new();
        self.atoms(parts, false, state, &mut atoms);
        self.tilde(&mut atoms, state);
        let mut flat = String::new();
        for atom in atoms {
            match atom {
                Atom::Bare(c) => flat.push(c),
                Atom::Quoted(text) => flat.push_str(&quoted(&text)),
                Atom::Loose(text) => flat.push_str(&text),
                Atom::Gap => flat.push(' '),
            }
            if flat.len() > LONGEST {
                flat = value::opaque_tainted(&flat);
            }
        }
        flat
    }

    pub(super) fn atoms(&mut self, parts: &[Part], quoted: bool, state: &mut State, atoms: &mut Vec<Atom>) {
        for part in parts {
            let text = match part {
                Part::Bare(text) if !quoted => {
                    atoms.extend(text.chars().map(Atom::Bare));
                    continue;
                }
                Part::Bare(text) | Part::Quoted(text) => {
                    atoms.push(Atom::Quoted(text.as_str().into()));
                    continue;
                }
                Part::DoubleQuoted(parts) => {
                    // `""` is a word, but `"$@"` of no arguments is none.
                    atoms.extend(parts.is_empty().then(|| Atom::Quoted("".into())));
                    self.atoms(parts, true, state, atoms);
                    continue;
                }
                Part::Parameter(parameter) => {
                    self.parameter(parameter, quoted, state, atoms);
                    continue;
                }
                Part::Arithmetic(parts) => {
                    self.arithmetic(parts, state);
                    value::NAME.into()
                }
                Part::Array(words) => self.words(words, state).join(" "),
                Part::Substitution(list) => {
                    let output = self.output_of(list, state);
                    self.one_of_two(list, &output).unwrap_or_else(|| output.trim_end_matches('\n').into())
                }
                Part::Process { body, .. } => {
                    let output = self.output_of(body, state);
                    self.runner.pipe(output)
                }
            };
            atoms.push(if quoted { Atom::Quoted(text.into()) } else { Atom::Loose(text.into()) });
        }
    }

    /// `TEST && echo a || echo b` prints exactly one of the two.
    fn one_of_two(&mut self, list: &List, output: &str) -> Option<String> {
        let [item] = &list[..] else { return None };
        let [(Connector::And, _), (Connector::Or, _)] = item.rest[..] else { return None };
        let choices: Vec<&str> =
            output.strip_prefix(value::UNKNOWN)?.split(value::UNKNOWN).map(str::trim_end).collect();
        let is_word = |choice: &&str| {
            !choice.is_empty() && value::is_known(choice) && !choice.contains(char::is_whitespace)
        };
        (choices.len() == 2 && choices.iter().all(is_word))
            .then(|| self.runner.gather(choices.into_iter().map(String::from).collect()))
    }

    fn output_of(&mut self, list: &List, state: &mut State) -> String {
        let (stdin, zsh, mut status) = (self.stdin.clone(), self.zsh_differs, Status::Either);
        let (output, end) = self.capture(state.dead, |walker| {
            walker.shell(state.clone(), |walker, state| {
                // Its own command waits for it, wherever that runs.
                let context = ExecContext { in_background: false, ..walker.context };
                let flow = walker.in_context(context, |walker| walker.list(list, state));
                status = flow.status();
                flow
            })
        });
        (self.stdin, self.zsh_differs, self.substituted) = (stdin, zsh, Status::Either);
        // A longer list could end early with `exit`, which its flow does not show.
        if matches!(list.as_slice(), [only] if only.rest.is_empty() && !only.background) {
            (state.path_condition, self.substituted) = (state.path_condition | end.path_condition, status);
        }
        output
    }

    /// Walks the substitutions in an arithmetic expression, and forgets the variables that it may set.
    pub(super) fn arithmetic(&mut self, parts: &[Part], state: &mut State) {
        let text = self.joined(parts, state);
        if ["=", "++", "--"].iter().any(|assigns| text.contains(assigns)) {
            let names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            for name in names.filter(|name| name.starts_with(|c: char| !c.is_ascii_digit())) {
                state.set(name, &value::NAME.to_string());
            }
        }
    }

    /// Expands a tilde at the start of a word, or right after the `=` of one shaped like an assignment.
    fn tilde(&mut self, atoms: &mut Vec<Atom>, state: &State) {
        let is_name = |atom: &&Atom| matches!(atom, Atom::Bare(c) if c.is_ascii_alphanumeric() || *c == '_');
        let name = atoms.iter().take_while(is_name).count();
        let start = if name > 0 && atoms.get(name) == Some(&Atom::Bare('=')) { name + 1 } else { 0 };
        if atoms.get(start) != Some(&Atom::Bare('~')) {
            return;
        }
        let mut user = String::new();
        for atom in atoms[start + 1..].iter().take_while(|atom| **atom != Atom::Bare('/')) {
            let Atom::Bare(c) = atom else { return };
            user.push(*c);
        }
        let directory = match user.as_str() {
            "" => self.scalar("HOME", state),
            "+" => state.cwd().to_string(),
            "-" => self.scalar("OLDPWD", state),
            user => self.runner.home_of(user),
        };
        atoms.splice(start..=start + user.chars().count(), [Atom::Quoted(directory.into())]);
    }
}

fn is_plain(text: &str) -> bool {
    !text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{' | b'~' | b'('))
}

/// The variables that a command's own words read. Nested commands look after theirs.
pub fn names_in(command: &Command) -> Vec<&str> {
    let mut names = Vec::new();
    let mut words: Vec<&Word> = match &command.form {
        Form::Simple { assignments, words } => assignments.iter().map(|a| &a.value).chain(words).collect(),
        Form::For { words: Some(words), .. } | Form::Conditional(words) => words.iter().collect(),
        Form::Case { subject, .. } => vec![subject],
        _ => Vec::new(),
    };
    words.extend(command.redirects.iter().filter_map(|redirect| match &redirect.operation {
        Operation::Read(word) | Operation::Text(word) | Operation::Write { target: word, .. } => Some(word),
        _ => None,
    }));
    let mut pending: Vec<&Part> = words.iter().flat_map(|word| &word.parts).collect();
    while let Some(part) = pending.pop() {
        match part {
            Part::DoubleQuoted(parts) => pending.extend(parts),
            Part::Array(words) => pending.extend(words.iter().flat_map(|word| &word.parts)),
            Part::Parameter(parameter) => {
                let positional = parameter.name.starts_with(|c: char| c.is_ascii_digit() || "*#".contains(c));
                names.push(if positional { ARGUMENTS } else { &parameter.name });
                if let Operator::Default { word, .. } = &parameter.operator {
                    pending.extend(word);
                }
            }
            _ => {}
        }
    }
    names
}
