//! What a test tells of a file's name: after `if name.endswith(".pyc")`, not every file is meant.

use shell::value::{self, NAME};

use super::syntax::Node;
use super::value::{ANY_FOLDERS, Value};

/// A variable, and the names that it can have, each with [`NAME`] for any text.
pub type Filter<'n> = (&'n str, Vec<String>);

/// The filter that holds where `test` comes out as `outcome`.
pub fn of(test: &Node, outcome: bool) -> Option<Filter<'_>> {
    let (callee, arguments) = match test {
        Node::Call(callee, arguments) => (&**callee, &arguments[..]),
        _ => return None,
    };
    match (callee, arguments, outcome) {
        (Node::Library(name), [inner], _) if name == "operator.not" => of(inner, !outcome),
        (Node::Library(name), _, _) if name == if outcome { "operator.and" } else { "operator.or" } => {
            arguments.iter().find_map(|test| of(test, outcome))
        }
        (Node::Library(name), [left, right], true) if name == "operator.or" => {
            let ((variable, mut names), (other, more)) = (of(left, true)?, of(right, true)?);
            names.extend(more);
            (variable == other).then_some((variable, names))
        }
        (Node::Library(name), [Node::Text(part), right], true) if name == "operator.equals" => {
            Some((subject(right)?, vec![format!("{NAME}{part}{NAME}")]))
        }
        (Node::Library(name), [left, right], true) if name == "operator.equals" => {
            let is_suffix = matches!(left, Node::Member(_, key) if is(key, &["suffix"]));
            Some((
                subject(left)?,
                literals(right, |text| if is_suffix { format!("{NAME}{text}") } else { text.into() })?,
            ))
        }
        (Node::Member(_, method), [name, pattern], true) if is(method, &["fnmatch"]) => {
            Some((subject(name)?, literals(pattern, from_glob)?))
        }
        (Node::Member(receiver, method), [argument], true) => {
            let Node::Text(method) = &**method else { return None };
            let shape: fn(&str) -> String = match method.as_str() {
                "endswith" | "endsWith" | "end_with?" => |text| format!("{NAME}{text}"),
                "startswith" | "startsWith" | "start_with?" => |text| format!("{text}{NAME}"),
                "includes" | "include?" => |text| format!("{NAME}{text}{NAME}"),
                _ => return None,
            };
            Some((subject(receiver)?, literals(argument, shape)?))
        }
        _ => None,
    }
}

/// Whether `test` coming out as `outcome` means that some file is not there.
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

/// The variable in `f`, `f.name` or `f.suffix`.
fn subject(node: &Node) -> Option<&str> {
    match node {
        Node::Name(name) => Some(name),
        Node::Member(inner, key) if is(key, &["name", "suffix"]) => subject(inner),
        _ => None,
    }
}

fn is(key: &Node, names: &[&str]) -> bool {
    matches!(key, Node::Text(key) if names.contains(&key.as_str()))
}

fn literals(node: &Node, shape: impl Fn(&str) -> String) -> Option<Vec<String>> {
    let literal = |node: &Node| if let Node::Text(text) = node { Some(shape(text)) } else { None };
    match node {
        Node::List(nodes) => nodes.iter().map(literal).collect(),
        _ => literal(node).map(|text| vec![text]),
    }
}

/// `value` with each open name from a listing narrowed to `names`.
pub fn narrow(value: &Value, names: &[String]) -> Value {
    let narrowed = |value: Value| match &value {
        Value::Text(path) if world::path::name(path).chars().eq([NAME]) && !names.concat().contains('/') => {
            Value::any_of(names.iter().map(|name| [path.trim_end_matches(NAME), name].concat()))
        }
        _ => value,
    };
    Value::either(value.clone().alternatives().into_iter().map(narrowed))
}

/// A path that stands for whatever `glob` matches.
pub fn from_glob(glob: &str) -> String {
    let part = |part: &str| match part.split_once('[').zip(part.rsplit_once(']')) {
        _ if part == "**" => ANY_FOLDERS.into(),
        Some(((before, _), (_, after))) => format!("{before}*{after}"),
        None if part.contains('{') => NAME.into(),
        None => part.into(),
    };
    let path = glob.split('/').map(part).collect::<Vec<_>>().join("/").replace(['*', '?'], &NAME.to_string());
    if path.ends_with(ANY_FOLDERS) { format!("{path}/{NAME}") } else { path }
}

/// The glob for a path from a listing.
pub fn to_glob(path: &str) -> String {
    let glob = shell::pattern::escape(path).replace(ANY_FOLDERS, "**").replace(NAME, "*");
    if value::is_known(&glob) { glob } else { path.replace(ANY_FOLDERS, &value::unknown()) }
}
