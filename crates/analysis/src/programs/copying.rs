//! `cp`, `mv`, `ln`, and the tools that copy between hosts.

use model::{Fact, path, value};
use shell::Status;
use world::Kind;

use super::arguments::name_arguments;
use super::filters::input;
use super::flags::{self, likeliest};
use crate::analyzer::{Analyzer, Call, Follow, RemoteContext, host_of};
use crate::options::{Options, Syntax};

const COPY: Syntax = Syntax::new(
    "--force --interactive --no-clobber --backup --no-target-directory --symbolic --relative --strip",
    "-t --target-directory -S --suffix -m --mode -o --owner -g --group --sparse --no-preserve --strip-program",
);
const VALUED_IN_RSYNC: &str = "-e --rsh --exclude --include -f --filter --exclude-from --include-from --files-from --chmod \
    --chown --port --rsync-path --timeout --contimeout --bwlimit --log-file --password-file --backup-dir --suffix -T \
    --temp-dir --partial-dir --link-dest --copy-dest --compare-dest --max-size --min-size --max-delete --out-format \
    --info --modify-window --compress-level -B --block-size -M --remote-option";

/// A list of more sources than this is one unknown name, rather than thousands of steps.
const MAX_SOURCES: usize = 500;

/// Returns the sources, and the place that they go to.
fn ends<'w>(options: &Options<'w>) -> Option<(Vec<&'w str>, String)> {
    if let Some(directory) = options.attached("-t --target-directory") {
        return Some((options.operands.clone(), format!("{directory}/")));
    }
    let (to, sources) = options.operands.split_last().filter(|(_, sources)| !sources.is_empty())?;
    Some((sources.to_vec(), if sources.len() > 1 { format!("{to}/") } else { to.to_string() }))
}

pub fn copy(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = likeliest(call.arguments, COPY);
    if call.name == "install" && options.has("-d") {
        options.operands.iter().for_each(|directory| analyzer.make_directory(directory, true));
        return String::new();
    }
    let Some((sources, to)) = ends(&options) else { return name_arguments(analyzer, call) };
    let keeps = keeps_target(call, &options);
    let mut all_certain = true;
    for source in sources {
        let listed = analyzer.spread(source);
        for from in if listed.len() > MAX_SOURCES { vec![source.to_owned()] } else { listed } {
            let exact = options.has("-T --no-target-directory");
            let file = if exact { to.clone() } else { analyzer.destination(&from, &to) };
            analyzer.status = Status::Either;
            if keeps && (analyzer.kind(&file).is_some() || !value::is_known(&file)) {
                analyzer.contents(&from);
                analyzer.edit(&file);
            } else if call.name == "mv" {
                analyzer.rename(&from, &file);
            } else {
                analyzer.copy(&from, &file);
            }
            all_certain &= analyzer.status == Status::Succeeds;
        }
    }
    analyzer.status = if all_certain { Status::Succeeds } else { Status::Either };
    String::new()
}

/// Returns whether a file that is in the way is left alone, or kept under another name.
fn keeps_target(call: &Call, options: &Options) -> bool {
    // With nobody to answer, `-i` overwrites nothing. Programs differ on whether `-f` overrides it and `-n`.
    let asks = options.has("-i --interactive") && call.stdin.is_empty();
    let skips =
        options.has("-n --no-clobber") || matches!(options.attached("--update"), Some("none" | "none-fail"));
    ((asks || skips) && !options.has("-f --force")) || backs_up(options)
}

fn backs_up(options: &Options) -> bool {
    options.has("-b --backup") && options.attached("--backup") != Some("off")
}

pub fn link(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = likeliest(call.arguments, COPY);
    let (sources, to) = ends(&options).unwrap_or((options.operands.clone(), ".".into()));
    let is_link = |file: String| {
        analyzer.known(analyzer.disk().entry(&file)).flatten().is_some_and(|entry| entry.kind == Kind::Link)
    };
    let exact = options.has("-T --no-target-directory")
        || (options.has("-n -h") && analyzer.local(&to, Follow::No).is_some_and(is_link));
    for from in sources {
        analyzer.name(from);
        let file = if exact { to.clone() } else { analyzer.destination(from, &to) };
        let points_to = if options.has("-s --symbolic") && !options.has("-r --relative") {
            from.into()
        } else {
            analyzer.absolute(from)
        };
        analyzer.link(&points_to, &file, options.has("-f --force") && !backs_up(&options));
    }
    String::new()
}

/// Returns the host and the path of `host:path`.
fn remote_end(word: &str) -> Option<(&str, &str)> {
    let (host, file) = word.split_once(':').filter(|(host, _)| !host.is_empty() && !host.contains('/'))?;
    Some(if file.starts_with("//") { (host_of(word), "") } else { (host_of(host), file) })
}

