//! Members and methods of text, paths, files, lists and records.

use model::secrets;
use model::value::{self, JOB, NAME};
use model::words::listed;

use super::table::{File, Path};
use super::{path_text, paths};
use crate::analyzer::Origin;
use crate::code::evaluator::Evaluator;
use crate::code::filter;
use crate::code::language::Language;
use crate::code::syntax::Node;
use crate::code::value::{Arguments, MAX_BYTES, Object, Value, combine, concatenate, key_value};
use crate::code::variables::Variables;

/// Members and methods that tell something of a value without showing it.
const PROPERTIES: [&str; 31] = [
    "hostname",
    "port",
    "protocol",
    "length",
    "size",
    "count",
    "startswith",
    "startsWith",
    "start_with?",
    "endswith",
    "endsWith",
    "end_with?",
    "includes",
    "include?",
    "has",
    "key?",
    "nil?",
    "empty?",
    "find",
    "index",
    "indexOf",
    "exists",
    "is_file",
    "is_dir",
    "stat",
    "keys",
    "returncode",
    "status",
    "status_code",
    "ok",
    "isdigit",
];
/// Methods that return their receiver, as far as it matters here.
const IDENTITIES: [&str; 16] = [
    "strip", "rstrip", "lstrip", "trim", "chomp", "encode", "to_s", "to_i", "as_posix", "copy", "sort",
    "reverse", "finally", "toObject", "to_h", "flat",
];
/// So much of a secret's start or end only tells which one it is.
const MAX_HINT: i32 = 12;

impl Evaluator<'_, '_> {
    pub fn get_member(&mut self, object: &Value, key: &str) -> Value {
        let own = self.variables.get(&format!(".{key}")).cloned();
        match (object, key) {
            (Value::Either(objects), _) => {
                Value::either(objects.iter().map(|object| self.member(object, key)))
            }
            (Value::Environment(_), _) => self.getenv(&Arguments(vec![Value::Text(key.into())])),
            (Value::Record(fields), _) => object.field(key).cloned().unwrap_or_else(|| {
                let may_be = |(name, _): &&(String, Value)| {
                    name.is_empty() || !value::is_known(name) || !value::is_known(key)
                };
                Value::either(fields.iter().filter(may_be).map(|(_, value)| value.clone()))
            }),
            (Value::Object(object), _) if object.name == "Dir" => {
                self.path(Path::Glob, &Arguments(vec![Value::Text(key.into())]))
            }
            (Value::Object(object), "pid")
                if object.name.split('.').any(|link| listed("multiprocessing spawn fork launch", link)) =>
            {
                Value::Text(JOB.into())
            }
            (Value::Object(object), _) if holds_settings(&object.name) && secrets::is_secret_name(key) => {
                Value::Text(self.analyzer.tag(Origin::Secret(model::Secret::Variable(key.into()))))
            }
            (Value::Object(object), _) => self.library_member(object, key),
            _ if PROPERTIES.contains(&key) => Value::Text(NAME.into()),
            (Value::List(elements), _) => {
                let exact = key.parse().ok().and_then(|at: usize| elements.get(at));
                exact.cloned().unwrap_or_else(|| Value::either(elements.clone()))
            }
            (Value::Child(_), "pid") => Value::Text(JOB.into()),
            (Value::Child(output), _) => Value::Text(output.clone()),
            (Value::File { path, .. }, "name") => Value::Text(path.clone()),
            (_, "parent") => object.map(path_text::parent),
            (_, "parents") => {
                let above = std::iter::successors(Some(object.map(path_text::parent)), |path| {
                    Some(path.map(path_text::parent))
                });
                Value::List(above.take(8).collect())
            }
            (Value::Text(path), "name") if value::tags(path).next().is_none() => {
                Value::Text(path_text::name(path))
            }
            (Value::Text(path), "stem" | "suffix") if value::tags(path).next().is_none() => {
                let name = path_text::name(path);
                let (stem, suffix) = name.split_at(name.rfind('.').unwrap_or(name.len()));
                Value::Text(if key == "stem" { stem } else { suffix }.into())
            }
            (Value::Text(id), "0") if id.chars().eq([JOB]) => object.clone(),
            (Value::Text(_), "hex") => object.clone(),
            (Value::Text(path), "path") if path.contains(NAME) => object.clone(),
            _ => own.unwrap_or_else(|| object.opaque_tainted()),
        }
    }

