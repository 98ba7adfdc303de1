//! Makefiles, as far as plain targets and variables go.

use std::collections::HashMap;

use model::value::{self, UNKNOWN};

use super::{by_name, task_file};
use crate::analyzer::{Analyzer, Call};

const DEEPEST_VARIABLE: usize = 8;
const LONGEST_LINE: usize = 1 << 16;

/// A named list of shell lines, and the recipes that must run first.
#[derive(Default)]
pub struct Recipe {
    pub names: Vec<String>,
    pub needs: Vec<String>,
    pub lines: Vec<String>,
}

/// The recipes that `goals` set off, each once, with what they need before them.
pub fn in_order<'r>(recipes: &'r [Recipe], goals: &[&str]) -> Vec<(&'r Recipe, &'r str)> {
    let (mut seen, mut order) = (std::collections::HashSet::new(), Vec::new());
    let mut pending: Vec<&str> = goals.to_vec();
    while let Some(goal) = pending.pop() {
        for recipe in recipes {
            if let Some(name) = recipe
                .names
                .iter()
                .find(|name| *name == goal)
                .filter(|_| seen.insert((std::ptr::from_ref(recipe), goal)))
            {
                order.push((recipe, name.as_str()));
                pending.extend(recipe.needs.iter().map(String::as_str));
            }
        }
    }
    order.reverse();
    order
}

pub fn run(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-C --directory -f --file -I -o -W");
    if options.has("-n --dry-run --just-print -q --help --version") {
        return value::unknown();
    }
    let (settings, goals): (Vec<&str>, Vec<&str>) =
        options.operands.iter().partition(|word| word.contains('='));
    let goals: Vec<&str> = goals.into_iter().filter(|goal| goal.parse::<u32>().is_err()).collect();
    let names =
        options.value("-f --file").map_or(vec!["GNUmakefile", "makefile", "Makefile"], |file| vec![file]);
    analyzer.in_directory(options.value("-C --directory"), |analyzer| {
        let Some((directory, file)) = task_file(analyzer, &names, false) else {
            goals.iter().for_each(|goal| by_name(analyzer, "make", goal));
            return value::unknown();
        };
        if analyzer.is_recursing(&file) {
            return value::unknown();
        }
        let mut variables = Variables::from([
            ("MAKE", "make"),
            ("RM", "rm -f"),
            ("CURDIR", &directory),
            ("PWD", &directory),
            ("HOME", analyzer.home()),
        ]);
        let recipes = read(&file.text, &mut variables, &settings);
        let first = recipes
            .iter()
            .flat_map(|recipe| &recipe.names)
            .find(|name| !name.starts_with('.') && !name.contains('%'));
        let default = variables.0.get(".DEFAULT_GOAL").or(first).cloned().unwrap_or_default();
        let goals = if goals.is_empty() { vec![default.as_str()] } else { goals };
        let mut output = String::new();
        for (recipe, name) in in_order(&recipes, &goals) {
            variables.0.insert("@".into(), name.into());
            for line in &recipe.lines {
                let line = variables.expand(line, 0);
                output += &analyzer.within(file.file.clone(), |a| {
                    a.shell(line.trim_start_matches(['@', '-', '+', ' ']), call)
                });
            }
        }
        value::opaque_tainted(&output)
    })
}

fn read(text: &str, variables: &mut Variables, settings: &[&str]) -> Vec<Recipe> {
    let mut recipes: Vec<Recipe> = Vec::new();
    let given: Vec<(&str, &str)> = settings.iter().filter_map(|setting| setting.split_once('=')).collect();
    variables.0.extend(given.iter().map(|(name, text)| (name.to_string(), text.to_string())));
    for line in text.replace("\\\n", " ").lines() {
        if let (Some(command), Some(recipe)) = (line.strip_prefix('\t'), recipes.last_mut()) {
            recipe.lines.push(command.into());
            continue;
        }
        let line = line.split('#').next().unwrap_or(line);
        match (line.split_once('='), line.split_once(':')) {
            (Some((left, text)), _) if !left.trim_end_matches(':').contains(':') => {
                let name =
                    left.trim_end_matches([':', '?', '+', '!']).split_whitespace().last().unwrap_or("");
                let old = variables.0.get(name).cloned();
                let new = match (left.chars().last(), old) {
                    _ if given.iter().any(|(given, _)| *given == name) => continue,
                    (Some('?'), Some(_)) => continue,
                    (Some('+'), Some(old)) => format!("{old} {}", text.trim()),
                    (Some('!'), _) => value::unknown(),
                    _ => text.trim().into(),
                };
                variables.0.insert(name.into(), new);
            }
            (_, Some((names, rest))) => {
                let (needs, inline) = rest.split_once(';').unwrap_or((rest, ""));
                let words =
                    |text: &str| variables.expand(text, 0).split_whitespace().map(String::from).collect();
                recipes.push(Recipe { names: words(names), needs: words(needs), lines: vec![inline.into()] });
            }
            _ => {}
        }
    }
    recipes
}

struct Variables(HashMap<String, String>);

impl Variables {
    fn from<const N: usize>(pairs: [(&str, &str); N]) -> Self {
        Self(pairs.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect())
    }

    /// Functions, and variables that the file does not set, are unknown.
    fn expand(&self, text: &str, depth: usize) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$').filter(|_| expanded.len() < LONGEST_LINE) {
            let mut open = 0;
            let closed = |c: char| {
                open += i32::from(c == '(' || c == '{') - i32::from(c == ')' || c == '}');
                open <= 0
            };
            let reference = after.split_inclusive(closed).next().unwrap_or("");
            expanded.push_str(before);
            match self.0.get(reference.trim_matches(['(', ')', '{', '}'])) {
                _ if reference == "$" => expanded.push('$'),
                Some(text) if depth < DEEPEST_VARIABLE => expanded += &self.expand(text, depth + 1),
                _ => expanded.push(UNKNOWN),
            }
            rest = &after[reference.len()..];
        }
        expanded + rest
    }
}