/// `rsync`, `scp` and `rclone`.
pub fn sync(analyzer: &mut Analyzer, call: &Call) -> String {
    let mut options = call.options(match call.name {
        "scp" => "-P -i -o -F -J -l -c -S",
        _ => VALUED_IN_RSYNC,
    });
    let is_dry_run = match call.name {
        "rsync" => options.has("-n --dry-run --help --list-only") && !options.has("--no-dry-run --no-n"),
        "rclone" => {
            flags::is_harmless_run(call.name, call.arguments) || flags::is_certainly_set(call.arguments, "-n")
        }
        _ => false,
    };
    if is_dry_run {
        return value::unknown();
    }
    let verb = if call.name == "rclone" { take_verb(&mut options) } else { "copy" };
    let Some((sources, to)) =
        ends(&options).filter(|_| ["copy", "sync", "move"].iter().any(|v| verb.starts_with(v)))
    else {
        return value::unknown();
    };
    let is_delete_flag = |word: &String| word == "--del" || word.starts_with("--delete");
    let mirrors = verb == "sync" || call.arguments.iter().any(is_delete_flag);
    let moves = verb.starts_with("move") || options.has("--remove-source-files");
    let left_out = left_out(analyzer, &options, &sources);
    let left_out: Vec<&str> = left_out.iter().map(String::as_str).collect();
    let spared = if options.has("--delete-excluded") { &[] } else { &left_out[..] };
    for from in sources {
        let data = match remote_end(from) {
            Some((host, _)) => analyzer.fetch(host),
            None if options.has("--files-from") => listed_contents(analyzer, call, &options, from),
            None => analyzer.contents_below(from, &left_out),
        };
        let whole = call.name == "rclone" || from.ends_with('/') || from.ends_with("/.") || from == ".";
        if let Some((host, directory)) = remote_end(&to) {
            analyzer.send(host, &data);
            analyzer.ship_to(host);
            if moves {
                analyzer.delete(&[from], true);
            }
            let file = if whole { directory.into() } else { path::join(directory, path::name(from)) };
            analyzer.on_remote(
                RemoteContext { name: host.into(), throwaway: false, mounts: Vec::new() },
                |analyzer| {
                    if mirrors {
                        analyzer.delete(&[&format!("{file}/.")], true)
                    } else {
                        analyzer.edit(directory)
                    }
                },
            );
            continue;
        }
        let is_directory = analyzer.kind(from) == Some(Kind::Directory) && call.name == "rsync";
        let file = match remote_end(from) {
            _ if whole => to.clone(),
            Some((_, file)) => analyzer.destination(file, &to),
            None => analyzer.destination(from, &if is_directory { format!("{to}/") } else { to.clone() }),
        };
        if mirrors {
            remove_extras(analyzer, from, &file, spared);
        }
        if remote_end(from).is_some() {
            let onto_directory = analyzer.kind(&file) == Some(Kind::Directory);
            if onto_directory { analyzer.name(&file) } else { analyzer.write(&file, &value::unknown()) }
        } else if !options.has("--ignore-existing -b --backup") {
            analyzer.copy(from, &file);
        }
    }
    value::unknown()
}

/// Takes the verb out of `rclone`'s operands, and with it the values of its many options.
fn take_verb<'w>(options: &mut Options<'w>) -> &'w str {
    // A verb and two ends are left. The values of options mostly stand last.
    while options.operands.len() > 3
        && let Some(at) = options.after_option.iter().rposition(|follows| *follows)
    {
        options.operands.remove(at);
        options.after_option.remove(at);
    }
    if options.operands.is_empty() { "" } else { options.operands.remove(0) }
}

/// Returns the name patterns that a transfer certainly leaves out.
fn left_out(analyzer: &mut Analyzer, options: &Options, sources: &[&str]) -> Vec<String> {
    let mut patterns: Vec<String> = options.values("--exclude").map(String::from).collect();
    let mut lists: Vec<String> = options.values("--exclude-from").map(String::from).collect();
    for (rule, argument) in options.values("-f --filter").filter_map(|rule| rule.split_once([' ', '_'])) {
        match (rule, sources) {
            ("-" | "exclude", _) => patterns.push(argument.into()),
            (".-" | "merge,-", _) => lists.push(argument.into()),
            (":-" | ":,-" | "dir-merge,-", [source]) => lists.push(path::join(source, argument)),
            _ => {}
        }
    }
    for list in lists {
        let text = analyzer.contents(&list);
        let lines = analyzer.read_in(&text);
        let known = lines.lines().filter(|line| !line.is_empty() && value::is_known(line));
        patterns.extend(known.map(|line| line.strip_prefix("- ").unwrap_or(line).to_owned()));
    }
    // An inclusion wins over a later exclusion.
    if options.values("--include").any(|glob| model::secrets::is_secret_file(&glob.replace('*', ""))) {
        patterns.clear();
    }
    patterns
}

/// Returns the text of the files below `directory` that `--files-from` lists.
fn listed_contents(analyzer: &mut Analyzer, call: &Call, options: &Options, directory: &str) -> String {
    let lists: Vec<&str> = options.values("--files-from").collect();
    let names = input(analyzer, call, &lists);
    analyzer
        .in_directory(Some(directory), |analyzer| names.lines().map(|name| analyzer.contents(name)).collect())
}

/// Deletes what the directory `to` holds and `from` does not.
fn remove_extras(analyzer: &mut Analyzer, from: &str, to: &str, left_out: &[&str]) {
    let children = analyzer.local(to, Follow::Link).map(|directory| analyzer.disk().children(&directory));
    let Some(Fact::Known(children)) = children else { return analyzer.delete(&[to], true) };
    for (name, kind) in children {
        let (source, file) = (path::join(from, &name), path::join(to, &name));
        if model::directories::is_left_out(left_out, &name) {
            continue;
        }
        match analyzer.kind(&source) {
            None => analyzer.delete(&[&file], true),
            Some(_)
                if kind == Kind::Directory
                    && !model::directories::is_generated(&name)
                    && analyzer.spend() =>
            {
                remove_extras(analyzer, &source, &file, left_out);
            }
            Some(_) => {}
        }
    }
}
