//! What an expression may evaluate to.

use std::rc::Rc;

use model::value::{self, UNKNOWN};

use super::syntax::Function;
use crate::database::location::Database;

/// In a path from a listing: any number of directories.
pub const ANY_DIRECTORIES: char = '\u{100009}';

/// Past this many alternatives, text is unknown.
const MAX_TEXTS: usize = 256;
/// And past this many bytes in all.
pub const MAX_BYTES: usize = 2 << 20;

/// How far back a repeated alternative is looked for.
const MAX_COMPARED: usize = 16;

#[derive(Clone, Debug)]
pub enum Value {
    /// Text with holes. Paths, numbers and data of unknown shape are text too.
    Text(String),
    /// Where the length is unknown, one element stands for many.
    List(Vec<Value>),
    /// What was spread into it has an empty key.
    Record(Vec<(String, Value)>),
    Either(Vec<Value>),
    Function(Rc<Function>),
    Object(Object),
    /// An open file, with its contents if it is open for reading.
    File {
        path: String,
        contents: Option<String>,
    },
    /// A process that the snippet started, by its output.
    Child(String),
    /// All variables, by the value that stands for a dump of them.
    Environment(String),
}

/// Something from a library.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    /// The members and calls that led to it, as in `sqlite3.connect.cursor`.
    pub name: String,
    /// The address or process that it was opened on.
    pub origin: Option<String>,
    /// The database that it was opened on.
    pub database: Option<Rc<Database>>,
}

impl Object {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

impl Value {
    pub fn unknown() -> Self {
        Self::Text(value::unknown())
    }

    pub fn either(values: impl IntoIterator<Item = Self>) -> Self {
        let mut flat: Vec<Self> = Vec::new();
        for value in values.into_iter().flat_map(Self::alternatives) {
            if !flat.iter().rev().take(MAX_COMPARED).any(|seen| seen.repeats(&value)) {
                flat.push(value);
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Self::Either(flat) }
    }

    /// No value at all, as a statement has.
    pub fn nothing() -> Self {
        Self::Either(Vec::new())
    }

    pub fn any_of(texts: impl IntoIterator<Item = String>) -> Self {
        Self::either(texts.into_iter().map(Self::Text))
    }

    pub fn alternatives(self) -> Vec<Self> {
        match self {
            Self::Either(values) => values,
            value => vec![value],
        }
    }

    /// Each text that it may be.
    pub fn texts(&self) -> Vec<String> {
        match self {
            Self::Either(values) if !values.is_empty() => values.iter().flat_map(Self::texts).collect(),
            _ => vec![self.own_text().map_or_else(|| self.tainted_text(), String::from)],
        }
    }

    /// Its text, if it can only be one.
    pub fn text(&self) -> String {
        <[String; 1]>::try_from(self.texts()).map_or_else(|_| self.tainted_text(), |[text]| text)
    }

    pub fn map(&self, change: impl Fn(&str) -> String) -> Self {
        Self::any_of(self.texts().iter().map(|text| change(text)))
    }

    /// Unknown text that keeps every tag in it.
    pub fn tainted_text(&self) -> String {
        let mut tags = String::new();
        self.visit(&mut |it| tags.extend(it.own_text().into_iter().flat_map(value::holes)));
        value::opaque_tainted(&tags)
    }

    fn own_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Child(text) | Self::Environment(text) => Some(text),
            Self::File { path, contents } => Some(contents.as_ref().unwrap_or(path)),
            _ => None,
        }
    }

    /// All the text in it, each field after its name, as any serialisation would have it.
    pub fn serialised(&self) -> String {
        match self {
            Self::List(values) | Self::Either(values) => {
                values.iter().map(|it| it.serialised() + " ").collect()
            }
            Self::Record(fields) => {
                fields.iter().map(|(key, it)| format!("{key}: {}, ", it.serialised())).collect()
            }
            _ => self.text(),
        }
    }

    pub fn opaque_tainted(&self) -> Self {
        Self::Text(self.tainted_text())
    }

