//! Calls that start and signal processes. What a started command does is the shell analysis's to say.

use model::value::{self, JOB};

use super::table::Process;
use crate::analyzer::Call;
use crate::code::evaluator::Evaluator;
use crate::code::language::Language;
use crate::code::value::{ANY_DIRECTORIES, Arguments, Value, combine, is_bounded};

impl Evaluator<'_, '_> {
    pub fn process(&mut self, call: Process, arguments: &Arguments) -> Value {
        let plain = arguments.plain();
        match call {
            Process::Run | Process::Capture => {
                let command = match &plain[..] {
                    [] => arguments
                        .option("args")
                        .or(arguments.option("cmd"))
                        .cloned()
                        .unwrap_or_else(Value::unknown),
                    [_, _, ..] if matches!(call, Process::Run) && self.language != Language::Php => {
                        Value::List(plain)
                    }
                    [first, ..] => first.clone(),
                };
                self.start(&command, arguments, matches!(call, Process::Capture))
            }
            Process::Spawn { named_twice } => {
                let mut words = Value::List(plain).flattened();
                if named_twice && words.len() > 1 {
                    words.remove(1);
                }
                self.start(&Value::List(words), arguments, !named_twice)
            }
            Process::Signal(position) => {
                let mut ids = plain;
                if !(position < ids.len() && ids.remove(position).text() == "0") {
                    self.signal(&Value::List(ids));
                }
                Value::unknown()
            }
            Process::SignalGroup if arguments.at(1).text() == "0" => Value::unknown(),
            Process::SignalGroup => {
                self.signal(&arguments.at(0));
                Value::unknown()
            }
            Process::Own => Value::Text(JOB.into()),
        }
    }

    pub fn signal(&mut self, ids: &Value) {
        for id in ids.flattened().iter().flat_map(Value::texts) {
            if !self.branch.is_guess || is_bounded(&id) {
                self.analyzer.signal(&id);
            }
        }
    }

    fn start(&mut self, command: &Value, options: &Arguments, captures: bool) -> Value {
        let stdin = options.option("input").or(options.option("stdin")).map_or(String::new(), Value::text);
        let directory = options.option("cwd").map(Value::text).filter(|directory| !directory.is_empty());
        let call = Call { name: "sh", arguments: &[], stdin: &stdin, variables: self.call.variables };
        let mut output = String::new();
        for line in
            command.clone().alternatives().iter().flat_map(|it| command_lines(it, options.is_set("shell")))
        {
            if !self.branch.is_guess || is_bounded(&line) {
                let line = line.replace(ANY_DIRECTORIES, &value::unknown());
                output += &self
                    .analyzer
                    .in_directory(directory.as_deref(), |analyzer| analyzer.shell(&line, &call));
            }
        }
        let inherits = options.option("stdio").is_some_and(|it| it.serialised().contains("inherit"));
        match options.option("stdout") {
            Some(Value::File { path, .. }) => self.append(path, &output),
            None if inherits || !(captures || options.is_set("capture_output")) => self.show(&output),
            _ => {}
        }
        Value::Child(output)
    }
}

fn command_lines(command: &Value, through_shell: bool) -> Vec<String> {
    let Value::List(_) = command else { return command.texts() };
    let add = |line: &mut String, word: &str| {
        line.extend([&if through_shell { word.into() } else { value::quote(word) }, " "])
    };
    combine(&command.flattened(), add).texts()
}
