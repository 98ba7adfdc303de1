//! `env`, and the `NAME=value` words that other wrappers take too.

use model::value;

use crate::analyzer::{Analyzer, Call};
use crate::options::Syntax;

const ENV: Syntax = Syntax::new(
    "-0 -i -v --block-signal --debug --default-signal --help --ignore-environment --ignore-signal \
     --list-signal-handling --null --version",
    "-a -C -L -P -S -U -u --argv0 --chdir --split-string --unset",
)
.ending_at("-S --split-string");

/// Runs a command in a changed environment, or else prints that environment.
pub fn env(analyzer: &mut Analyzer, call: &Call) -> String {
    analyzer.with_options(call.arguments, ENV, |analyzer, options| {
        let rest = options.rest.strip_prefix(&["-".to_owned()]).unwrap_or(options.rest);
        analyzer.in_directory(options.value("-C --chdir"), |analyzer| {
            if let Some(text) = options.attached("-S --split-string") {
                // The text is cut into words, which may be further options.
                analyzer.shell(&format!("env {} {}", text.replace(r"\_", " "), value::line(rest)), call)
            } else if rest.iter().any(|word| !word.contains('=')) {
                with_settings(analyzer, rest, call)
            } else if options.has("-i --ignore-environment") {
                value::unknown()
            } else {
                analyzer.environment_dump(call.variables)
            }
        })
    })
}

/// Runs a command that may begin with `NAME=value` words.
pub fn with_settings(analyzer: &mut Analyzer, words: &[String], call: &Call) -> String {
    let mut variables = call.variables.clone();
    let settings = words.iter().map_while(|word| word.split_once('=').filter(|(name, _)| !name.is_empty()));
    let count = settings.map(|(name, text)| variables.export(name, text)).count();
    let (command, call) = (&words[count..], &Call { variables: &variables, ..*call });
    // `sudo A=1 -u dev program`: the wrapper's options go on after the settings.
    if count > 0 && command.first().is_some_and(|first| first.starts_with('-')) {
        return analyzer.execute(&[&[call.name.to_owned()], command].concat(), call);
    }
    // `env $(cat .env) program`: the settings are unknown, but the program is not.
    let loaded = command.first().is_some_and(|first| analyzer.secrets_in(first).next().is_some());
    analyzer.loaded_secrets |= loaded;
    analyzer.execute(&command[usize::from(loaded)..], call)
}