    pub fn visit(&self, see: &mut impl FnMut(&Self)) {
        see(self);
        match self {
            Self::List(values) | Self::Either(values) => values.iter().for_each(|value| value.visit(see)),
            Self::Record(fields) => fields.iter().for_each(|(_, value)| value.visit(see)),
            _ => {}
        }
    }

    /// Returns how many values it is made of.
    pub fn parts(&self) -> usize {
        let mut count = 0;
        self.visit(&mut |_| count += 1);
        count
    }

    /// Returns whether it is plain at a glance that `other` is the same value.
    pub fn repeats(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Function(a), Self::Function(b)) => Rc::ptr_eq(a, b),
            (Self::List(a), Self::List(b)) => a.is_empty() && b.is_empty(),
            _ => false,
        }
    }

    /// Roughly what it costs to copy.
    pub fn weight(&self) -> usize {
        let mut weight = 0;
        self.visit(&mut |it| weight += 1 + it.own_text().map_or(0, str::len) / 16);
        weight
    }

    /// Returns what a loop over it yields.
    pub fn elements(&self) -> Vec<Self> {
        match self {
            Self::List(values) => values.clone(),
            Self::Either(values) => values.iter().flat_map(Self::elements).collect(),
            Self::Record(fields) => fields.iter().map(|(key, _)| key_value(key)).collect(),
            Self::Object(_) => vec![self.clone()],
            Self::Environment(_) => vec![Self::unknown()],
            _ => vec![self.opaque_tainted()],
        }
    }

    /// A list's elements, or the value itself: many calls take either.
    pub fn flattened(&self) -> Vec<Self> {
        match self {
            Self::List(values) => values.iter().flat_map(Self::flattened).collect(),
            _ => vec![self.clone()],
        }
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Record(fields) = self else { return None };
        fields.iter().rev().find(|(key, _)| key == name).map(|(_, value)| value)
    }
}

pub fn key_value(key: &str) -> Value {
    if key.is_empty() { Value::unknown() } else { Value::Text(key.into()) }
}

/// Every way to pick one text of each value and fold them with `join`.
pub fn combine(values: &[Value], join: impl Fn(&mut String, &str)) -> Value {
    let mut texts = vec![String::new()];
    for value in values {
        let mut choices = value.texts();
        let bytes = |texts: &[String]| texts.iter().map(String::len).sum::<usize>();
        if choices.len() * texts.len() > MAX_TEXTS
            || bytes(&texts) * choices.len() + bytes(&choices) * texts.len() > MAX_BYTES
        {
            choices = vec![value.tainted_text()];
        }
        let count = texts.len();
        for _ in 1..choices.len() {
            texts.extend_from_within(..count);
        }
        texts.iter_mut().enumerate().for_each(|(at, text)| join(text, &choices[at / count]));
    }
    Value::any_of(texts)
}

pub fn concatenate(values: &[Value]) -> Value {
    combine(values, String::push_str)
}

pub fn is_bounded(text: &str) -> bool {
    !text.contains(UNKNOWN)
}

/// The arguments of one call.
pub struct Arguments(pub Vec<Value>);

impl Arguments {
    /// A keyword argument, or a field of an options record.
    pub fn option(&self, name: &str) -> Option<&Value> {
        self.0.iter().rev().find_map(|value| value.field(name))
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.option(name).is_some_and(|value| !matches!(value.text().as_str(), "" | "false" | "0"))
    }

    /// Those that are no options and no callbacks.
    pub fn plain(&self) -> Vec<Value> {
        self.0
            .iter()
            .filter(|value| !matches!(value, Value::Record(_) | Value::Function(_)))
            .cloned()
            .collect()
    }

    /// Returns the argument at a position, or under one of its names.
    pub fn get(&self, position: usize, names: &[&str]) -> Option<&Value> {
        let positional =
            self.0.get(position).filter(|value| !matches!(value, Value::Record(_) | Value::Function(_)));
        positional.or_else(|| names.iter().find_map(|name| self.option(name)))
    }

    pub fn at(&self, position: usize) -> Value {
        self.0.get(position).cloned().unwrap_or_else(Value::unknown)
    }

    pub fn all(&self) -> Value {
        Value::List(self.0.clone())
    }
}
