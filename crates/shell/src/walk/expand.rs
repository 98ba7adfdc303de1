//! Words as written to words as a program gets them: braces, tildes, substitutions, splitting, globs.

use model::{pattern, value};

use super::atom::{self, Atom};
use super::braces;
use super::runner::Status;
use super::state::{ARGUMENTS, DOTGLOB, NULLGLOB, State};
use super::walker::Walker;
use crate::syntax::{Command, Connector, Form, List, Operation, Operator, Part, Word};
use model::ExecContext;

/// The words of one command may number this many. An array that doubles itself soon has more.
const MAX_WORDS: usize = 500_000;

/// What the words of an expansion are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Arguments,
    /// The values of a loop or the elements of an array.
    List,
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
        self.words_for(written, Usage::Arguments, state)
    }

    pub(super) fn words_for(&mut self, written: &[Word], usage: Usage, state: &mut State) -> Vec<String> {
        let mut words = Vec::with_capacity(written.len());
        for word in written {
            match word.parts.as_slice() {
                [Part::Bare(text)] if is_plain(text) => words.push(text.clone()),
                [Part::Quoted(text)] => words.push(text.clone()),
                [Part::DoubleQuoted(parts)]
                    if !parts
                        .iter()
                        .any(|part| matches!(part, Part::Parameter(_) | Part::Ambiguous { .. })) =>
                {
                    words.push(self.joined(parts, state));
                }
                parts => self.fields(parts, usage, state, &mut words),
            }
            if words.len() > MAX_WORDS {
                self.past_limit("a command has over 500,000 words", state);
                words = vec![value::opaque_tainted(&words.concat())];
            }
        }
        words
    }

    fn fields(&mut self, parts: &[Part], usage: Usage, state: &mut State, words: &mut Vec<String>) {
        let mut atoms = Vec::new();
        self.atoms(parts, false, state, &mut atoms);
        let Some(expanded) = braces::expand(atoms) else {
            self.past_limit("a brace expansion makes over 10,000 paths or options", state);
            return words.push(value::unknown());
        };
        for mut atoms in expanded {
            self.tilde(&mut atoms, state);
            if atoms.iter().any(|atom| matches!(atom, Atom::Many(_))) {
                words.extend(self.existing_among(&atoms, state));
            }
            match self.zsh_fields(&atoms, usage, state) {
                Some(fields) => words.extend(fields),
                None => self.split(&atoms, state, words),
            }
        }
    }

    /// Returns the existing paths among the words that braces were too many to list.
    fn existing_among(&mut self, atoms: &[Atom], state: &State) -> Vec<String> {
        let as_pattern = |atom: &Atom| match atom {
            Atom::Many(pattern) => atom::bare(pattern).collect(),
            _ => vec![atom.clone()],
        };
        let mut paths = Vec::new();
        self.split(&atoms.iter().flat_map(as_pattern).collect::<Vec<_>>(), state, &mut paths);
        paths.retain(|path| self.runner.exists(path, false));
        paths
    }

    /// Splits one word into fields, and expands the globs among them.
    pub(super) fn split(&mut self, atoms: &[Atom], state: &State, words: &mut Vec<String>) {
        let live = atoms.iter().any(|atom| {
            matches!(atom, Atom::Loose(_) | Atom::Variable(_) | Atom::Bare('*' | '?' | '[' | '('))
        });
        let mut field = Field::default();
        for atom in atoms {
            match atom {
                Atom::Bare(c) => field.push_live(*c),
                Atom::Many(_) => field.push_live(value::NAME),
                Atom::Gap => self.finish(&mut field, state, words),
                Atom::Quoted(text) => {
                    field.text.push_str(text);
                    field.pattern.extend(live.then(|| pattern::escape(text)));
                    field.started = true;
                }
                Atom::Loose(text) | Atom::Variable(text) => {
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

    /// Returns one value that stands for any of `values`. Nothing splits or globs such a value later, so it
    /// also stands for what would come of that.
    pub(super) fn any_of(&mut self, mut values: Vec<String>) -> String {
        let mut fields = Vec::new();
        for text in &values {
            for field in text.split_whitespace() {
                if pattern::is_pattern(field) {
                    fields.extend(self.runner.glob(field));
                } else if field != text {
                    fields.push(field.into());
                }
            }
        }
        fields.sort_unstable();
        fields.dedup();
        values.extend(fields);
        self.runner.gather(values)
    }

    fn finish(&mut self, field: &mut Field, state: &State, words: &mut Vec<String>) {
        let Field { text, pattern, started } = std::mem::take(field);
        if !pattern::is_pattern(&pattern) {
            return words.extend(started.then_some(text));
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
        atom::flatten(&atoms, quoted)
    }

    pub(super) fn atoms(&mut self, parts: &[Part], quoted: bool, state: &mut State, atoms: &mut Vec<Atom>) {
        for part in parts {
            let text = match part {
                Part::Bare(text) if !quoted => {
                    atoms.extend(atom::bare(text));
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
                Part::Ambiguous { zsh, .. } if self.as_zsh => {
                    self.parameter(zsh, quoted, state, atoms);
                    continue;
                }
                Part::Ambiguous { bash, .. } => {
                    self.zsh_differs = true;
                    self.atoms(bash, quoted, state, atoms);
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
        let (stdin, mut status) = (self.stdin.clone(), Status::Either);
        let (output, end) = self.capture(state.dead, |walker| {
            walker.shell(state.clone(), |walker, state| {
                // Its own command waits for it, wherever that runs.
                let context = ExecContext { in_background: false, ..walker.context };
                let flow = walker.in_context(context, |walker| walker.list(list, state));
                status = flow.status();
                flow
            })
        });
        (self.stdin, self.substituted) = (stdin, Status::Either);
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
            match atom {
                Atom::Bare(c) => user.push(*c),
                // The user is one of many, so the word is some name among the homes.
                Atom::Many(_) => return atoms[start] = Atom::Quoted((self.runner.home_of("") + "/").into()),
                _ => return,
            }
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
    !text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{' | b'~' | b'(' | b'^' | b'#'))
}

/// Returns the variables that a command's own words read. Nested commands look after theirs.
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
            Part::Parameter(parameter) | Part::Ambiguous { zsh: parameter, .. } => {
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
