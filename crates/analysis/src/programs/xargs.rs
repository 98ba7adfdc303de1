//! Programs that turn their input into arguments.

use model::value;

use crate::analyzer::{Analyzer, Call};
use crate::options::{Options, Syntax};

/// With more lines than this, the command is followed once, with a value that stands for any of them.
const MAX_SEPARATE_LINES: usize = 64;

const XARGS: Syntax = Syntax::new(
    "-0 -o -p -r -t -x --eof --exit --interactive --null --open-tty --replace --show-limits --verbose",
    "-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-chars --max-procs \
     --process-slot-var",
)
.with_optional("-e -i -l");
const PARALLEL: Syntax = Syntax::new(
    "-0 -k -m -q -r -t -u -v -X --bar --dry-run --eta --group --keep-order --line-buffer --null --pipe \
     --progress --quote --tag --ungroup --verbose --will-cite --xargs",
    "-a -C -d -I -j -L -N -n -P -S --arg-file --block --colsep --delay --delimiter --env --halt --joblog --jobs \
     --load --max-args --max-procs --memfree --results --retries --sshlogin --timeout --tmpdir --workdir",
);

pub fn xargs(analyzer: &mut Analyzer, call: &Call) -> String {
    analyzer.with_options(call.arguments, XARGS, |analyzer, options| run_xargs(analyzer, options, call))
}

fn run_xargs(analyzer: &mut Analyzer, options: &Options, call: &Call) -> String {
    let input = options.attached("-a --arg-file").map_or(call.stdin.into(), |file| analyzer.contents(file));
    let echo = ["echo".to_owned()];
    let command = if options.rest.is_empty() { &echo } else { options.rest };
    let call = &Call { stdin: "", ..*call };
    let line_mark = options.attached("-I -i --replace").or(options.has("-i --replace").then_some("{}"));
    let items = items(&input, options, line_mark.is_some());
    if let Some(mark) = line_mark.or(options.attached("-J")) {
        let items = if items.len() > MAX_SEPARATE_LINES { vec![analyzer.any_of(items)] } else { items };
        let fill = |item: &String| command.iter().map(|word| word.replace(mark, item)).collect::<Vec<_>>();
        return items.iter().map(|item| analyzer.execute(&fill(item), call)).collect();
    }
    if items.is_empty() {
        return analyzer.execute(command, call);
    }
    let batch = options.attached("-n --max-args -L").and_then(|count| count.parse().ok());
    let batches = items.chunks(batch.unwrap_or(usize::MAX).max(1));
    batches.map(|items| analyzer.execute(&[command, items].concat(), call)).collect()
}

/// Cuts `input` into arguments: at blanks, unless `by_lines` or the options say otherwise.
fn items(input: &str, options: &Options, by_lines: bool) -> Vec<String> {
    let by_lines = by_lines || options.has("-0 --null -d --delimiter");
    let delimiter = options.attached("-d --delimiter").and_then(|text| text.parse::<char>().ok());
    let ends_item =
        |c: char| c == '\n' || c == '\0' || Some(c) == delimiter || (!by_lines && c.is_whitespace());
    let items = input.split(ends_item).map(str::trim_start).filter(|item| !item.is_empty());
    items.map(|item| unquoted(item, by_lines).into()).collect()
}

/// A whole line loses only a pair of quotes around it. A word may be one end of a quoted phrase.
fn unquoted(item: &str, is_line: bool) -> &str {
    let inside =
        |quote: char| item.strip_prefix(quote)?.strip_suffix(quote).filter(|text| !text.contains(quote));
    if is_line { inside('"').or(inside('\'')).unwrap_or(item) } else { item.trim_matches(['"', '\'']) }
}

/// GNU parallel, which hands its command to a shell.
pub fn parallel(analyzer: &mut Analyzer, call: &Call) -> String {
    analyzer.with_options(call.arguments, PARALLEL, |analyzer, options| {
        let rest = options.rest;
        let (command, sources) =
            rest.split_at(rest.iter().take_while(|word| !word.starts_with(":::")).count());
        let command = if options.has("-q --quote") {
            command.iter().map(|word| quoted_around_marks(word)).collect()
        } else {
            command.to_vec()
        };
        let (command, mark) = (command.join(" "), options.attached("-I").unwrap_or("{}"));
        let line = |item: &String| match &command {
            command if command.is_empty() => item.clone(),
            command if command.contains(mark) => command.replace(mark, &value::quote(item)),
            command => format!("{command} {}", value::quote(item)),
        };
        let items = parallel_items(analyzer, options, sources, call);
        items.iter().map(|item| analyzer.shell(&line(item), &Call { stdin: "", ..*call })).collect()
    })
}

fn quoted_around_marks(word: &str) -> String {
    word.split("{}").map(value::quote).collect::<Vec<_>>().join("{}")
}

/// Returns the words after `:::` and the lines of the files after `::::`, or else the lines of the input.
fn parallel_items(
    analyzer: &mut Analyzer,
    options: &Options,
    sources: &[String],
    call: &Call,
) -> Vec<String> {
    let (mut items, mut files) = (Vec::new(), options.values("-a --arg-file").collect::<Vec<_>>());
    let mut are_files = false;
    for word in sources {
        match word.trim_end_matches('+') {
            mark @ (":::" | "::::") => are_files = mark == "::::",
            _ if are_files => files.push(word),
            _ => items.push(word.clone()),
        }
    }
    if sources.is_empty() && files.is_empty() {
        files.push("-");
    }
    for file in files {
        let text = if file == "-" { call.stdin.into() } else { analyzer.contents(file) };
        items.extend(text.lines().map(String::from));
    }
    items
}
