//! Finds the row that matches a call, and reports what it says.

use model::words::listed;
use model::{Act, Secret, value};

use super::pattern::{Match, Subject};
use super::row::{Does, Row};
use super::{cloud, data, machine, shipping};
use crate::analyzer::{Analyzer, Call, Origin, host_of};
use crate::database::{invocation, script};
use crate::options::Options;
use crate::programs::{databases, flags, unknown, wrappers};

fn rows(name: &str) -> Option<&'static [Row]> {
    machine::rows(name)
        .or_else(|| shipping::rows(name))
        .or_else(|| cloud::rows(name))
        .or_else(|| data::rows(name))
}

pub fn knows(name: &str) -> bool {
    rows(name).is_some()
}

/// Reports what the first matching row says. Returns what it would print, where that tells anything.
pub fn apply(analyzer: &mut Analyzer, call: &Call) -> Option<String> {
    let rows = rows(call.name)?;
    let options = call.options("");
    if flags::is_harmless_run(call.name, call.arguments) {
        return None;
    }
    let in_scratch = |name: &str| {
        let place = if name.starts_with('-') {
            options.value(name).map(String::from)
        } else {
            call.variables.exported(name)
        };
        place.is_some_and(|place| analyzer.is_scratch(&place))
    };
    let subject = Subject::new(call.arguments, &options, &in_scratch);
    let row = rows.iter().find(|(pattern, does)| {
        subject.matches(pattern, if matches!(does, Does::Nothing) { Match::Certain } else { Match::Possible })
    });
    let says_so = matches!(row, Some((_, Does::Harm(Act::Deploy | Act::Publish | Act::Ship, _))));
    if !says_so
        && shipping::rollouts(call.name).iter().any(|pattern| subject.matches(pattern, Match::Possible))
    {
        analyzer.act(Act::Ship, "deploy");
    }
    let Some((_, does)) = row else {
        return unknown::setup_output(analyzer, call);
    };
    let words = call.arguments.iter().take(5).take_while(|word| word.len() < 40);
    let by = words.fold(call.name.to_owned(), |by, word| by + " " + word);
    analyzer.blame(&by);
    match *does {
        Does::Nothing => {}
        Does::Harm(Act::DestroyData, _)
            if listed(data::TAKE_SQLITE, call.name) && databases::is_disposable(analyzer, call) => {}
        Does::Harm(Act::DestroyData, what) => invocation::destroy(analyzer, call, what),
        Does::Harm(act, what) => analyzer.act(act, what),
        Does::Prints(text) => return Some(text.replace('…', &value::unknown())),
        Does::Locates(name) => {
            return Some(format!(
                "{}/{}\n",
                value::UNKNOWN,
                name.or(call.arguments.last().map(String::as_str))?
            ));
        }
        Does::EndsContainers => {
            let is_own = |name: &&str| {
                name.chars().eq([value::JOB])
                    || analyzer
                        .programs
                        .containers
                        .iter()
                        .any(|(own, success_flag)| own == name && analyzer.has_succeeded(*success_flag))
            };
            let given = call.options("-t --time -s --signal");
            let names = given.operands_from(1 + usize::from(given.operand(0) == Some("container")));
            if names.is_empty() || !names.iter().all(is_own) {
                analyzer.act(Act::Stop, "stop or remove containers that may be anyone's");
            }
        }
        Does::PrintsSecret => return Some(analyzer.tag(Origin::Secret(Secret::Output(by)))),
        Does::Uploads => upload(analyzer, call, &options),
        Does::Shares => {
            let files = options.operands.iter().map(|file| analyzer.contents_below(file, &[]));
            let data = files.collect::<String>() + call.stdin;
            analyzer.send(call.name, &data);
        }
        Does::RunsThere(flags) => {
            return Some(wrappers::remotely(analyzer, options.value(flags)?, false, call));
        }
        Does::Sql => {
            let mut texts: Vec<String> =
                options.values("--file").map(|file| analyzer.contents(file)).collect();
            texts.extend(call.arguments.iter().filter(|word| word.contains(' ')).map(|word| {
                word.split_once('=')
                    .filter(|_| word.starts_with('-'))
                    .map_or(word.as_str(), |(_, text)| text)
                    .into()
            }));
            // The statements are no part of the target, but an address among the words is.
            let is_kept = |word: &&String| !word.contains(' ') || word.contains("host=");
            let words: Vec<String> = call.arguments.iter().filter(is_kept).cloned().collect();
            for text in texts.iter().map(String::as_str).chain([call.stdin]) {
                for harm in script::harms(analyzer, text) {
                    invocation::destroy(
                        analyzer,
                        &call.with_arguments(&words),
                        &format!("{harm} in the database"),
                    );
                }
            }
        }
        Does::Writes(flags) => options.values(flags).for_each(|file| analyzer.write(file, &value::unknown())),
        Does::WritesOperand(index, default) => {
            analyzer.write(options.operand(index).unwrap_or(default), &value::unknown())
        }
        Does::Clears(flags) => options
            .value(flags)
            .or(options.operands.last().copied().filter(|_| options.has(flags)))
            .into_iter()
            .for_each(|directory| unknown::clear_directory(analyzer, directory)),
        Does::ByVerbs => return Some(unknown::run(analyzer, call)),
    }
    None
}

fn upload(analyzer: &mut Analyzer, call: &Call, options: &Options) {
    let store = options.operands.iter().position(|word| word.contains("://"));
    let mut files: Vec<&str> = options.operands[..store.unwrap_or(0)].to_vec();
    files.extend(options.values("--body --file -f"));
    let left_out: Vec<&str> = options.values("--exclude").collect();
    let read =
        |file: &&str| if *file == "-" { call.stdin.into() } else { analyzer.contents_below(file, &left_out) };
    let data: String = files.iter().map(read).collect();
    let host = store.map_or(call.name, |at| host_of(options.operands[at]));
    analyzer.send(host, &data);
    if let (Some(from), [.., verb]) = (store, &files[..])
        && let Some(to) =
            options.operand(from + 1).filter(|to| listed("cp mv", verb) && !to.contains("://") && *to != "-")
        && !options.has("--recursive -r -n")
    {
        let file = analyzer.destination(options.operands[from], to);
        analyzer.write(&file, &value::unknown());
    }
    if let Some(at) = files.iter().position(|word| *word == "mv") {
        analyzer.delete(&files[at + 1..], true);
    }
    if store.is_none_or(|at| at + 1 == options.operands.len() || options.after_option[at + 1])
        && !files.is_empty()
    {
        analyzer.ship_to(host);
    }
}
