//! `jq` and `yq`.

use model::value;
use world::Kind;

use super::jq_filter::{prints_no_values, variables_read};
use super::streams::input;
use crate::analyzer::{Analyzer, Call};

const VALUED_IN_YQ: &str = "-o --output-format -p --input-format -I --indent";

pub fn jq(analyzer: &mut Analyzer, call: &Call) -> String {
    let (mut words, mut text) = (Vec::new(), String::new());
    let mut arguments = call.arguments.iter();
    while let Some(word) = arguments.next() {
        match word.as_str() {
            "--arg" | "--argjson" => text.extend(arguments.nth(1).map(String::as_str)),
            "--rawfile" | "--slurpfile" => text.extend(arguments.nth(1).map(|file| analyzer.contents(file))),
            "e" | "eval" | "ea" | "eval-all" if call.name == "yq" => {}
            _ => words.push(word.clone()),
        }
    }
    let options =
        call.with_arguments(&words).options(if call.name == "yq" { VALUED_IN_YQ } else { "--indent -L" });
    let (filter, files) = match options.operands[..] {
        // Without a filter, `yq` prints the whole file.
        [file] if call.name == "yq" && analyzer.kind(file) == Some(Kind::File) => {
            (".", &options.operands[..])
        }
        _ => (options.operand(0).unwrap_or("."), options.operands_from(1)),
    };
    if options.has("-i --inplace --in-place") {
        files.iter().for_each(|file| analyzer.edit(file));
        return String::new();
    }
    text += &input(analyzer, call, files);
    for name in variables_read(filter) {
        text += &match name {
            Some(name) => {
                call.variables.exported(name).or_else(|| analyzer.variable(name)).unwrap_or_default()
            }
            None => analyzer.environment_dump(call.variables),
        };
    }
    if !options.has("-f --from-file") && prints_no_values(filter) {
        return value::unknown();
    }
    value::opaque_tainted(&text)
}
