//! `cp`, `mv`, `ln`, and the tools that copy between hosts.

use model::{Fact, path, value};
use shell::Status;
use world::Kind;

use crate::analyzer::{Analyzer, Call, Follow, RemoteContext, host_of};
use crate::options::Options;

/// The sources, and the place that they go to.
fn ends<'w>(options: &Options<'w>) -> Option<(Vec<&'w str>, String)> {
    if let Some(directory) = options.attached("-t --target-directory") {
        return Some((options.operands.clone(), format!("{directory}/")));
    }
    let (to, sources) = options.operands.split_last().filter(|(_, sources)| !sources.is_empty())?;
    Some((sources.to_vec(), if sources.len() > 1 { format!("{to}/") } else { to.to_string() }))
}

pub fn copy(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-t --target-directory -S --suffix -m --mode -o -g");
    if call.name == "install" && options.has("-d") {
        options.operands.iter().for_each(|directory| analyzer.make_directory(directory, true));
        return String::new();
    }
    let Some((sources, to)) = ends(&options) else { return super::name_arguments(analyzer, call) };
    // With nobody to answer, `-i` overwrites nothing.
    let asks = options.has("-i --interactive") && !options.has("-f") && call.stdin.is_empty();
    let keeps = asks
        || options.has("-n --no-clobber -b --backup")
        || call.arguments.iter().any(|word| word == "--update=none");
    let mut all_certain = true;
    for source in sources {
        let listed = analyzer.spread(source);
        // A long list is one unknown name, rather than thousands of steps.
        for from in if listed.len() > 500 { vec![source.to_owned()] } else { listed } {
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

pub fn link(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-t --target-directory -S --suffix");
    let (sources, to) = ends(&options).unwrap_or((options.operands.clone(), ".".into()));
    let is_link = |file: String| {
        analyzer.known(analyzer.disk().entry(&file)).flatten().is_some_and(|entry| entry.kind == Kind::Link)
    };
    let exact =
        options.has("-T") || (options.has("-n -h") && analyzer.local(&to, Follow::No).is_some_and(is_link));
    for from in sources {
        analyzer.name(from);
        let file = if exact { to.clone() } else { analyzer.destination(from, &to) };
        let points_to = if options.has("-s --symbolic") && !options.has("-r") {
            from.into()
        } else {
            analyzer.absolute(from)
        };
        analyzer.link(&points_to, &file, options.has("-f --force") && !options.has("-b --backup"));
    }
    String::new()
}

/// The host and the path of `host:path`.
fn remote_end(word: &str) -> Option<(&str, &str)> {
    let (host, file) = word.split_once(':').filter(|(host, _)| !host.is_empty() && !host.contains('/'))?;
    Some(if file.starts_with("//") { (host_of(word), "") } else { (host_of(host), file) })
}

/// `rsync`, `scp` and `rclone`.
pub fn sync(analyzer: &mut Analyzer, call: &Call) -> String {
    let mut options = call.options(match call.name {
        "scp" => "-P -i -o -F -J -l -c -S",
        _ => "-e --rsh --exclude --include -f --filter --exclude-from --files-from --chmod --chown --port --rsync-path",
    });
    if call.name != "scp" && options.has("-n --dry-run --help --list-only") {
        return value::unknown();
    }
    let verb = if call.name == "rclone" && !options.operands.is_empty() {
        options.operands.remove(0)
    } else {
        "copy"
    };
    let Some((sources, to)) =
        ends(&options).filter(|_| ["copy", "sync", "move"].iter().any(|v| verb.starts_with(v)))
    else {
        return value::unknown();
    };
    let mirrors = verb == "sync" || call.arguments.iter().any(|word| word.starts_with("--del"));
    let moves = verb.starts_with("move") || options.has("--remove-source-files");
    let mut left_out: Vec<&str> = options.values("--exclude").collect();
    // What a list or a filter leaves out is not known. Secrets are what such lists are mostly for.
    left_out.extend(options.has("--exclude-from --files-from -f --filter -C").then_some(".env*"));
    for from in sources {
        let data = match remote_end(from) {
            Some((host, _)) => analyzer.fetch(host),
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
            remove_extras(analyzer, from, &file, &left_out);
        }
        if remote_end(from).is_some() {
            let onto_directory = analyzer.kind(&file) == Some(Kind::Directory);
            if onto_directory { analyzer.name(&file) } else { analyzer.write(&file, &value::unknown()) }
        } else if !options.has("--ignore-existing -u --update -b --backup") {
            analyzer.copy(from, &file);
        }
    }
    value::unknown()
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
