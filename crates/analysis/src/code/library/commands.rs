//! Libraries whose calls are commands by another spelling: of git, of the shell, or on another host.

use super::table::Process;
use crate::analyzer::Call;
use crate::code::evaluator::Evaluator;
use crate::code::value::{Arguments, Object, Value};
use crate::programs::hosts::remotely;

impl Evaluator<'_, '_> {
    /// `chain` is the callee's name in lower case and without separators. `None` for any other call.
    pub fn equivalent_command(
        &mut self,
        callee: &Object,
        chain: &[&str],
        arguments: &Arguments,
    ) -> Option<Value> {
        let mut given = arguments.plain();
        let start = match *chain {
            ["git", .., "git", verb] => format!("git {verb}"),
            ["git", .., "head" | "index", "reset"] if arguments.is_set("working_tree") => {
                "git reset --hard".into()
            }
            ["simplegit", .., "raw"] => "git".into(),
            // Its modes are flags without their dashes.
            ["simplegit", .., verb @ ("reset" | "clean")] => {
                let dashes = if verb == "reset" { "--" } else { "-" };
                if let Some(Value::Text(mode)) = given.first_mut() {
                    mode.insert_str(0, dashes);
                }
                format!("git {verb}")
            }
            ["simplegit", .., verb @ ("checkout" | "push" | "stash" | "branch")] => format!("git {verb}"),
            ["sh", program] | ["shelljs", program @ ("rm" | "mv" | "cp" | "cat" | "chmod")] => program.into(),
            ["paramiko", .., "execcommand"]
            | ["fabric", .., "run" | "sudo"]
            | ["nodessh" | "ssh2", .., "exec" | "execcommand"] => {
                let name = callee.name.split('.').next().unwrap_or_default();
                let call = Call { name, arguments: &[], stdin: "", variables: self.call.variables };
                return Some(Value::Child(remotely(self.analyzer, &arguments.at(0).text(), false, &call)));
            }
            _ => return None,
        };
        let words = start.split(' ').map(|word| Value::Text(word.into())).chain(given);
        Some(self.process(Process::Capture, &Arguments(vec![Value::List(words.collect())])))
    }
}
