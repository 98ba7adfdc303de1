//! Makefiles, as far as plain targets and variables go.

use std::collections::HashMap;

use model::path;
use model::value::{self, UNKNOWN};
use model::words::listed;

use super::lookup::{by_name, task_file};
use crate::analyzer::{Analyzer, Call, Script};
use crate::options::{Options, Syntax};

/// Past either of these limits a variable's value is unknown.
const MAX_VARIABLE_DEPTH: usize = 8;
const MAX_LINE_BYTES: usize = 1 << 16;

const MAKE: Syntax = Syntax::new(
    "-B -b -d -e -h -i -k -L -m -n -p -q -R -r -S -s -t -v -w --always-make --debug --dry-run \
     --environment-overrides --help --ignore-errors --jobs --just-print --keep-going --load-average --output-sync \
     --print-data-base --print-directory --question --quiet --recon --shuffle --silent --stop --touch --trace \
     --version --warn-undefined-variables",
    "-C -E -f -I -o -W --assume-new --assume-old --directory --eval --file --include-dir --makefile --new-file \
     --old-file --what-if",
)
.with_optional("-j -l -O")
.permuting();

/// A named list of shell lines, and the recipes that must run first.
#[derive(Default)]
pub struct Recipe {
    pub names: Vec<String>,
    pub needs: Vec<String>,
    pub lines: Vec<String>,
}

/// Returns the recipes that `goals` set off, each once, with what they need before them.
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
    analyzer.with_options(call.arguments, MAKE, |analyzer, options| {
        if options.has("--help --version") {
            return value::unknown();
        }
        // Each directory is taken from the one before.
        let directory = options
            .values("-C --directory")
            .map(String::from)
            .reduce(|outer, inner| if inner.starts_with('/') { inner } else { path::join(&outer, &inner) });
        analyzer.in_directory(directory.as_deref(), |analyzer| build(analyzer, options, call))
    })
}

/// Returns the makefiles as one script, with the text that `--eval` gives before them.
fn makefile(analyzer: &mut Analyzer, options: &Options, call: &Call) -> Option<Script> {
    let given = |text: String| Script { text, file: None };
    let mut parts: Vec<Script> = options.values("-E --eval").map(|text| given(text.into())).collect();
    for name in options.values("-f --file --makefile") {
        parts.extend(match name {
            "-" | "/dev/stdin" => analyzer.visible_code(call.stdin).map(given),
            _ => task_file(analyzer, &[name], false).map(|(_, script)| script),
        });
    }
    if !options.has("-f --file --makefile") {
        parts.extend(
            task_file(analyzer, &["GNUmakefile", "makefile", "Makefile"], false).map(|(_, script)| script),
        );
    }
    // Text from several places is trusted no more than the call's own.
    parts.into_iter().reduce(|all, part| given(format!("{}\n{}", all.text, part.text)))
}

fn build(analyzer: &mut Analyzer, options: &Options, call: &Call) -> String {
    let is_dry = options.has("-n --dry-run --just-print --recon -q --question");
    let (settings, mut goals): (Vec<&str>, Vec<&str>) =
        options.operands.iter().partition(|word| word.contains('='));
    // A number belongs to `-j` or `-l`.
    goals.retain(|goal| !goal.chars().all(|c| c.is_ascii_digit() || c == '.'));
    let Some(file) = makefile(analyzer, options, call) else {
        goals.iter().filter(|_| !is_dry).for_each(|goal| by_name(analyzer, "make", goal, call));
        return value::unknown();
    };
    if analyzer.is_recursing(&file) {
        return value::unknown();
    }
    let directory = analyzer.site.cwd.clone();
    let mut variables = Variables::from([
        ("MAKE", "make"),
        ("RM", "rm -f"),
        ("CURDIR", &directory),
        ("PWD", &directory),
        ("HOME", analyzer.home()),
    ]);
    let recipes = read(&file.text, &mut variables, &settings);
    let names = || recipes.iter().flat_map(|recipe| &recipe.names);
    // An included file is not read, and may be where a goal is defined.
    if !is_dry
        && file
            .text
            .lines()
            .any(|line| listed("include -include sinclude", line.split(' ').next().unwrap_or(line)))
    {
        let undefined = goals.iter().filter(|goal| !names().any(|name| name == *goal));
        undefined.for_each(|goal| by_name(analyzer, "make", goal, call));
    }
    let first = names().find(|name| !name.starts_with('.') && !name.contains('%'));
    let default = variables.0.get(".DEFAULT_GOAL").or(first).cloned().unwrap_or_default();
    let goals = if goals.is_empty() { vec![default.as_str()] } else { goals };
    let mut output = String::new();
    for (recipe, name) in in_order(&recipes, &goals) {
        variables.0.insert("@".into(), name.into());
        for line in &recipe.lines {
            let line = variables.expand(line, 0);
            let (marks, command) =
                line.split_at(line.len() - line.trim_start_matches(['@', '-', '+', ' ']).len());
            // A line that is marked with `+` runs even in a dry run.
            if !is_dry || marks.contains('+') {
                output += &analyzer.within(file.file.clone(), |analyzer| analyzer.shell(command, call));
            }
        }
    }
    value::opaque_tainted(&output)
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
        while let Some((before, after)) = rest.split_once('$') {
            let mut open = 0;
            let closed = |c: char| {
                open += i32::from(c == '(' || c == '{') - i32::from(c == ')' || c == '}');
                open <= 0
            };
            let reference = after.split_inclusive(closed).next().unwrap_or("");
            expanded.push_str(before);
            match self.0.get(reference.trim_matches(['(', ')', '{', '}'])) {
                _ if reference == "$" => expanded.push('$'),
                Some(text) if depth < MAX_VARIABLE_DEPTH && expanded.len() < MAX_LINE_BYTES => {
                    expanded += &self.expand(text, depth + 1)
                }
                _ => expanded.push(UNKNOWN),
            }
            rest = &after[reference.len()..];
        }
        expanded + rest
    }
}
