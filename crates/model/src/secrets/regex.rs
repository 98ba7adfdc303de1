//! A parser for the regular expressions that `grep`, `sed`, `awk` and scripting languages share.
//!
//! It knows a small subset. Anything else does not parse, and so earns no exemption.

use std::fmt;

/// Groups nest at most this deep.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// POSIX's basic expressions, in which `(`, `|` and `+` need a backslash.
    Basic,
    Extended,
    /// Perl, Python, JavaScript and ripgrep.
    Perl,
    /// No character is special.
    Fixed,
}

/// A regular expression, as its alternatives. It displays in the `regex` crate's syntax.
pub struct Regex(pub(super) Vec<Vec<Node>>);

pub(super) enum Node {
    Start,
    End,
    /// `(?=…)`.
    Ahead(Regex),
    One(Set),
    /// With its number, where it captures.
    Group(Regex, Option<usize>),
    Repeat {
        node: Box<Node>,
        min: usize,
        max: Option<usize>,
    },
}

/// A set of characters, with a bit for each in ASCII. The last bit stands for all others too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Set(u128);

impl Set {
    pub(super) fn of(test: impl Fn(&u8) -> bool) -> Self {
        Self((0..127).filter(test).fold(0, |bits, byte| bits | 1 << byte))
    }

    pub(super) fn only(c: char) -> Option<Self> {
        (c < '\x7f').then(|| Self(1 << u32::from(c)))
    }

    pub(super) fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(super) fn has(self, c: char) -> bool {
        self.0 >> u32::from(c).min(127) & 1 == 1
    }

    /// Returns its one character, if it has just one.
    pub(super) fn sole(self) -> Option<char> {
        char::from_u32(self.0.trailing_zeros()).filter(|c| Self::only(*c) == Some(self))
    }

    fn inverse(self) -> Self {
        Self(!self.0)
    }

    fn named(class: &str) -> Option<Self> {
        Some(match class {
            "alpha" => Self::of(u8::is_ascii_alphabetic),
            "alnum" => Self::of(u8::is_ascii_alphanumeric),
            "upper" => Self::of(u8::is_ascii_uppercase),
            "lower" => Self::of(u8::is_ascii_lowercase),
            "digit" => Self::of(u8::is_ascii_digit),
            "space" => Self::of(u8::is_ascii_whitespace),
            "blank" => Self::of(|byte| b" \t".contains(byte)),
            _ => return None,
        })
    }
}

impl Regex {
    pub fn parse(pattern: &str, dialect: Dialect) -> Option<Self> {
        if dialect == Dialect::Fixed {
            let nodes = pattern.chars().map(|c| Set::only(c).map(Node::One)).collect::<Option<_>>()?;
            return (!pattern.contains('\n')).then(|| Self(vec![nodes]));
        }
        let mut parser = Parser { rest: pattern, dialect, groups: 0 };
        parser.alternatives(0).filter(|_| parser.rest.is_empty())
    }
}

struct Parser<'p> {
    rest: &'p str,
    dialect: Dialect,
    groups: usize,
}

