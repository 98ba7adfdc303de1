//! Works out whether a `jq` filter prints values from its input, or only their shape and their labels.

use model::secrets;
use model::words::listed;

use super::tokens::Token::{self, Sign, Text, Word};
use super::tokens::{Syntax, tokens};

/// Brackets nest at most this deep.
const MAX_DEPTH: usize = 32;
/// These print something about their input that holds none of its text.
const MEASURES: &str = "length type empty not any all utf8bytelength";
/// These print the keys of their input.
const KEY_LISTS: &str = "keys keys_unsorted paths leaf_paths";
/// These print their input, or some of it, with its keys as they were.
const PICKERS: &str = "sort unique reverse first last values flatten objects arrays strings scalars";
/// These make text or a number of their input.
const CONVERTERS: &str = "tostring tojson tonumber ascii_downcase ascii_upcase add";

/// What a value holds of the input.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Nothing,
    /// A part of the input, whose keys are the input's own.
    Part,
    /// What `to_entries` makes of such a part.
    Entries,
    /// Anything, under any key.
    Anything,
}

impl Holds {
    /// Returns what a value holds that is either `self` or `other`.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Holds::Nothing, either) | (either, Holds::Nothing) => either,
            _ if self == other => self,
            _ => Holds::Anything,
        }
    }

    /// Returns what a new value holds that is built from this one.
    fn rebuilt(self) -> Self {
        if self == Holds::Nothing { self } else { Holds::Anything }
    }

    fn field(self, name: &str) -> Self {
        match self {
            Holds::Part if secrets::is_label(name) => Holds::Nothing,
            Holds::Entries if name == "key" => Holds::Nothing,
            Holds::Entries => Holds::Part,
            holds => holds,
        }
    }
}

/// Returns whether `filter` certainly prints no value of its input but labels, such as a name or an id.
pub fn prints_no_values(filter: &str) -> bool {
    evaluate(filter, Holds::Part, 0) == Some(Holds::Nothing)
}

/// Returns the environment variables that `filter` reads. `None` stands for all of them.
pub fn variables_read(filter: &str) -> Vec<Option<&str>> {
    let tokens = tokens(filter, Syntax::Jq).unwrap_or_default();
    let read = |at: usize| match (&tokens[..at], &tokens[at..]) {
        ([.., Sign(".")], _) => None,
        (_, [Word("env" | "ENV" | "strenv"), Sign("." | "(" | "["), Word(name) | Text(name), ..]) => {
            Some(Some(*name))
        }
        (_, [Word("env" | "ENV"), Sign(":"), ..]) => None,
        ([.., Sign("$")], [Word("ENV"), ..])
        | ([] | [.., Sign("|" | "(" | "[" | ":")], [Word("env"), ..]) => Some(None),
        _ => None,
    };
    (0..tokens.len()).filter_map(read).collect()
}

fn evaluate(filter: &str, input: Holds, depth: usize) -> Option<Holds> {
    let tokens = tokens(filter, Syntax::Jq)?;
    let mut parser = Parser { rest: &tokens, depth };
    parser.pipeline(input).filter(|_| parser.rest.is_empty())
}

/// Each method reads one construct, and returns what its output holds. `None` is a construct that is not known.
struct Parser<'p, 't> {
    rest: &'p [Token<'t>],
    depth: usize,
}

