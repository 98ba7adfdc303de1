//! Finds the text that a shell command puts into a file, or hands to a program as a password.

use std::ops::Range;

use analysis::is_sed_in_place_flag;
use model::Span;
use shell::syntax::{Command, Form, List, Operation, Part, Redirect, Word};

use super::code;

/// What the syntax tree tells about a command's text.
#[derive(Default)]
pub struct Outline {
    /// Arguments and here-strings that go into a file.
    pub arguments: Vec<Range<usize>>,
    /// Whole lines of heredocs that do.
    pub lines: Vec<Range<usize>>,
    /// Pieces of inline code or of a `sed` script that do.
    pub pieces: Vec<Range<usize>>,
    /// Every word, in order of their starts.
    pub words: Vec<Range<usize>>,
}

/// Spares nearly every command a second parse.
pub fn may_write_text(command: &str) -> bool {
    command.contains("<<")
        || (command.contains(['>', '|']) && (command.contains("echo") || command.contains("printf")))
        || (command.contains("sed ") && command.split(' ').any(is_sed_in_place_flag))
        || (command.contains('(') && (command.contains("write") || command.contains("appendFile")))
}

fn runs_code(word: &str) -> bool {
    let program = word.rsplit('/').next().unwrap_or_default();
    matches!(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'), "python" | "node" | "bun")
}

pub fn outline(text: &str) -> Outline {
    parsed_outline(text).unwrap_or_else(|| {
        // Nothing says where a heredoc ends, or where it goes.
        let body = text.find("<<").and_then(|at| Some(at + text[at..].find('\n')? + 1));
        Outline { lines: body.map(|body| body..text.len()).into_iter().collect(), ..Outline::default() }
    })
}

fn parsed_outline(text: &str) -> Option<Outline> {
    let mut walk = Walk { text, outline: Outline::default(), heredocs: Vec::new() };
    walk.list(&shell::parse(text).ok()?, false);
    walk.outline.words.sort_by_key(|word| word.start);
    walk.find_bodies();
    Some(walk.outline)
}

struct Heredoc {
    operator: Span,
    is_written: bool,
    is_code: bool,
    runs_commands: bool,
}

struct Walk<'a> {
    text: &'a str,
    outline: Outline,
    heredocs: Vec<Heredoc>,
}

fn runs_commands(parts: &[Part]) -> bool {
    parts.iter().any(|part| match part {
        Part::DoubleQuoted(parts) => runs_commands(parts),
        Part::Bare(_) | Part::Quoted(_) => false,
        Part::Parameter(parameter) => !matches!(parameter.operator, shell::syntax::Operator::Plain),
        _ => true,
    })
}

fn has_text(parts: &[Part]) -> bool {
    parts.iter().any(|part| match part {
        Part::DoubleQuoted(parts) => has_text(parts),
        part => matches!(part, Part::Bare(_) | Part::Quoted(_)),
    })
}