impl<'p> Parser<'p> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Returns what follows the operator `sign`, if that comes next.
    fn after(&self, sign: char) -> Option<&'p str> {
        let rest = if self.dialect == Dialect::Basic { self.rest.strip_prefix('\\')? } else { self.rest };
        rest.strip_prefix(sign)
    }

    fn eat_operator(&mut self, sign: char) -> bool {
        self.after(sign).map(|rest| self.rest = rest).is_some()
    }

    fn at_end(&self) -> bool {
        self.rest.is_empty() || self.after('|').is_some() || self.after(')').is_some()
    }

    fn alternatives(&mut self, depth: usize) -> Option<Regex> {
        let mut alternatives = Vec::new();
        loop {
            let mut nodes = Vec::new();
            while !self.at_end() {
                let atom = self.atom(depth, nodes.is_empty())?;
                nodes.push(self.repeated(atom)?);
            }
            alternatives.push(nodes);
            if !self.eat_operator('|') {
                return Some(Regex(alternatives));
            }
        }
    }

    fn atom(&mut self, depth: usize, is_first: bool) -> Option<Node> {
        if self.eat_operator('(') {
            return self.group(depth + 1);
        }
        if ['+', '?', '{'].into_iter().any(|sign| self.after(sign).is_some()) {
            return None;
        }
        Some(match self.next()? {
            // Dialects differ on an anchor in the middle.
            '^' => is_first.then_some(Node::Start)?,
            '$' => self.at_end().then_some(Node::End)?,
            '*' | '\n' => return None,
            '.' => Node::One(Set::only('\n')?.inverse()),
            '[' => Node::One(self.bracket()?),
            '\\' => Node::One(self.escape()?),
            c => Node::One(Set::only(c)?),
        })
    }

    fn group(&mut self, depth: usize) -> Option<Node> {
        if depth > MAX_DEPTH {
            return None;
        }
        let looks_ahead = self.dialect == Dialect::Perl && self.eat("?=");
        let captures = !(looks_ahead || (self.dialect == Dialect::Perl && self.eat("?:")));
        self.groups += usize::from(captures);
        let number = captures.then_some(self.groups);
        let inner = self.alternatives(depth)?;
        self.eat_operator(')').then_some(if looks_ahead {
            Node::Ahead(inner)
        } else {
            Node::Group(inner, number)
        })
    }

    fn repeated(&mut self, node: Node) -> Option<Node> {
        let (min, max) = if self.eat("*") {
            (0, None)
        } else if self.eat_operator('+') {
            (1, None)
        } else if self.eat_operator('?') {
            (0, Some(1))
        } else if self.eat_operator('{') {
            let (bounds, rest) =
                self.rest.split_once(if self.dialect == Dialect::Basic { "\\}" } else { "}" })?;
            let (min, max) = bounds.split_once(',').unwrap_or((bounds, bounds));
            self.rest = rest;
            (min.parse().ok()?, if max.is_empty() { None } else { Some(max.parse().ok()?) })
        } else {
            return Some(node);
        };
        matches!(node, Node::One(_) | Node::Group(..)).then(|| Node::Repeat { node: node.into(), min, max })
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Option<Set> {
        let c = self.next()?;
        let class = match c.to_ascii_lowercase() {
            'w' => Set::of(|byte| byte.is_ascii_alphanumeric() || *byte == b'_'),
            's' => Set::named("space")?,
            'd' if self.dialect == Dialect::Perl => Set::named("digit")?,
            _ => return Set::only(c).filter(|_| c.is_ascii_punctuation() && !"<>`'".contains(c)),
        };
        Some(if c.is_ascii_uppercase() { class.inverse() } else { class })
    }

    /// Reads what follows a `[`.
    fn bracket(&mut self) -> Option<Set> {
        let is_negated = self.eat("^");
        let mut set = Set(0);
        while set.0 == 0 || !self.eat("]") {
            set.0 |= self.member()?.0;
        }
        Some(if is_negated { set.inverse() } else { set })
    }

    fn member(&mut self) -> Option<Set> {
        if self.eat("[:") {
            let (class, rest) = self.rest.split_once(":]")?;
            self.rest = rest;
            return Set::named(class);
        }
        match self.next()? {
            '\\' if self.dialect == Dialect::Perl => self.escape(),
            '[' if self.rest.starts_with(['.', '=']) => None,
            first if !self.rest.starts_with("-]") && self.eat("-") => {
                let last = self.next().filter(|last| last.is_ascii_alphanumeric() && first <= *last)?;
                Some(Set::of(|byte| (first..=last).contains(&char::from(*byte))))
            }
            c => Set::only(c),
        }
    }
}

impl fmt::Display for Regex {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sequence = |nodes: &Vec<Node>| nodes.iter().map(Node::to_string).collect::<String>();
        out.write_str(&self.0.iter().map(sequence).collect::<Vec<_>>().join("|"))
    }
}

impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Node::Start => out.write_str("^"),
            Node::End => out.write_str("$"),
            Node::Ahead(inner) => write!(out, "(?={inner})"),
            Node::Group(inner, _) => write!(out, "(?:{inner})"),
            Node::Repeat { node, min, max: Some(max) } => write!(out, "{node}{{{min},{max}}}"),
            Node::Repeat { node, min, max: None } => write!(out, "{node}{{{min},}}"),
            Node::One(set) => {
                let is_negated = set.has(char::MAX);
                out.write_str(if is_negated { "[^" } else { "[" })?;
                for byte in (0..127u8).filter(|byte| set.has(char::from(*byte)) != is_negated) {
                    write!(out, "\\x{byte:02x}")?;
                }
                out.write_str("]")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(pattern: &str, dialect: Dialect) -> Option<String> {
        Regex::parse(pattern, dialect).map(|regex| regex.to_string())
    }

    #[test]
    fn dialects_spell_the_same_expression_differently() {
        assert!(shown("^(a|[b-c])+$", Dialect::Extended).is_some());
        assert_eq!(shown(r"^\(a\|[bc]\)\{1,\}$", Dialect::Basic), shown("^(a|[b-c])+$", Dialect::Extended));
        assert_eq!(shown("a|b+", Dialect::Basic), shown("a|b+", Dialect::Fixed));
    }

    #[test]
    fn what_is_outside_the_subset_does_not_parse() {
        for pattern in [r"=\K.*", r"(a)\1", "a*?", "(a", "a)", "[a", "a^b", "(?i)a", "é", &"(".repeat(9999)]
        {
            assert_eq!(shown(pattern, Dialect::Perl), None, "{pattern}");
        }
    }
}
