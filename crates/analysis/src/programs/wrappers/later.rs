//! Programs that hand lines to a shell somewhere else: in a pane, on a timer, or side by side.

use model::value;
use model::words::listed;

use crate::analyzer::{Analyzer, Call};
use crate::options::Syntax;

const WATCH: Syntax = Syntax::new(
    "-b -C -c -e -g -p -r -t -w -x --beep --chgexit --color --differences --errexit --exec --precise",
    "-n -q --equexit --interval",
)
.with_optional("-d");
const SCREEN: Syntax = Syntax::new(
    "-A -a -D -d -f -fa -fn -i -L -l -list -ln -ls -m -O -q -R -r -U -wipe -x",
    "-c -e -h -Logfile -p -S -s -T -t -X",
)
.ending_at("-X");
const TMUX: Syntax = Syntax::new("-C -D -l -N -u -V -v", "-c -f -L -S -T");
const TMUX_START: Syntax =
    Syntax::new("-A -a -B -b -C -D -d -E -I -k -O -o -P -v -X -Z", "-c -e -F -l -n -p -s -T -t -w -x -y");
const TMUX_KEYS: Syntax = Syntax::new("-F -H -K -l -M -R -X", "-c -N -t");

/// The commands of tmux that run their operands. Each may be cut short, or called by an alias.
const TMUX_STARTERS: &str = "new-session new-window split-window respawn-pane respawn-window run-shell if-shell pipe-pane display-popup";
const TMUX_ALIASES: &str = "neww splitw respawnp respawnw pipep popup";

pub fn watch(analyzer: &mut Analyzer, call: &Call) -> String {
    value::opaque_tainted(&analyzer.with_options(call.arguments, WATCH, |analyzer, options| {
        if options.has("-x --exec") {
            analyzer.execute(options.rest, call)
        } else {
            analyzer.shell(&options.rest.join(" "), call)
        }
    }))
}

pub fn screen(analyzer: &mut Analyzer, call: &Call) -> String {
    analyzer.with_options(call.arguments, SCREEN, |analyzer, options| match options.attached("-X") {
        Some("stuff") => {
            let keys = options.rest.concat().replace(r"\n", "\n").replace(r"\r", "\n").replace("^M", "\n");
            typed(analyzer, &keys.replace('\r', "\n"), call)
        }
        Some("screen") => screen(analyzer, &call.with_arguments(options.rest)),
        _ => analyzer.execute(options.rest, call),
    })
}

/// `at` and `batch`, which read a script from their input or a file.
pub fn at(analyzer: &mut Analyzer, call: &Call) -> String {
    value::opaque_tainted(&match call.options("-f -q -t").attached("-f") {
        Some(file) => analyzer.execute(&["sh".into(), file.into()], call),
        None => analyzer.shell(call.stdin, call),
    })
}

/// Every operand is a line of its own, so an unknown option's value only adds one.
pub fn concurrently(analyzer: &mut Analyzer, call: &Call) -> String {
    let options =
        call.options("-c -m -n -p -s -t --names --prefix --prefix-colors --success --timestamp-format");
    let run = |line: &&str| match line.split_once(':') {
        Some((runner, task)) if listed("npm pnpm yarn bun", runner) => {
            analyzer.shell(&format!("{runner} run {task}"), call)
        }
        _ => analyzer.shell(line, call),
    };
    value::opaque_tainted(&options.operands.iter().map(run).collect::<String>())
}

pub fn tmux(analyzer: &mut Analyzer, call: &Call) -> String {
    value::opaque_tainted(&analyzer.with_options(call.arguments, TMUX, |analyzer, options| {
        if let Some(line) = options.attached("-c") {
            return analyzer.shell(line, call);
        }
        options.rest.split(|word| word == ";").map(|words| tmux_command(analyzer, words, call)).collect()
    }))
}

fn tmux_command(analyzer: &mut Analyzer, words: &[String], call: &Call) -> String {
    let Some((verb, rest)) = words.split_first() else { return String::new() };
    if verb.starts_with("send") && "send-keys".starts_with(verb.as_str()) {
        return analyzer.with_options(rest, TMUX_KEYS, |analyzer, options| {
            typed(analyzer, &options.rest.iter().map(|key| key_text(key)).collect::<String>(), call)
        });
    }
    if !listed(TMUX_ALIASES, verb) && !TMUX_STARTERS.split(' ').any(|name| name.starts_with(verb.as_str())) {
        return String::new();
    }
    analyzer.with_options(rest, TMUX_START, |analyzer, options| {
        let line = match options.rest {
            [line] => line.clone(),
            [condition, ..] if verb.starts_with("if") => condition.clone(),
            words => value::line(words),
        };
        analyzer.in_directory(options.attached("-c"), |analyzer| analyzer.shell(&line, call))
    })
}

fn key_text(key: &str) -> &str {
    match key {
        _ if ["enter", "kpenter", "c-m", "c-j", "c-c"].iter().any(|name| key.eq_ignore_ascii_case(name)) => {
            "\n"
        }
        "Space" => " ",
        text => text,
    }
}

/// Follows keys that are typed into a terminal. They may be meant for any program, so only what parses is
/// taken for a command.
fn typed(analyzer: &mut Analyzer, keys: &str, call: &Call) -> String {
    if shell::parse(keys).is_ok() {
        return analyzer.shell(keys, call);
    }
    keys.lines().filter(|line| shell::parse(line).is_ok()).map(|line| analyzer.shell(line, call)).collect()
}
