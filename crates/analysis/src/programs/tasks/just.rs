//! Justfiles, as far as plain recipes, parameters and string variables go.

use std::collections::HashMap;

use model::value;

use super::make::{Recipe, in_order};
use super::{by_name, task_file};
use crate::analyzer::{Analyzer, Call};

pub fn run(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-f --justfile -d --working-directory");
    if options.has("-n --dry-run -l --list -s --show --summary --help --version --dump --evaluate --fmt") {
        return value::unknown();
    }
    let names =
        options.value("-f --justfile").map_or(vec!["justfile", "Justfile", ".justfile"], |file| vec![file]);
    let Some((directory, file)) = task_file(analyzer, &names, true) else {
        options.operand(0).into_iter().for_each(|goal| by_name(analyzer, "just", goal));
        return value::unknown();
    };
    if analyzer.is_recursing(&file) {
        return value::unknown();
    }
    let (recipes, mut variables) = read(&file.text, &options.operands);
    variables.insert("justfile_directory()".into(), directory.clone());
    let first = recipes.first().and_then(|recipe| recipe.names.first()).map(String::as_str);
    let goals = if options.operands.is_empty() { first.as_slice() } else { &options.operands };
    let mut output = String::new();
    for (recipe, _) in in_order(&recipes, goals) {
        let lines: Vec<String> = recipe.lines.iter().map(|line| fill(line, &variables)).collect();
        let texts = match lines.first().and_then(|line| line.strip_prefix("#!")) {
            Some(interpreter) if interpreter.contains("sh") => vec![lines.join("\n")],
            Some(_) => Vec::new(),
            None => lines.iter().map(|line| line.trim_start_matches(['@', '-']).into()).collect(),
        };
        for text in texts {
            output += &analyzer
                .within(file.file.clone(), |a| a.in_directory(Some(&directory), |a| a.shell(&text, call)));
        }
    }
    value::opaque_tainted(&output)
}

/// The recipes, and the variables with the parameters of the recipe that `given` calls.
fn read(text: &str, given: &[&str]) -> (Vec<Recipe>, HashMap<String, String>) {
    let (mut recipes, mut variables) = (Vec::<Recipe>::new(), HashMap::new());
    let literal = |text: &str| {
        let inner = text.trim().strip_prefix(['"', '\'']).and_then(|text| text.strip_suffix(['"', '\'']));
        inner.filter(|inner| !inner.contains(['"', '\''])).map_or_else(value::unknown, String::from)
    };
    for line in text.replace("\\\n", " ").lines() {
        if let (true, Some(recipe)) = (line.starts_with([' ', '\t']), recipes.last_mut()) {
            recipe.lines.push(line.trim_start().into());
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