impl<'a> Walk<'a> {
    fn source(&self, span: Span) -> &'a str {
        self.text.get(span.start..span.end).unwrap_or_default()
    }

    /// With `to_file`, what the list prints goes into a file.
    fn list(&mut self, list: &List, to_file: bool) {
        for item in list {
            for pipeline in [&item.first].into_iter().chain(item.rest.iter().map(|(_, pipeline)| pipeline)) {
                let mut to_file = to_file;
                for command in pipeline.commands.iter().rev() {
                    to_file = self.command(command, to_file);
                }
            }
        }
    }

    /// Says whether what the command reads ends in a file.
    fn command(&mut self, command: &Command, to_file: bool) -> bool {
        let to_file = to_file || command.redirects.iter().any(|redirect| self.writes_file(redirect));
        let (mut stores_input, mut is_code) = (false, false);
        match &command.form {
            Form::Simple { assignments, words } => {
                for assignment in assignments {
                    self.word(&assignment.value, false);
                }
                stores_input = self.simple(words, to_file);
                is_code = self.scripts(words);
            }
            Form::Subshell(body)
            | Form::Group(body)
            | Form::For { body, .. }
            | Form::ArithmeticFor { body, .. } => {
                self.list(body, to_file);
            }
            Form::While { condition, body, .. } => {
                [condition, body].into_iter().for_each(|it| self.list(it, to_file))
            }
            Form::If { branches, otherwise } => {
                let lists = branches.iter().flat_map(|(condition, body)| [condition, body]);
                lists.chain([otherwise]).for_each(|list| self.list(list, to_file));
            }
            Form::Case { arms, .. } => arms.iter().for_each(|arm| self.list(&arm.body, to_file)),
            Form::Function { body, .. } => _ = self.command(body, false),
            Form::Coprocess(body) => _ = self.command(body, false),
            Form::Conditional(words) => words.iter().for_each(|word| self.word(word, false)),
            Form::Arithmetic(_) => {}
        }
        for redirect in &command.redirects {
            match &redirect.operation {
                Operation::Text(word) => self.word(word, stores_input),
                Operation::Heredoc(body) => self.heredocs.push(Heredoc {
                    operator: redirect.span,
                    is_written: stores_input,
                    is_code,
                    runs_commands: body.get().is_some_and(|parts| runs_commands(parts)),
                }),
                _ => {}
            }
        }
        stores_input
    }

    fn writes_file(&self, redirect: &Redirect) -> bool {
        let Operation::Write { target, .. } = &redirect.operation else { return false };
        matches!(redirect.descriptor, None | Some(1)) && !self.source(target.span).starts_with("/dev/")
    }

    fn simple(&mut self, words: &[Word], to_file: bool) -> bool {
        let names: Vec<&str> = words.iter().map(|word| self.source(word.span)).collect();
        let wrappers =
            names.iter().take_while(|name| matches!(**name, "sudo" | "command" | "builtin")).count();
        let program = names.get(wrappers).and_then(|name| name.rsplit('/').next()).unwrap_or_default();
        let prints = to_file && matches!(program, "echo" | "printf");
        for (index, word) in words.iter().enumerate() {
            self.word(word, prints && index > wrappers && !matches!(names[index], "-n" | "-e"));
        }
        if names.iter().any(|name| matches!(name.rsplit('/').next(), Some("sh" | "bash" | "zsh" | "ssh"))) {
            words.iter().for_each(|word| self.quoted_script(word));
        }
        let takes_password = matches!(names[..], ["sudo", "-S", ..])
            || names.iter().any(|name| matches!(*name, "--password-stdin" | "--with-token" | "chpasswd"))
            || names.windows(2).any(|pair| matches!(pair, ["secret", "set" | "put"] | ["env", "add"]));
        match program {
            "tee" | "sponge" | "dd" | "patch" | "apply_patch" => true,
            "cat" | "base64" | "envsubst" | "sed" | "tr" | "jq" | "sort" => to_file,
            "git" => names.contains(&"apply"),
            _ => takes_password,
        }
    }

    /// Returns what stands inside a word that is one pair of quotes and runs nothing.
    fn inside_quotes(&self, word: &Word) -> Option<&'a str> {
        let source = self.source(word.span);
        let inside =
            ['\'', '"'].into_iter().find_map(|quote| source.strip_prefix(quote)?.strip_suffix(quote));
        inside.filter(|_| !runs_commands(&word.parts))
    }

    /// Notes what the scripts among a command's words write. Says whether it is Python or JavaScript.
    fn scripts(&mut self, words: &[Word]) -> bool {
        let names: Vec<&str> = words.iter().map(|word| self.source(word.span)).collect();
        let sed = names.iter().position(|name| matches!(name.rsplit('/').next(), Some("sed" | "gsed")));
        let sed = sed.filter(|&sed| names[sed..].iter().any(|name| is_sed_in_place_flag(name)));
        // Without `-e` the script is the first operand. macOS has an empty one before it, for `-i`.
        let is_operand = |name: &&str| !name.starts_with('-') && !matches!(*name, "''" | "\"\"");
        let sed_script = sed.and_then(|sed| Some(sed + 1 + names[sed + 1..].iter().position(is_operand)?));
        let is_code = names.iter().any(|name| runs_code(name));
        for (index, word) in words.iter().enumerate().skip(1) {
            // Where quotes close and open again, to replace a piece could leave one of them without its mate.
            let script = self.inside_quotes(word).filter(|_| word.parts.len() == 1);
            let pieces = match (script, names[index - 1]) {
                (Some(script), before)
                    if sed_script.is_some_and(|first| index == first || index > first && before == "-e") =>
                {
                    code::sed_texts(script)
                }
                (Some(script), "-c" | "-e" | "--eval") if is_code => {
                    code::written_literals(script, names[index].starts_with('"'))
                }
                _ => continue,
            };
            self.add_pieces(word.span.start + 1, pieces);
        }
        is_code
    }

    fn add_pieces(&mut self, start: usize, pieces: Vec<Range<usize>>) {
        self.outline.pieces.extend(pieces.into_iter().map(|piece| start + piece.start..start + piece.end));
    }

    /// The heredocs of a script that is handed to another shell as one quoted word.
    fn quoted_script(&mut self, word: &Word) {
        let script = self.inside_quotes(word).filter(|script| script.contains("<<"));
        let start = word.span.start + 1;
        for lines in script.and_then(parsed_outline).unwrap_or_default().lines {
            self.outline.lines.push(start + lines.start..start + lines.end);
        }
    }

    fn word(&mut self, word: &Word, is_written: bool) {
        let range = word.span.start..word.span.end;
        // Inside backticks a span is that of the whole substitution.
        if is_written
            && has_text(&word.parts)
            && !runs_commands(&word.parts)
            && !self.source(word.span).starts_with('`')
        {
            match self.outline.arguments.last_mut() {
                Some(last) if self.text.get(last.end..range.start) == Some(" ") => last.end = range.end,
                _ => self.outline.arguments.push(range.clone()),
            }
        }
        self.outline.words.push(range);
        self.parts(&word.parts, is_written);
    }

    fn parts(&mut self, parts: &[Part], to_file: bool) {
        for part in parts {
            match part {
                Part::DoubleQuoted(parts) => self.parts(parts, to_file),
                Part::Substitution(body) | Part::Process { body, .. } => self.list(body, to_file),
                _ => {}
            }
        }
    }

    /// The tree keeps no place for a body, so each is looked for after its operator's line.
    fn find_bodies(&mut self) {
        let mut heredocs = std::mem::take(&mut self.heredocs);
        heredocs.sort_by_key(|heredoc| heredoc.operator.start);
        let mut at = 0;
        for heredoc in heredocs {
            let operator = self.source(heredoc.operator).trim_start_matches(|c: char| c.is_ascii_digit());
            let Some(delimiter) = operator.strip_prefix("<<") else { continue };
            let delimiter =
                delimiter.strip_prefix('-').unwrap_or(delimiter).trim().replace(['\'', '"', '\\'], "");
            if at <= heredoc.operator.start {
                at = self.next_line(heredoc.operator.end);
            }
            let mut body = at..at;
            for line in self.text.get(at..).unwrap_or_default().split_inclusive('\n') {
                let range = at..at + line.len();
                at = range.end;
                let rest = line.trim_start_matches('\t').strip_prefix(&delimiter);
                if rest.is_some_and(|rest| matches!(rest, "" | "\n") || rest.starts_with(')')) {
                    break;
                }
                body.end = range.end;
                // A line that runs a command or names a patch's file is part of what the call does.
                let acts = line.starts_with("*** ")
                    || (heredoc.runs_commands && (line.contains("$(") || line.contains('`')));
                match self.outline.lines.last_mut() {
                    _ if acts || !heredoc.is_written => {}
                    Some(last) if last.end == range.start => last.end = range.end,
                    _ => self.outline.lines.push(range),
                }
            }
            if let Some(code) =
                self.text.get(body.clone()).filter(|_| heredoc.is_code && !heredoc.runs_commands)
            {
                self.add_pieces(body.start, code::written_literals(code, false));
            }
        }
    }

    /// Where the line after `at` begins, not counting line breaks that are escaped or inside a later word.
    fn next_line(&self, mut at: usize) -> usize {
        let words = &self.outline.words;
        let mut later = words[words.partition_point(|word| word.start < at)..].iter().peekable();
        while let Some(&byte) = self.text.as_bytes().get(at) {
            match later.next_if(|word| word.start <= at) {
                Some(word) => at = at.max(word.end),
                None if byte == b'\n' => return at + 1,
                None => at += if byte == b'\\' { 2 } else { 1 },
            }
        }
        self.text.len()
    }
}
