//! The literal name of every simple command in a tree.

use shutgate_shell::syntax::*;

#[derive(Default)]
pub struct Names(Vec<String>);

impl Names {
    pub fn of(list: &List) -> Vec<String> {
        let mut names = Self::default();
        names.list(list);
        names.0
    }

    fn list(&mut self, list: &List) {
        for item in list {
            let pipelines = [&item.first].into_iter().chain(item.rest.iter().map(|(_, pipeline)| pipeline));
            pipelines.flat_map(|pipeline| &pipeline.commands).for_each(|command| self.command(command));
        }
    }

    fn command(&mut self, command: &Command) {
        for redirect in &command.redirects {
            self.parts(match &redirect.operation {
                Operation::Read(word) | Operation::ReadWrite(word) | Operation::Text(word) => &word.parts,
                Operation::Write { target, .. } | Operation::Duplicate { target, .. } => &target.parts,
                Operation::Heredoc(body) => body.get().expect("every body is filled in"),
            });
        }
        match &command.form {
            Form::Simple { assignments, words } => {
                for assignment in assignments {
                    assignment.index.iter().for_each(|index| self.parts(index));
                    self.parts(&assignment.value.parts);
                }
                self.0.extend(words.first().map(|word| text(&word.parts)));
                self.words(words);
            }
            Form::Subshell(list) | Form::Group(list) => self.list(list),
            Form::If { branches, otherwise } => {
                branches.iter().flat_map(|(test, body)| [test, body]).for_each(|list| self.list(list));
                self.list(otherwise);
            }
            Form::While { condition, body, .. } => {
                [condition, body].into_iter().for_each(|list| self.list(list))
            }
            Form::For { words, body, .. } => {
                words.iter().for_each(|words| self.words(words));
                self.list(body);
            }
            Form::ArithmeticFor { header, body } => {
                self.parts(header);
                self.list(body);
            }
            Form::Case { subject, arms } => {
                self.parts(&subject.parts);
                for arm in arms {
                    self.words(&arm.patterns);
                    self.list(&arm.body);
                }
            }
            Form::Function { body, .. } => self.command(body),
            Form::Coprocess(body) => self.command(body),
            Form::Conditional(words) => self.words(words),
            Form::Arithmetic(parts) => self.parts(parts),
        }
    }

    fn words(&mut self, words: &[Word]) {
        words.iter().for_each(|word| self.parts(&word.parts));
    }

    fn parts(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Bare(_) | Part::Quoted(_) => {}
                Part::DoubleQuoted(parts) | Part::Arithmetic(parts) | Part::Ambiguous { bash: parts, .. } => {
                    self.parts(parts)
                }
                Part::Substitution(body) | Part::Process { body, .. } => self.list(body),
                Part::Array(words) => self.words(words),
                Part::Parameter(parameter) => self.parameter(parameter),
            }
        }
    }

    fn parameter(&mut self, parameter: &Parameter) {
        parameter.index.iter().for_each(|index| self.parts(index));
        match &parameter.operator {
            Operator::Plain | Operator::Length | Operator::Indirect | Operator::Modifiers(_) => {}
            Operator::Default { word: parts, .. }
            | Operator::Trim { pattern: parts, .. }
            | Operator::Flags { operands: parts, .. }
            | Operator::Other(parts) => {
                self.parts(parts);
            }
            Operator::Replace { pattern, replacement, .. } => {
                self.parts(pattern);
                self.parts(replacement);
            }
        }
    }
}

fn text(parts: &[Part]) -> String {
    let piece = |part: &Part| match part {
        Part::Bare(piece) | Part::Quoted(piece) => piece.clone(),
        Part::DoubleQuoted(inner) => text(inner),
        _ => "?".into(),
    };
    parts.iter().map(piece).collect()
}
