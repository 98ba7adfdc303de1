//! Programs that turn their input into arguments.

use model::value;

use crate::analyzer::{Analyzer, Call};
use crate::options::Options;

pub fn xargs(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = Options::leading(
        call.arguments,
        "-I -J -n -L -P -d -s -E -a --arg-file --max-args --max-procs --delimiter",
    );
    let input = options.attached("-a --arg-file").map_or(call.stdin.into(), |file| analyzer.contents(file));
    let echo = ["echo".to_owned()];
    let command = if options.rest.is_empty() { &echo } else { options.rest };
    let call = &Call { stdin: "", ..*call };
    if let Some(mark) = options.attached("-I -J --replace").or(options.has("-i --replace").then_some("{}")) {
        let lines: Vec<String> =
            input.split(['\n', '\0']).filter(|line| !line.is_empty()).map(String::from).collect();
        let lines = if lines.len() > 64 { vec![analyzer.any_of(lines)] } else { lines };
        let fill = |line: &String| {
            command.iter().map(|word| word.replace(mark, line.trim_start())).collect::<Vec<_>>()
        };
        return lines.iter().map(|line| analyzer.execute(&fill(line), call)).collect();
    }
    let by_lines = options.has("-0 --null -d --delimiter");
    let items = input.split(|c: char| c == '\n' || c == '\0' || (!by_lines && c.is_whitespace()));
    let items: Vec<String> =
        items.filter(|item| !item.is_empty()).map(|item| item.trim_matches(['"', '\'']).into()).collect();
    let batch = options
        .attached("-n --max-args -L")
        .and_then(|count| count.parse().ok())
        .unwrap_or(usize::MAX)
        .max(1);
    if items.is_empty() {
        return analyzer.execute(command, call);
    }
    items.chunks(batch).map(|items| analyzer.execute(&[command, items].concat(), call)).collect()
}

/// GNU parallel, which hands its command to a shell.
pub fn parallel(analyzer: &mut Analyzer, call: &Call) -> String {
    let rest = Options::leading(call.arguments, "-j --jobs -n -N --halt --colsep").rest;
    let (command, items) = rest.split_at(rest.iter().take_while(|word| !word.starts_with(":::")).count());
    let items = match items.get(1..) {
        Some(items) => items.to_vec(),
        None => call.stdin.lines().map(String::from).collect(),
    };
    let command = command.join(" ");
    let line = |item: &String| match &command {
        command if command.is_empty() => item.clone(),
        command if command.contains("{}") => command.replace("{}", &value::quote(item)),
        command => format!("{command} {}", value::quote(item)),
    };
    items.iter().map(|item| analyzer.shell(&line(item), &Call { stdin: "", ..*call })).collect()
}
