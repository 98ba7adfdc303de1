//! Programs that signal processes, or find their ids.

use model::value::{self, JOB};
use model::words::listed;
use model::{Effect, ProcessQuery, Signal};

use crate::analyzer::{Analyzer, Call, Origin};

/// Splits off the options that name a signal. The flag says whether every one of them is signal 0.
fn without_signals(arguments: &[String], signal_flags: &str) -> (Vec<String>, bool) {
    let (mut rest, mut signals) = (Vec::new(), Vec::new());
    let mut arguments = arguments.iter();
    while let Some(word) = arguments.next() {
        let named = word.strip_prefix('-').filter(|name| {
            let number = name.parse::<u8>().is_ok_and(|number| number < 65);
            // A larger number is a process group.
            let shouted = name.len() > 2
                && name.starts_with(|c: char| c.is_ascii_uppercase())
                && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit());
            number || shouted || listed("term kill hup int sigterm sigkill", name)
        });
        match named.or(word.strip_prefix("--signal=")) {
            _ if word == "--" => rest.extend(arguments.by_ref().cloned()),
            _ if listed(signal_flags, word) => signals.extend(arguments.next().map(String::as_str)),
            // After the signal, `-1` is every process.
            Some(name) if signals.is_empty() || name != "1" => signals.push(name),
            _ => rest.push(word.clone()),
        }
    }
    (rest, !signals.is_empty() && signals.iter().all(|signal| *signal == "0"))
}

pub fn kill(analyzer: &mut Analyzer, call: &Call) -> String {
    let (ids, probes) = without_signals(call.arguments, "-s -n --signal");
    // A shell's `kill` reads options only before the first id. It complains of later ones, and signals the rest.
    let first = call.arguments.first().map_or("", String::as_str);
    let only_looks = (probes && first.starts_with('-')) || listed("-l -L --list --table --help", first);
    if !only_looks {
        ids.iter().for_each(|id| analyzer.signal(id));
    }
    value::unknown()
}

pub fn by_name(analyzer: &mut Analyzer, call: &Call) -> String {
    let (arguments, probes) = without_signals(call.arguments, "--signal");
    let options = call.with_arguments(&arguments).options("-P --parent -u -U -g -G -t -s -F --pidfile -d");
    let (kills, exact) = (
        call.name.contains("kill"),
        options.has("-x --exact") || !call.name.starts_with('p') || call.name == "pidof",
    );
    if probes || options.has("--help --version") || (call.name == "killall" && options.has("-l")) {
        return value::unknown();
    }
    let full = options.has("-f --full");
    let named = |name: &&str| ProcessQuery::Named {
        pattern: if exact { format!("^({name})$") } else { name.to_string() },
        full,
    };
    let queries: Vec<ProcessQuery> = match (options.attached("-P --parent"), options.attached("-F --pidfile"))
    {
        (Some(parent), _) if parent.chars().all(|c| c == JOB || c == value::FRESH) => return JOB.into(),
        (Some(parent), _) if options.operands.is_empty() => {
            parent.parse().map(ProcessQuery::ChildrenOf).into_iter().collect()
        }
        (_, Some(file)) if kills => {
            let ids = analyzer.contents(file);
            analyzer.signal(&ids);
            return String::new();
        }
        _ if options.has("-v") || !options.operands.iter().all(|name| value::is_known(name)) => Vec::new(),
        _ => options.operands.iter().map(named).collect(),
    };
    answer(analyzer, call, queries, kills, !options.has("-l -a -c"))
}

/// `lsof`, `fuser` and the tools that free a port.
pub fn by_port(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("");
    let port = |word: &String| {
        let number = word.rsplit([':', 'i']).next()?.trim_end_matches("/tcp").trim_end_matches("/udp");
        number.split(',').map(|port| port.parse().ok().map(ProcessQuery::Port)).collect::<Option<Vec<_>>>()
    };
    let queries = call
        .arguments
        .iter()
        .filter(|word| !word.starts_with('-') || call.name == "lsof")
        .filter_map(port)
        .flatten()
        .collect();
    let kills = call.name.contains("kill") || (call.name == "fuser" && options.has("-k --kill"));
    let bare_ids = call.name == "fuser"
        || (options.has("-t")
            && call.arguments.iter().any(|word| word.starts_with('-') && word.contains('i')));
    answer(analyzer, call, queries, kills && !options.has("--help"), bare_ids)
}

/// Signals what `queries` match, or prints their ids.
fn answer(
    analyzer: &mut Analyzer,
    call: &Call,
    queries: Vec<ProcessQuery>,
    kills: bool,
    bare_ids: bool,
) -> String {
    if kills && queries.is_empty() && !call.arguments.is_empty() {
        analyzer.emit(Effect::Signal(Signal::Unbounded(call.arguments.join(" "))));
    }
    if kills {
        queries.into_iter().for_each(|query| analyzer.emit(Effect::Signal(Signal::Processes(query))));
    } else if bare_ids && !queries.is_empty() {
        return queries.into_iter().map(|query| analyzer.tag(Origin::Processes(query)) + "\n").collect();
    }
    value::unknown()
}

pub fn taskkill(analyzer: &mut Analyzer, call: &Call) -> String {
    for pair in call.arguments.windows(2) {
        match pair[0].trim_start_matches(['/', '-']).to_ascii_lowercase().as_str() {
            "pid" => analyzer.signal(&pair[1]),
            "im" | "fi" => analyzer.signal_named(&regex_lite::escape(&pair[1])),
            _ => {}
        }
    }
    value::unknown()
}

/// BSD-style `ps e` prints each process's environment.
pub fn ps(analyzer: &mut Analyzer, call: &Call) -> String {
    let is_cluster_of =
        |letters: &str, word: &str| word.contains('e') && word.chars().all(|c| letters.contains(c));
    // A later word may be an option's value, such as `user`, so fewer letters count there.
    let shows_environment =
        call.arguments.first().is_some_and(|word| is_cluster_of("acefhjlmrsuvwxSTHU", word))
            || call.arguments.iter().any(|word| is_cluster_of("aeuwx", word))
            || call.options("-C -G -g -O -o -p -t -U -u").has("-E");
    if call.options("").value("--ppid").is_some_and(|parent| parent.chars().eq([JOB])) {
        JOB.into()
    } else if shows_environment {
        analyzer.environment_dump(call.variables)
    } else {
        value::unknown()
    }
}
