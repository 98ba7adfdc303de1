//! What a test tells of a file's name: after `if name.endswith(".pyc")`, not every file is meant.

use model::value::{self, NAME};

use super::syntax::Node;
use super::value::{ANY_DIRECTORIES, Value};
use super::variables::Variables;

/// A variable, and the names that it can have, each with [`NAME`] for any text.
pub type Filter = (String, Vec<String>);

/// The filter that holds where `test` comes out as `outcome`.
pub fn of(test: &Node, outcome: bool, variables: &Variables) -> Option<Filter> {
    let Node::Call(callee, arguments) = test else { return None };
    let (of, literals) = (|test, outcome| of(test, outcome, variables), |node| literals(node, variables));
    let each =
        |node, shape: fn(&str) -> String| Some(literals(node)?.iter().map(|text| shape(text)).collect());
    let (tested, names): (&Node, Vec<String>) = match (&**callee, &arguments[..], outcome) {
        (Node::Library(name), [inner], _) if name == "operator.not" => return of(inner, !outcome),
        (Node::Library(name), _, _) if name == if outcome { "operator.and" } else { "operator.or" } => {
            return arguments.iter().find_map(|test| of(test, outcome));
        }
        (Node::Library(name), [left, right], true) if name == "operator.or" => {
            let ((variable, mut names), (other, more)) = (of(left, true)?, of(right, true)?);
            names.extend(more);
            return (variable == other).then_some((variable, names));
        }
        (Node::Name(name), [Node::For { target, source, body }], true) if name == "any" => {
            return of(&for_any(body, target, source)?, true);
        }
        (Node::Member(list, method), [Node::Function(test)], true) if is(method, &["some"]) => {
            let (Node::Return(body), [(parameter, _)]) = (&test.body, &test.parameters[..]) else {
                return None;
            };
            return of(&for_any(body, parameter, list)?, true);
        }
        (Node::Member(name, method), [glob @ Node::Text(text)], true)
            if is(method, &["match"]) && text.starts_with("*.") =>
        {
            (name, each(glob, from_glob)?)
        }
        (Node::Library(name), [part @ Node::Text(_), right], true) if name == "operator.equals" => {
            (right, each(part, anywhere)?)
        }
        (Node::Library(name), [left, right], true) if name == "operator.equals" => (left, literals(right)?),
        (Node::Member(_, method), [name, pattern], true) if is(method, &["fnmatch"]) => {
            (name, each(pattern, from_glob)?)
        }
        (Node::Member(_, method), [Node::Text(regex), name], true)
            if is(method, &["match", "fullmatch", "search"]) =>
        {
            let (start, end) = (
                if is(method, &["search"]) { "" } else { "^" },
                if is(method, &["fullmatch"]) { "$" } else { "" },
            );
            (name, from_regex(&[start, regex, end].concat())?)
        }
        (Node::Member(regex, method), [name], true) if is(method, &["test"]) => {
            (name, from_regex(regex_literal(regex)?)?)
        }
        (Node::Member(name, method), [regex], true) if is(method, &["match"]) => {
            (name, from_regex(regex_literal(regex)?)?)
        }
        (Node::Member(list, method), [tested], true)
            if is(method, &["includes"]) && matches!(**list, Node::List(_)) =>
        {
            (tested, literals(list)?)
        }
        (Node::Member(name, method), [argument], true) => {
            let Node::Text(method) = &**method else { return None };
            let shape: fn(&str) -> String = match method.as_str() {
                "endswith" | "endsWith" | "end_with?" => |text| format!("{NAME}{text}"),
                "startswith" | "startsWith" | "start_with?" => |text| format!("{text}{NAME}"),
                "includes" | "include?" => anywhere,
                _ => return None,
            };
            (name, each(argument, shape)?)
        }
        _ => return None,
    };
    about(tested, names)
}

/// `f.endswith(each)`, for any `each` of `list`, as the one test `f.endswith(list)`.
fn for_any(test: &Node, each: &Node, list: &Node) -> Option<Node> {
    let Node::Call(callee, arguments) = test else { return None };
    let takes_each =
        matches!((each, &arguments[..]), (Node::Name(each), [Node::Name(given)]) if each == given);
    // A loop over a text yields its letters.
    (takes_each && !matches!(list, Node::Text(_))).then(|| Node::Call(callee.clone(), vec![list.clone()]))
}

fn anywhere(text: &str) -> String {
    format!("{NAME}{text}{NAME}")
}

/// Returns whether `test` coming out as `outcome` means that some file is not there.
pub fn finds_nothing(test: &Node, outcome: bool) -> bool {
    let Node::Call(callee, arguments) = test else { return false };
    match (&**callee, &arguments[..]) {
        (Node::Library(name), [inner]) if name == "operator.not" => finds_nothing(inner, !outcome),
        (Node::Member(_, method), _) => {
            !outcome && is(method, &["exists", "existsSync", "isfile", "is_file", "exist?"])
        }
        _ => false,
    }
}

