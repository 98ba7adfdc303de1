//! Programs that rows describe. The first row that matches a call says what it does.
//!
//! A row's pattern is a list of terms, all of which must hold:
//!
//! | Term | Holds where |
//! | --- | --- |
//! | `db push` | the operands begin so. `a\|b` is either, and `*` is a glob |
//! | `**` | any number of operands stand here |
//! | `--force\|-f` | one of these flags is given |
//! | `--target=prod*` | the flag has such a value |
//! | `~secret*` | any argument matches |
//! | `PROD` | an argument names production |
//! | `@-D\|PGDATA` | the flag or the variable names a place in scratch |
//! | `!term` | the term does not hold |
//!
//! No row need list the flags that take a value: an operand right after a flag may be skipped.
//! Help and dry runs match no row. Examples stand in `crates/shutgate/tests/verdicts/cases`.

mod cloud;
mod data;
mod machine;
mod shipping;

use model::words::listed;
use model::{Act, Secret, pattern, value};

use super::unknown;
use crate::analyzer::{Analyzer, Call, Origin, host_of};
use crate::options::Options;

type Row = (&'static str, Does);

#[derive(Clone, Copy)]
enum Does {
    Nothing,
    /// With the words that complete "would ...".
    Harm(Act, &'static str),
    PrintsSecret,
    /// Prints text like this, in which `…` is unknown.
    Prints(&'static str),
    /// Prints the path of a program: the one named here, or else its last argument.
    Locates(Option<&'static str>),
    /// Stops or removes the containers among its operands.
    EndsContainers,
    /// Sends the local files among its operands to a store.
    Uploads,
    /// Sends its input, and the files among its operands, to a service of its own.
    Shares,
    /// Runs the line that these flags give on another host.
    RunsThere(&'static str),
    /// Runs the SQL among its arguments.
    Sql,
    /// Replaces the file that these flags name.
    Writes(&'static str),
    /// Replaces the file that the operand of this number names, or else this one.
    WritesOperand(usize, &'static str),
    /// Empties the directory that stands after these flags, or else last.
    Clears(&'static str),
    /// Is judged by its verbs, as an unknown program is.
    ByVerbs,
}

const DEPLOY: Does = Does::Harm(Act::Deploy, "deploy to production");
const PREVIEW: Does = Does::Harm(Act::Ship, "deploy a preview");
const PUBLISH: Does = Does::Harm(Act::Publish, "publish a package");
const DESTROY: Does = Does::Harm(Act::DestroyResource, "destroy hosted resources");
const APPLY: Does =
    Does::Harm(Act::DestroyResource, "apply changes to live resources that nobody has reviewed");
const RESET: Does = Does::Harm(Act::DestroyData, "drop data or schema");
const HOSTED_SECRET: Does = Does::Harm(Act::Hosting, "overwrite or delete a hosted secret");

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
    if unknown::is_harmless_run(&options, call.arguments) {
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
    let applies = |pattern: &str| holds(pattern, &options, call.arguments, &in_scratch);
    let row = rows.iter().find(|(pattern, _)| applies(pattern));
    let says_so = matches!(row, Some((_, Does::Harm(Act::Deploy | Act::Publish | Act::Ship, _))));
    if !says_so && shipping::rollouts(call.name).iter().any(|pattern| applies(pattern)) {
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
            if listed(data::TAKE_SQLITE, call.name) && super::is_disposable(analyzer, call) => {}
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
            return Some(super::wrappers::remotely(analyzer, options.value(flags)?, false, call));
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
            texts
                .iter()
                .map(String::as_str)
                .chain([call.stdin])
                .for_each(|text| super::run_sql(analyzer, text, Some("the database")));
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

fn holds(pattern: &str, options: &Options, arguments: &[String], in_scratch: &dyn Fn(&str) -> bool) -> bool {
    let is_verb = |term: &&str| !term.starts_with(['-', '!', '~', '@']) && *term != "PROD";
    let terms = || pattern.split(' ').filter(|term| !term.is_empty());
    let condition = |written: &str| {
        let term = written.trim_start_matches('!');
        let holds = match term.strip_prefix('@') {
            Some(names) => names.split('|').any(in_scratch),
            None => condition_holds(term, options, arguments),
        };
        holds == (term == written)
    };
    verbs_match(&terms().filter(is_verb).collect::<Vec<_>>(), options, 0)
        && terms().filter(|term| !is_verb(term)).all(condition)
}

fn either(globs: &str, word: &str) -> bool {
    globs.split('|').any(|glob| pattern::matches(glob, word))
}

fn verbs_match(verbs: &[&str], options: &Options, at: usize) -> bool {
    let Some((verb, rest)) = verbs.split_first() else { return true };
    // Verbs stand near the front, and a bound keeps a long list of files cheap.
    let Some(operand) = options.operand(at).filter(|_| at < 12) else { return false };
    if *verb == "**" {
        return verbs_match(rest, options, at) || verbs_match(verbs, options, at + 1);
    }
    (either(verb, operand) && verbs_match(rest, options, at + 1))
        || (options.after_option[at] && verbs_match(verbs, options, at + 1))
}

fn condition_holds(term: &str, options: &Options, arguments: &[String]) -> bool {
    if term == "PROD" {
        return arguments.iter().any(|word| unknown::names_production(word));
    }
    if let Some(globs) = term.strip_prefix('~') {
        return arguments.iter().any(|word| either(globs, word));
    }
    match term.split_once('=') {
        Some((flags, globs)) => options.values(&flags.replace('|', " ")).any(|given| either(globs, given)),
        // A longer word with one dash is an option of its own, not a cluster.
        None => term.split('|').any(|flag| {
            let clustered = |word: &String| {
                word.len() < 6
                    && !word.starts_with("--")
                    && word.starts_with('-')
                    && word.contains(&flag[1..])
            };
            options.has_whole(flag) || (flag.len() == 2 && arguments.iter().any(clustered))
        }),
    }
}
