//! Justfiles, as far as plain recipes, parameters and string variables go.

use std::collections::HashMap;

use model::value;

use super::lookup::{by_name, task_file};
use super::make::{Recipe, in_order};
use crate::analyzer::{Analyzer, Call};
use crate::options::{Options, Syntax};

const JUST: Syntax = Syntax::new(
    "-h -l -n -q -u -V -v --check --choose --dry-run --dump --evaluate --explain --fmt --help --highlight --list \
     --quiet --summary --timestamp --unsorted --unstable --verbose --version --yes",
    "-c -d -E -f -s --chooser --color --command --dotenv-filename --dotenv-path --justfile --shell --shell-arg \
     --show --working-directory",
)
.with_paired("--set")
.ending_at("-c --command");

pub fn run(analyzer: &mut Analyzer, call: &Call) -> String {
    analyzer.with_options(call.arguments, JUST, |analyzer, options| match options.attached("-c --command") {
        Some(program) => analyzer.execute(&[&[program.to_owned()], options.rest].concat(), call),
        None => run_recipes(analyzer, options, call),
    })
}

fn run_recipes(analyzer: &mut Analyzer, options: &Options, call: &Call) -> String {
    if options.has("-n --dry-run -l --list -s --show --summary --help --version --dump --evaluate --fmt") {
        return value::unknown();
    }
    let mut overrides: Vec<(&str, &str)> =
        options.rest.iter().map_while(|word| word.split_once('=')).collect();
    let operands: Vec<&str> = options.rest[overrides.len()..].iter().map(String::as_str).collect();
    let sets = call.arguments.windows(3).filter(|words| words[0] == "--set");
    overrides.extend(sets.map(|words| (words[1].as_str(), words[2].as_str())));
    let names =
        options.value("-f --justfile").map_or(vec!["justfile", "Justfile", ".justfile"], |file| vec![file]);
    let Some((directory, file)) = task_file(analyzer, &names, true) else {
        operands.first().into_iter().for_each(|goal| by_name(analyzer, "just", goal, call));
        return value::unknown();
    };
    if analyzer.is_recursing(&file) {
        return value::unknown();
    }
    let (recipes, mut variables) = read(&file.text, &operands);
    variables.extend(overrides.iter().map(|(name, text)| (name.to_string(), text.to_string())));
    variables.insert("justfile_directory()".into(), directory.clone());
    let directory = options.value("-d --working-directory").unwrap_or(&directory);
    let first = recipes.first().and_then(|recipe| recipe.names.first()).map(String::as_str);
    let goals = if operands.is_empty() { first.as_slice() } else { &operands };
    let mut output = String::new();
    for (recipe, _) in in_order(&recipes, goals) {
        output += &analyzer.within(file.file.clone(), |analyzer| {
            analyzer.in_directory(Some(directory), |analyzer| run_recipe(analyzer, recipe, &variables, call))
        });
    }
    value::opaque_tainted(&output)
}

/// Runs each line in a shell of its own, or else all of them in the interpreter that a `#!` line names.
fn run_recipe(
    analyzer: &mut Analyzer,
    recipe: &Recipe,
    variables: &HashMap<String, String>,
    call: &Call,
) -> String {
    let indent = recipe.lines.first().map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let lines: Vec<String> =
        recipe.lines.iter().map(|line| fill(line.strip_prefix(indent).unwrap_or(line), variables)).collect();
    let Some(interpreter) = lines.first().and_then(|line| line.strip_prefix("#!")) else {
        return lines
            .iter()
            .map(|line| analyzer.shell(line.trim_start().trim_start_matches(['@', '-']), call))
            .collect();
    };
    let words: Vec<String> = interpreter.split_whitespace().map(String::from).collect();
    analyzer.execute(&words, &Call { stdin: &lines.join("\n"), ..*call })
}

/// Returns the recipes, and the variables with the parameters of the recipe that `given` calls.
fn read(text: &str, given: &[&str]) -> (Vec<Recipe>, HashMap<String, String>) {
    let (mut recipes, mut variables) = (Vec::<Recipe>::new(), HashMap::new());
    let literal = |text: &str| {
        let inner = text.trim().strip_prefix(['"', '\'']).and_then(|text| text.strip_suffix(['"', '\'']));
        inner.filter(|inner| !inner.contains(['"', '\''])).map_or_else(value::unknown, String::from)
    };
    for line in text.replace("\\\n", " ").lines() {
        if let (true, Some(recipe)) = (line.starts_with([' ', '\t']), recipes.last_mut()) {
            recipe.lines.push(line.into());
        } else if let Some((name, text)) = line.split_once(":=") {
            variables.insert(name.trim_start_matches("export ").trim().into(), literal(text));
        } else if let Some((head, needs)) = line.split_once(':').filter(|_| !line.starts_with(['#', '['])) {
            let mut head = head.trim_start_matches('@').split_whitespace();
            let name = head.next().unwrap_or("");
            for (index, parameter) in head.enumerate().filter(|_| given.first() == Some(&name)) {
                let (parameter, default) = parameter.split_once('=').unwrap_or((parameter, "''"));
                let text = given.get(index + 1).map_or_else(|| literal(default), |word| word.to_string());
                variables.insert(parameter.trim_start_matches(['*', '+', '$']).into(), text);
            }
            let needs = needs.split([' ', '(', ')']).map(String::from).collect();
            recipes.push(Recipe { names: vec![name.into()], needs, lines: Vec::new() });
        }
    }
    (recipes, variables)
}

fn fill(line: &str, variables: &HashMap<String, String>) -> String {
    let mut pieces = line.split("{{");
    let start = pieces.next().unwrap_or("").to_owned();
    pieces.fold(start, |filled, piece| {
        let (name, rest) = piece.split_once("}}").unwrap_or(("", piece));
        filled + &variables.get(name.trim()).cloned().unwrap_or_else(value::unknown) + rest
    })
}