/// Returns the filter on `f`, where `names` are those of `f.name`, `f.suffix`, `f.lower()` or the like.
fn about(tested: &Node, names: Vec<String>) -> Option<Filter> {
    let endings =
        || names.iter().map(|ending| format!("{NAME}{}", ending.trim_start_matches(NAME))).collect();
    match tested {
        Node::Name(name) => Some((name.clone(), names)),
        Node::Member(inner, key) if is(key, &["name"]) => about(inner, names),
        Node::Member(inner, key) if is(key, &["stem"]) => {
            about(inner, names.iter().map(|stem| format!("{stem}{NAME}")).collect())
        }
        Node::Member(inner, key) if is(key, &["suffix"]) => about(inner, endings()),
        Node::Member(pair, key) if is(key, &["1"]) => about(argument_of(pair, &["splitext"])?, endings()),
        Node::Call(callee, _) => match &**callee {
            Node::Member(inner, key) if is(key, &["lower", "toLowerCase"]) => {
                about(inner, in_either_case(names))
            }
            _ => about(argument_of(tested, &["extname"])?, endings()),
        },
        _ => None,
    }
}

/// Returns the only argument of a call to one of these methods.
fn argument_of<'n>(call: &'n Node, methods: &[&str]) -> Option<&'n Node> {
    let Node::Call(callee, arguments) = call else { return None };
    arguments.first().filter(|_| matches!(&**callee, Node::Member(_, method) if is(method, methods)))
}

fn in_either_case(names: Vec<String>) -> Vec<String> {
    names.into_iter().flat_map(|name| [name.to_uppercase(), name]).collect()
}

/// Returns the variable whose text ends the path that `node` puts together, as `f` does in `join(directory, f)`.
pub fn last_part(node: &Node) -> Option<&str> {
    let parts = match node {
        Node::Join(parts) => parts,
        Node::Call(callee, parts) => match &**callee {
            Node::Library(name) if matches!(name.as_str(), "operator.add" | "operator.divide") => parts,
            Node::Member(_, method) if is(method, &["join", "resolve"]) => parts,
            _ => return None,
        },
        _ => return None,
    };
    if let Node::Name(name) = parts.iter().rfind(|part| !is(part, &[""]))? { Some(name) } else { None }
}

fn is(key: &Node, names: &[&str]) -> bool {
    matches!(key, Node::Text(key) if names.contains(&key.as_str()))
}

/// The texts that `node` is, or lists, where all are known.
fn literals(node: &Node, variables: &Variables) -> Option<Vec<String>> {
    let texts = match node {
        Node::Text(text) => vec![text.clone()],
        Node::List(nodes) => {
            nodes.iter().map(|node| literals(node, variables)).collect::<Option<Vec<_>>>()?.concat()
        }
        Node::Name(name) => variables.get(name)?.flattened().iter().flat_map(Value::texts).collect(),
        _ => return None,
    };
    // A list that looks empty may have been filled in a way that was not followed.
    (!texts.is_empty() && texts.iter().all(|text| value::is_known(text))).then_some(texts)
}

fn regex_literal(node: &Node) -> Option<&str> {
    let Node::Call(callee, arguments) = node else { return None };
    match (&**callee, &arguments[..]) {
        (Node::Library(name), [Node::Text(regex)]) if name == "RegExp" => Some(regex),
        _ => None,
    }
}

/// Names that cover all that `regex` matches, by the plain text at its anchored ends, as in `^tmp.*\.(a|b)$`.
fn from_regex(regex: &str) -> Option<Vec<String>> {
    let is_plain = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let (body, endings) = match regex.strip_suffix('$').and_then(|body| body.rsplit_once("\\.")) {
        Some((body, ending)) if !body.ends_with('\\') => {
            let choices =
                ending.strip_prefix('(').and_then(|group| group.trim_start_matches("?:").strip_suffix(')'));
            (body, choices.map_or(vec![ending], |choices| choices.split('|').collect()))
        }
        _ => (regex, Vec::new()),
    };
    let start = body.strip_prefix('^').map_or("", |body| {
        let body = body.trim_start_matches('^');
        let (start, rest) = body.split_at(body.find(|c| !is_plain(c)).unwrap_or(body.len()));
        if rest.starts_with(['?', '*', '{']) { "" } else { start }
    });
    let names = match endings {
        _ if body.contains('|') || !endings.concat().chars().all(is_plain) => return None,
        endings if endings.is_empty() => vec![format!("{start}{NAME}")],
        endings => endings.iter().map(|ending| format!("{start}{NAME}.{ending}")).collect(),
    };
    // Its flags are not known.
    Some(in_either_case(names))
}

/// `value` with each open name from a listing narrowed to `names`.
pub fn narrow(value: &Value, names: &[String]) -> Value {
    let narrowed = |value: Value| match &value {
        Value::Text(path) if model::path::name(path).chars().eq([NAME]) && !names.concat().contains('/') => {
            Value::any_of(names.iter().map(|name| [path.trim_end_matches(NAME), name].concat()))
        }
        _ => value,
    };
    Value::either(value.clone().alternatives().into_iter().map(narrowed))
}

/// A path that stands for whatever `glob` matches.
pub fn from_glob(glob: &str) -> String {
    let part = |part: &str| match part.split_once('[').zip(part.rsplit_once(']')) {
        _ if part == "**" => ANY_DIRECTORIES.into(),
        Some(((before, _), (_, after))) => format!("{before}*{after}"),
        None if part.contains('{') => NAME.into(),
        None => part.into(),
    };
    let path = glob.split('/').map(part).collect::<Vec<_>>().join("/").replace(['*', '?'], &NAME.to_string());
    if path.ends_with(ANY_DIRECTORIES) { format!("{path}/{NAME}") } else { path }
}

/// Returns the glob for a path from a listing.
pub fn to_glob(path: &str) -> String {
    let glob = model::pattern::escape(path).replace(ANY_DIRECTORIES, "**").replace(NAME, "*");
    if value::is_known(&glob) { glob } else { path.replace(ANY_DIRECTORIES, &value::unknown()) }
}