impl Parser<'_, '_> {
    fn eat(&mut self, sign: &str) -> bool {
        let is_next = matches!(self.rest.first(), Some(Sign(next) | Word(next)) if *next == sign);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn pipeline(&mut self, mut holds: Holds) -> Option<Holds> {
        loop {
            let input = holds;
            holds = self.operation(input)?;
            while self.eat(",") {
                holds = holds.or(self.operation(input)?);
            }
            if !self.eat("|") {
                return Some(holds);
            }
        }
    }

    /// Reads a pipeline up to the bracket `end`.
    fn enclosed(&mut self, input: Holds, end: &str) -> Option<Holds> {
        let holds = self.pipeline(input)?;
        self.eat(end).then_some(holds)
    }

    /// Reads operands that `//` joins. It binds less tightly than a comparison does.
    fn operation(&mut self, input: Holds) -> Option<Holds> {
        let mut holds = self.comparison(input)?;
        while self.eat("//") {
            holds = holds.or(self.comparison(input)?);
        }
        Some(holds)
    }

    fn comparison(&mut self, input: Holds) -> Option<Holds> {
        let (mut holds, mut compares) = (self.term(input)?, false);
        loop {
            if ["==", "!=", "<", "<=", ">", ">=", "and", "or"].iter().any(|sign| self.eat(sign)) {
                compares = true;
            } else if !self.eat("+") {
                return Some(if compares { Holds::Nothing } else { holds });
            }
            holds = holds.or(self.term(input)?);
        }
    }

    fn term(&mut self, input: Holds) -> Option<Holds> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth <= MAX_DEPTH)?;
        let mut holds = self.primary(input)?;
        loop {
            (holds, self.rest) = match self.rest {
                [Sign("."), Word("and" | "or"), ..] => return None,
                [Sign("."), Word(name) | Text(name), rest @ ..]
                | [Sign("["), Text(name), Sign("]"), rest @ ..]
                    if !name.contains('\\') =>
                {
                    (holds.field(name), rest)
                }
                [Sign("["), Word(index), Sign("]"), rest @ ..] if index.parse::<usize>().is_ok() => {
                    (holds, rest)
                }
                [Sign("["), Sign("]"), rest @ ..] => (holds, rest),
                [Sign("." | "?"), rest @ ..] => (holds, rest),
                _ => break,
            };
        }
        self.depth -= 1;
        Some(holds)
    }

    fn primary(&mut self, input: Holds) -> Option<Holds> {
        if let [Sign("."), ..] = self.rest {
            return Some(input);
        }
        match *self.rest.split_off_first()? {
            Sign("(") => self.enclosed(input, ")"),
            Sign("[") if self.eat("]") => Some(Holds::Nothing),
            Sign("[") => self.enclosed(input, "]"),
            Sign("{") => self.object(input),
            Sign("@") => self.rest.split_off_first().map(|_| input.rebuilt()),
            Sign("$") if self.eat("ENV") => Some(Holds::Part),
            Sign("$") => self.rest.split_off_first().map(|_| Holds::Anything),
            Text(text) => self.interpolated(text, input),
            Word(name) if self.eat("(") => self.call(name, input),
            Word(name) => builtin(name, input),
            _ => None,
        }
    }

    fn object(&mut self, input: Holds) -> Option<Holds> {
        let mut holds = Holds::Nothing;
        while !self.eat("}") {
            let (Word(key) | Text(key)) = *self.rest.split_off_first()? else { return None };
            let value = if self.eat(":") { self.operation(input)? } else { input.field(key) };
            holds = holds.or(value).or(self.interpolated(key, input)?).rebuilt();
            if !self.eat(",") && self.rest.first() != Some(&Sign("}")) {
                return None;
            }
        }
        Some(holds)
    }

    /// Returns what the string `text` holds through its `\(…)` parts, which may have no brackets of their own.
    fn interpolated(&self, text: &str, input: Holds) -> Option<Holds> {
        text.split("\\(").skip(1).try_fold(Holds::Nothing, |holds, part| {
            Some(holds.or(evaluate(part.split_once(')')?.0, input, self.depth)?).rebuilt())
        })
    }

    fn call(&mut self, name: &str, input: Holds) -> Option<Holds> {
        let argument = self.enclosed(input, ")")?;
        match name {
            "has" | "any" | "all" | "test" | "startswith" | "endswith" | "contains" => Some(Holds::Nothing),
            "select" | "sort_by" | "unique_by" | "del" => Some(input),
            "map" => Some(argument),
            "map_values" if input == Holds::Part => Some(argument.rebuilt()),
            "join" => Some(input.or(argument).rebuilt()),
            _ => None,
        }
    }
}

fn builtin(name: &str, input: Holds) -> Option<Holds> {
    Some(match name {
        "true" | "false" | "null" => Holds::Nothing,
        "env" => Holds::Part,
        "to_entries" if input == Holds::Part => Holds::Entries,
        _ if name.parse::<f64>().is_ok() || listed(MEASURES, name) => Holds::Nothing,
        _ if listed(KEY_LISTS, name) && input != Holds::Anything => Holds::Nothing,
        _ if listed(PICKERS, name) => input,
        _ if listed(CONVERTERS, name) => input.rebuilt(),
        _ => return None,
    })
}