    pub fn call_method(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Value {
        let is_unknown = matches!(receiver, Value::Text(text) if *text == value::unknown());
        let is_instance = is_unknown
            || matches!(receiver, Value::Object(object) if !object.name.contains('.') && object.name.starts_with(char::is_uppercase));
        let own = self.variables.get(&format!(".{name}")).filter(|_| is_instance).or(receiver.field(name));
        if let Some(own @ (Value::Function(_) | Value::Object(_))) = own.cloned() {
            return self.apply(&own, arguments);
        }
        if matches!(name, "read" | "readlines") {
            self.read_from(receiver);
        }
        match (receiver, name) {
            (_, "then") => {
                self.call_back(&Arguments(vec![arguments.at(1)]), Value::unknown());
                return self.apply(&arguments.at(0), &Arguments(vec![receiver.clone()]));
            }
            // These callbacks get an error, which holds none of the receiver's data.
            (_, "catch" | "on" | "once") if name == "catch" || arguments.at(0).text() == "error" => {
                self.call_back(arguments, Value::unknown());
                return receiver.clone();
            }
            (Value::Object(_), "enumerate" | "items" | "values") => {}
            (Value::Object(object), _) => {
                let callee = self.library_member(object, name);
                return if matches!(callee, Value::Object(_)) {
                    self.apply(&callee, arguments)
                } else {
                    callee
                };
            }
            (Value::Environment(_), "get" | "fetch" | "pop" | "setdefault") => return self.getenv(arguments),
            (Value::File { path, .. }, "write" | "writelines" | "puts" | "print" | "end") => {
                self.append(path, &arguments.at(0).text());
                return Value::unknown();
            }
            (Value::File { path, contents }, "truncate") if arguments.at(0).text() == "0" => {
                self.empty(path, contents.is_some());
                return Value::unknown();
            }
            (Value::File { path, .. }, "delete" | "unlink") => {
                return self.file(File::Delete, &Arguments(vec![Value::Text(path.clone())]));
            }
            (Value::Child(output), "communicate") => {
                return Value::List(vec![Value::Text(output.clone()), Value::unknown()]);
            }
            _ => {}
        }
        let result = (self.parser_method(receiver, name, arguments))
            .or_else(|| self.collection_method(receiver, name, arguments))
            .or_else(|| self.path_method(receiver, name, arguments))
            .or_else(|| self.text_method(receiver, name, arguments));
        result.unwrap_or_else(|| {
            // A value of unknown kind may be a connection that one of the snippet's own functions made.
            if is_unknown {
                let callee = Value::Object(Object {
                    database: Some(self.databases.of_unknown_connection().into()),
                    ..Object::named(&format!("object.{name}"))
                });
                return self.apply(&callee, arguments);
            }
            self.call_back(arguments, Value::List(vec![receiver.clone(), arguments.all()]).opaque_tainted())
        })
    }

    fn collection_method(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        let calls = matches!(first, Value::Function(_) | Value::Object(_));
        let pairs = || match receiver {
            Value::Record(fields) => {
                fields.iter().map(|(key, value)| (key_value(key), value.clone())).collect()
            }
            _ => vec![(Value::unknown(), receiver.opaque_tainted())],
        };
        Some(match name {
            "map" | "forEach" | "each" | "flatMap" | "each_line" | "some" | "every" if calls => {
                self.repeat(receiver, |this, element| this.apply(&first, &Arguments(vec![element])))
            }
            "filter" | "select" | "find" if calls => {
                let kept = self.repeat(receiver, |this, element| {
                    this.apply(&first, &Arguments(vec![element.clone()]));
                    kept_by(&first, element, &this.variables)
                });
                if name == "find" { Value::either(kept.elements()) } else { kept }
            }
            "pop" if matches!(receiver, Value::Record(_)) => self.member(receiver, &first.text()),
            "keys" => Value::List(pairs().into_iter().map(|(key, _)| key).collect()),
            "values" => Value::List(pairs().into_iter().map(|(_, value)| value).collect()),
            "items" => {
                Value::List(pairs().into_iter().map(|(key, value)| Value::List(vec![key, value])).collect())
            }
            "enumerate" => Value::List(
                receiver
                    .elements()
                    .into_iter()
                    .map(|it| Value::List(vec![Value::Text(NAME.into()), it]))
                    .collect(),
            ),
            "get" | "fetch" if !arguments.0.is_empty() => Value::either(
                [self.member(receiver, &first.text())].into_iter().chain(arguments.0.get(1).cloned()),
            ),
            "pop" | "shift" | "first" | "last" | "at" => Value::either(receiver.elements()),
            "join" => match (receiver, &first) {
                (Value::List(elements), separator) | (separator, Value::List(elements)) => {
                    let separator = if arguments.0.is_empty() { String::new() } else { separator.text() };
                    let pieces = elements.iter().flat_map(|it| [Value::Text(separator.clone()), it.clone()]);
                    concatenate(&pieces.skip(1).collect::<Vec<_>>())
                }
                _ => return None,
            },
            "slice" if matches!(receiver, Value::List(_)) => {
                Value::List(receiver.elements().into_iter().skip(first.text().parse().unwrap_or(0)).collect())
            }
            _ => return None,
        })
    }

    /// Follows the methods of Python's `Path` and Ruby's `Pathname`.
    fn path_method(&mut self, path: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let Value::Text(text) = path else { return None };
        let with_path = Arguments([std::slice::from_ref(path), &arguments.0].concat());
        let moves = self.language == Language::Python && arguments.0.len() == 1 && *text != value::unknown();
        let first = arguments.at(0);
        let call = match name {
            "open" => File::Open,
            "read_text" | "read_bytes" => File::Read,
            "write_text" | "write_bytes" => File::Write,
            "unlink" => File::Delete,
            "rmtree" => File::DeleteTree,
            "rename" | "replace"
                if moves
                    && matches!(first, Value::Text(_) | Value::Either(_))
                    && value::tags(text).next().is_none() =>
            {
                File::Move
            }
            "chmod" => File::ChangeMode(0),
            "mkdir" => File::MakeDirectory,
            "joinpath" => return Some(self.path(Path::Join, &with_path)),
            "absolute" => return Some(self.path(Path::Absolute, &with_path)),
            "resolve" | "realpath" | "readlink" => return Some(self.path(Path::Real, &with_path)),
            "expanduser" | "expand_path" => return Some(self.path(Path::ExpandHome, &with_path)),
            "iterdir" | "children" => return Some(self.path(Path::Scan, &with_path)),
            "walk" => return Some(self.path(Path::Walk, &with_path)),
            "glob" => return Some(paths::listing(path, &first)),
            "rglob" => return Some(paths::listing(path, &first.map(|glob| format!("**/{glob}")))),
            "with_name" => return Some(combine(&[path.map(path_text::parent), first], path_text::join)),
            "with_suffix" => {
                let stem = text
                    .rsplit_once('.')
                    .filter(|(_, suffix)| !suffix.contains('/'))
                    .map_or(&**text, |(stem, _)| stem);
                return Some(first.map(|suffix| [stem, suffix].concat()));
            }
            _ => return None,
        };
        Some(self.file(call, &with_path))
    }

    fn text_method(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let (text, first) = (receiver.text(), arguments.at(0).text());
        let known = value::is_known(&text) && arguments.0.iter().all(|it| value::is_known(&it.text()));
        Some(match name {
            _ if PROPERTIES.contains(&name) => Value::Text(NAME.into()),
            "strip" | "trim" | "chomp" | "rstrip" if matches!(receiver, Value::Text(_) | Value::Child(_)) => {
                Value::Text(text.trim().into())
            }
            "read" | "readline" | "text" | "toString" | "decode" => Value::Text(text),
            _ if IDENTITIES.contains(&name) => self.call_back(arguments, receiver.clone()),
            "pipe" => self.method(&arguments.at(0), "write", &Arguments(vec![receiver.clone()])),
            "format" => fill(&text, arguments),
            "replace" | "replaceAll"
                if known || (text.contains(NAME) && value::tags(&text).next().is_none()) =>
            {
                let new = arguments.at(1).text();
                (text.matches(&first).count() * new.len() < MAX_BYTES)
                    .then(|| Value::Text(text.replace(&first, &new)))?
            }
            "split" if known && !first.is_empty() => {
                let words: Vec<&str> = if arguments.0.is_empty() {
                    text.split_whitespace().collect()
                } else {
                    text.split(&first).collect()
                };
                Value::List(words.into_iter().map(|word| Value::Text(word.into())).collect())
            }
            // What stands before `=` in a line of settings is a name.
            "split" | "partition" if first == "=" => {
                Value::List(vec![Value::unknown(), receiver.opaque_tainted(), receiver.opaque_tainted()])
            }
            // The lines of a listing are still that listing.
            "split" | "splitlines" | "readlines" | "lines" if self.analyzer.sole_origin(&text).is_some() => {
                Value::List(vec![Value::Text(text.trim().into())])
            }
            "slice" | "substring" | "substr" if self.is_hint(&text, arguments) => Value::unknown(),
            _ => return None,
        })
    }

    /// Returns whether a slice takes only a few characters from one end of a secret variable.
    fn is_hint(&self, text: &str, bounds: &Arguments) -> bool {
        let bound = |at: usize| bounds.at(at).text().parse::<i32>().ok();
        let short = match (bound(0), bound(1)) {
            (None | Some(0), Some(end)) => (0..=MAX_HINT).contains(&end),
            (Some(start), None) => (-MAX_HINT..0).contains(&start),
            _ => false,
        };
        // A password may be no longer than that.
        let is_long =
            |secret| matches!(secret, model::Secret::Variable(name) if !name.to_lowercase().contains("pass"));
        short && self.analyzer.secrets_in(text).all(is_long)
    }
}

/// Returns whether an object of this name has been filled from the environment or a file of credentials.
fn holds_settings(name: &str) -> bool {
    matches!(name.rsplit('.').next(), Some("settings" | "get_settings" | "get_credentials"))
}

/// What is known of `element` once `test`, a function, has kept it.
fn kept_by(test: &Value, element: Value, variables: &Variables) -> Value {
    let Value::Function(function) = test else { return element };
    let mut body = &function.body;
    loop {
        body = match body {
            Node::Return(value) => value,
            Node::Block(nodes) if nodes.len() == 1 => &nodes[0],
            _ => {
                return filter::of(body, true, variables)
                    .map_or(element.clone(), |(_, names)| filter::narrow(&element, &names));
            }
        };
    }
}

/// `dict(...)` of pairs, a record or the environment.
pub fn record(arguments: &Arguments) -> Value {
    let field = |pair: Value| match pair {
        Value::List(pair) if pair.len() == 2 => (pair[0].text(), pair[1].clone()),
        other => (String::new(), other),
    };
    let fields = |argument: &Value| match argument {
        Value::Record(fields) => fields.clone(),
        Value::List(pairs) => pairs.iter().cloned().flat_map(Value::alternatives).map(field).collect(),
        other => vec![field(other.clone())],
    };
    Value::Record(arguments.0.iter().flat_map(fields).collect())
}

/// `"%s" % values` and `sprintf`.
pub fn format(template: &Value, values: &[Value]) -> Value {
    let template = template.text();
    let (mut pieces, mut values) = (Vec::new(), values.iter().cloned());
    for (at, piece) in template.split('%').enumerate() {
        let rest = piece.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).get(1..).unwrap_or_default();
        pieces.extend((at > 0).then(|| values.next().unwrap_or_else(Value::unknown)));
        pieces.push(Value::Text(if at == 0 { piece } else { rest }.into()));
    }
    pieces.extend(values.map(|unused| unused.opaque_tainted()));
    concatenate(&pieces)
}

/// Python's `str.format`.
fn fill(template: &str, arguments: &Arguments) -> Value {
    let mut pieces = Vec::new();
    for (at, piece) in template.split('{').enumerate() {
        match piece.split_once('}').filter(|_| at > 0) {
            Some((field, rest)) => {
                let name = field.split([':', '!']).next().unwrap_or_default();
                let value = arguments
                    .option(name)
                    .cloned()
                    .unwrap_or_else(|| arguments.at(name.parse().unwrap_or(at - 1)));
                pieces.extend([value, Value::Text(rest.into())]);
            }
            None => pieces.push(Value::Text(piece.into())),
        }
    }
    concatenate(&pieces)
}
