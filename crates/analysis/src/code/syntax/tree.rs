//! The one small tree that every language is lowered to. It keeps names, text and calls, and of
//! all else only that it is evaluated.

use std::rc::Rc;

use model::value;

use super::holes;

/// Code that nests deeper than this is not read.
pub const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub enum Node {
    /// A string, number or boolean. Null is empty.
    Text(String),
    Name(String),
    /// A library, or something in one, by its dotted name.
    Library(String),
    /// Pieces of text, one after the other.
    Join(Vec<Node>),
    List(Vec<Node>),
    /// In a list, call or record: all the elements of another.
    Spread(Box<Node>),
    Record(Vec<(Node, Node)>),
    /// `a.b` and `a[b]`.
    Member(Box<Node>, Box<Node>),
    /// Keyword arguments are a last [`Node::Record`], as JavaScript would pass them.
    Call(Box<Node>, Vec<Node>),
    Function(Rc<Function>),
    /// A target is a name or a member, or a list or record of targets.
    Assign {
        target: Box<Node>,
        value: Box<Node>,
        local: bool,
    },
    /// Has the value of its last node.
    Block(Vec<Node>),
    If {
        test: Box<Node>,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    /// Has the list of its body's values, as a comprehension does.
    For {
        target: Box<Node>,
        source: Box<Node>,
        body: Box<Node>,
    },
    Return(Box<Node>),
    /// `continue` and `break`.
    Jump,
    /// Unknown, and made from these.
    Opaque(Vec<Node>),
}

#[derive(Debug)]
pub struct Function {
    /// Each target with its default.
    pub parameters: Vec<(Node, Option<Node>)>,
    pub body: Node,
    /// A framework may call it, as with a method or a test.
    pub called_elsewhere: bool,
}

impl Node {
    pub const NOTHING: Self = Self::Block(Vec::new());
    pub const UNKNOWN: Self = Self::Opaque(Vec::new());

    pub fn text(text: &str) -> Self {
        Self::Text(holes::unmask(text))
    }

    /// A name with a hole in it is whatever the shell put there. A hole before it may also be a statement of its own.
    pub fn name(name: &str) -> Self {
        let name = holes::unmask(name);
        match name.trim_start_matches(value::is_hole) {
            _ if value::is_known(&name) => Self::Name(name),
            rest if value::is_known(rest) && rest.starts_with(char::is_alphabetic) => {
                Self::operator("or", vec![Self::Name(rest.into()), Self::Text(name)])
            }
            _ => Self::Text(name),
        }
    }

    pub fn member(self, name: &str) -> Self {
        self.index(Self::text(name))
    }

    pub fn index(self, key: Self) -> Self {
        Self::Member(self.into(), key.into())
    }

    pub fn call(self, arguments: Vec<Self>) -> Self {
        Self::Call(self.into(), arguments)
    }

    pub fn library(name: &str, arguments: Vec<Self>) -> Self {
        Self::Library(name.into()).call(arguments)
    }

    /// Operators are calls of `operator.NAME`.
    pub fn operator(name: &str, operands: Vec<Self>) -> Self {
        Self::library(&format!("operator.{name}"), operands)
    }

    pub fn assign(self, value: Self, local: bool) -> Self {
        Self::Assign { target: self.into(), value: value.into(), local }
    }

    pub fn branch(test: Self, then: Self, otherwise: Self) -> Self {
        Self::If { test: test.into(), then: then.into(), otherwise: otherwise.into() }
    }

    pub fn maybe(self) -> Self {
        Self::branch(Self::UNKNOWN, self, Self::NOTHING)
    }

    pub fn each(target: Self, source: Self, body: Self) -> Self {
        Self::For { target: target.into(), source: source.into(), body: body.into() }
    }

    pub fn function(parameters: Vec<(Self, Option<Self>)>, body: Self, called_elsewhere: bool) -> Self {
        Self::Function(Rc::new(Function { parameters, body, called_elsewhere }))
    }

    /// A method or attribute of the snippet's own classes. All instances share it.
    pub fn field(name: &str) -> Self {
        Self::Name(format!(".{name}"))
    }

    /// Stands in for code that is too deep to read.
    pub fn too_deep() -> Self {
        Self::operator("too_deep", Vec::new())
    }
}
