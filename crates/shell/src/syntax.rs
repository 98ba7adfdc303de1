//! The syntax tree. It keeps all that decides what runs, and drops layout and comments.

use std::cell::OnceCell;
use std::rc::Rc;

use model::Span;

pub type List = Vec<Item>;

/// `a && b || c`, ended by `;`, `&` or a newline.
#[derive(Debug)]
pub struct Item {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

/// The keyword `time` is dropped, so `commands` may be empty.
#[derive(Debug)]
pub struct Pipeline {
    pub negated: bool,
    pub commands: Vec<Command>,
}

#[derive(Debug)]
pub struct Command {
    pub form: Form,
    pub redirects: Vec<Redirect>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Form {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Subshell(List),
    Group(List),
    /// Each branch is a condition and a body.
    If {
        branches: Vec<(List, List)>,
        otherwise: List,
    },
    While {
        until: bool,
        condition: List,
        body: List,
    },
    /// `for` and `select`. Without `in`, the words are the arguments. zsh allows several names.
    For {
        names: Vec<String>,
        words: Option<Vec<Word>>,
        body: List,
    },
    ArithmeticFor {
        header: Vec<Part>,
        body: List,
    },
    Case {
        subject: Word,
        arms: Vec<Arm>,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// The operands and operators of `[[ ]]`, in order.
    Conditional(Vec<Word>),
    Arithmetic(Vec<Part>),
    Coprocess(Box<Command>),
}

#[derive(Debug)]
pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: List,
    /// Ended by `;&` or `;;&`.
    pub falls_through: bool,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub index: Option<Vec<Part>>,
    pub append: bool,
    pub value: Word,
}

#[derive(Debug)]
pub struct Redirect {
    /// The number before the operator. `{name}>` has [`Redirect::NAMED`].
    pub descriptor: Option<u32>,
    pub operation: Operation,
    /// `&>` or `&>>`, which take standard error along.
    pub with_errors: bool,
    pub span: Span,
}

impl Redirect {
    pub const NAMED: u32 = u32::MAX;
}

#[derive(Debug)]
pub enum Operation {
    /// `<`
    Read(Word),
    /// `>`, `>|` and `&>`, or with `append` `>>` and `&>>`.
    Write { target: Word, append: bool },
    /// `<>`
    ReadWrite(Word),
    /// `<&`, or with `output` `>&`.
    Duplicate { target: Word, output: bool },
    /// `<<<`
    Text(Word),
    /// The body, read as if in double quotes. It is filled in once the line has ended.
    Heredoc(Rc<OnceCell<Vec<Part>>>),
}

#[derive(Debug)]
pub struct Word {
    pub parts: Vec<Part>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Part {
    /// Unquoted text, in which tildes, braces and glob patterns (extended ones too) are live.
    Bare(String),
    /// Text that is quoted or escaped, with its escapes decoded.
    Quoted(String),
    /// Holds no `Bare` part.
    DoubleQuoted(Vec<Part>),
    Parameter(Box<Parameter>),
    /// `$(...)` and backticks.
    Substitution(List),
    Arithmetic(Vec<Part>),
    /// `<(...)`, or with `output` `>(...)`.
    Process {
        output: bool,
        body: List,
    },
    /// `(a b)` as an assigned value, also after `name=` in an argument of `declare` and its kin.
    Array(Vec<Word>),
    /// An expansion that the two shells read differently, such as `$file:h`, `$list[2]` or `$=words`.
    Ambiguous {
        bash: Vec<Part>,
        zsh: Box<Parameter>,
    },
}

#[derive(Debug)]
pub struct Parameter {
    /// A variable, a number, or one of `@*#?-$!`.
    pub name: String,
    pub index: Option<Vec<Part>>,
    pub operator: Operator,
}

#[derive(Debug)]
pub enum Operator {
    Plain,
    /// `${#name}`
    Length,
    /// `${!name}`
    Indirect,
    /// `-`, `=`, `?` or `+`; with `colon`, an empty value counts as unset.
    Default {
        sign: char,
        colon: bool,
        word: Vec<Part>,
    },
    /// `#` and `##`, or with `suffix` `%` and `%%`.
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Vec<Part>,
    },
    /// `/` and, with `all`, `//`.
    Replace {
        all: bool,
        pattern: Vec<Part>,
        replacement: Vec<Part>,
    },
    /// zsh's modifiers, as in `${name:h:t}`, without the first colon.
    Modifiers(String),
    /// zsh's `${(flags)name}`, `${=name}`, `${~name}`, `${^name}` and `${+name}`, with whatever follows the name.
    Flags {
        flags: String,
        operands: Vec<Part>,
    },
    /// Anything else (slices, case, `@Q`, anchored replacement), with its operands.
    Other(Vec<Part>),
}
