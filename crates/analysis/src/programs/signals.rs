//! Programs that signal processes, or find their ids.

use model::value::{self, JOB};
use model::words::listed;
use model::{Effect, ProcessQuery, Signal};

use crate::analyzer::{Analyzer, Call, Origin};
use crate::options::Options;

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

/// `lsof`, `fuser` and the tools that free a port. Each takes the processes that any one of its selectors
/// matches, so a selector that is not a port may add any process.
pub fn by_port(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("");
    let selectors = match call.name {
        "lsof" => lsof_selectors(call),
        "fuser" => fuser_selectors(call),
        _ => port_killer_selectors(call),
    };
    let port = |number: &str| number.parse().ok().map(ProcessQuery::Port);
    let ports: Vec<_> = selectors.iter().flat_map(|list| list.split(',')).map(port).collect();
    let queries: Vec<_> = ports.iter().flatten().cloned().collect();
    let selects_more = !queries.is_empty() && queries.len() < ports.len();
    let kills = (call.name.contains("kill") || (call.name == "fuser" && options.has("-k --kill")))
        && !options.has("--help");
    let printed = answer(analyzer, call, queries, kills, call.name == "fuser" || options.has("-t"));
    if !selects_more {
        return printed;
    }
    if kills {
        analyzer.emit(Effect::Signal(Signal::Unbounded(call.arguments.join(" "))));
    }
    printed + &value::unknown()
}

/// Returns the list of ports in each selector. It is unknown for any other selector, and an option that is not
/// among the `harmless` counts as one.
fn selectors<'w>(
    options: &Options<'w>,
    harmless: &str,
    ports: impl Iterator<Item = Option<&'w str>>,
) -> Vec<String> {
    let other = (!options.has_only(harmless)).then_some(None);
    ports.chain(other).map(|list| list.map_or_else(value::unknown, String::from)).collect()
}

fn lsof_selectors(call: &Call) -> Vec<String> {
    const PLAIN: &str = "-a -b -i -l -n -P -Q -s -t -w";
    const NARROWING: &str = "-c -d -g -p -u";
    let options = call.options(&format!("-i -s {NARROWING}"));
    // With `-a`, a process must match each kind of selector, so the ports bound them all.
    let harmless = if options.has("-a") { format!("{PLAIN} {NARROWING}") } else { PLAIN.into() };
    let addresses = options.values("-i").chain(options.operands.iter().copied()).map(ports_of_address);
    // The value of `-s` is optional, so what follows it may be another selector.
    let is_state = |word: &&str| word.split_once(':').is_some_and(|(protocol, _)| is_protocol(protocol));
    let no_states = options.values("-s").filter(|word| !is_state(word)).map(|_| None);
    // Without a value, `-i` selects every connection.
    let is_open = call.arguments.last().is_some_and(|word| word.starts_with('-') && word.ends_with('i'));
    let every = (is_open || !options.has("-i")).then_some(None);
    selectors(&options, &harmless, addresses.chain(no_states).chain(every))
}

/// Returns the ports of an address in the form `[46][PROTOCOL][@HOST]:PORTS`.
fn ports_of_address(address: &str) -> Option<&str> {
    let (place, ports) = address.rsplit_once(':')?;
    let protocol = place.split('@').next()?.trim_start_matches(['4', '6']);
    (value::is_known(place) && (protocol.is_empty() || is_protocol(protocol))).then_some(ports)
}

fn is_protocol(name: &str) -> bool {
    listed("tcp udp", &name.to_ascii_lowercase())
}

fn fuser_selectors(call: &Call) -> Vec<String> {
    let (arguments, _) = without_signals(call.arguments, "");
    let options = Options::new(&arguments, "-n --namespace");
    let spaces: Vec<&str> = options.values("-n --namespace").collect();
    // Without a protocol, even a number is the name of a file.
    let are_ports = !spaces.is_empty() && spaces.into_iter().all(is_protocol);
    let ports = options.operands.iter().map(|word| match word.split_once('/') {
        Some((ports, protocol)) => is_protocol(protocol).then_some(ports),
        None => are_ports.then_some(*word),
    });
    let harmless = "-4 -6 -a -i -k -n -s -u -v --all --interactive --ipv4 --ipv6 --kill --namespace --silent \
        --user --verbose";
    selectors(&options, harmless, ports)
}

/// `kill-port` takes only ports. To `fkill`, a word without a leading colon is an id or a name.
fn port_killer_selectors(call: &Call) -> Vec<String> {
    let options = call.options("-p --port -m --method -t --force-timeout");
    let words = options.values("-p --port").chain(options.operands.iter().copied());
    let ports = words.map(|word| word.strip_prefix(':').or((call.name != "fkill").then_some(word)));
    let harmless = "-f -m -p -s -t -v --force --force-timeout --graceful --method --port --silent --verbose";
    selectors(&options, harmless, ports)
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
