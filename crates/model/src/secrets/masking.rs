//! What a regular expression can reach in a `NAME=value` line.

use super::regex::{Dialect, Node, Regex, Set};
use crate::value;

/// An expression that matches more texts than this is no list of names.
const MAX_LITERALS: usize = 256;

/// Returns whether a scripting language's `pattern` can match no part of a value, like `^[A-Z_]*=`.
pub fn matches_only_names(pattern: &str) -> bool {
    Regex::parse(pattern, Dialect::Perl).is_some_and(|regex| regex.matches_only_names())
}

/// Returns whether replacing a scripting language's `pattern` takes away each value, whatever its name.
pub fn drops_values(pattern: &str, replacement: &str) -> bool {
    Regex::parse(pattern, Dialect::Perl)
        .is_some_and(|regex| regex.masks(replacement, Dialect::Perl) && regex.fits_any_name())
}

/// A node, with the numbers of the groups that capture it.
type Captured<'r> = (&'r Node, Vec<usize>);

impl Regex {
    /// Returns whether each match begins its line and ends no later than the first `=`.
    pub fn matches_only_names(&self) -> bool {
        self.sequences().all(|nodes| {
            let mut consuming = nodes
                .iter()
                .map(|(node, _)| *node)
                .filter(|node| !node.is_assertion() || node.can_match('='));
            let last = consuming.next_back();
            matches!(nodes.first(), Some((Node::Start, _)))
                && !consuming.any(|node| node.can_match('='))
                && last.is_none_or(|node| node.is_just('=') || !node.can_match('='))
        })
    }

    /// Returns whether each match begins with a `[`, as the header of a section does. With `anchored`, nothing
    /// but blanks may stand before it in the line.
    pub fn begins_with_bracket(&self, anchored: bool) -> bool {
        self.sequences().all(|nodes| {
            let first = nodes.iter().find(|(node, _)| !node.is_assertion() && !node.is_blanks());
            (!anchored || matches!(nodes.first(), Some((Node::Start, _))))
                && first.is_some_and(|(node, _)| node.is_just('['))
        })
    }

    /// Returns whether a match runs from a line's first `=` to its end, and `replacement` puts no value back.
    pub fn masks(&self, replacement: &str, dialect: Dialect) -> bool {
        let Some(kept) = references(replacement, dialect) else { return false };
        self.sequences().all(|nodes| {
            let Some((name, value)) = split_setting(&nodes) else { return false };
            let is_anchored = matches!(name.first(), Some((Node::Start, _)));
            let value: Vec<&Captured> = value.iter().skip_while(|(node, _)| node.is_blanks()).collect();
            let takes_rest =
                matches!(value[..], [(rest, _)] | [(rest, _), (Node::End, _)] if rest.is_rest_of_line());
            takes_rest
                && (is_anchored || self.fits_any_name())
                && !name.iter().any(|(node, _)| node.can_match('='))
                && !value.iter().any(|(_, groups)| groups.iter().any(|group| kept.contains(group)))
        })
    }

    /// Returns whether what stands before its `=` matches any name in capitals, rather than some names.
    pub fn fits_any_name(&self) -> bool {
        let capitals = Set::of(|byte| byte.is_ascii_uppercase() || *byte == b'_');
        let is_run = |node: &Node| node.run_of().is_some_and(|set| set.includes(capitals));
        let is_initial =
            |node: &Node| matches!(node, Node::One(set) if set.includes(Set::of(u8::is_ascii_uppercase)));
        self.sequences().all(|nodes| {
            let Some((name, _)) = split_setting(&nodes) else { return false };
            let needed =
                name.iter().map(|(node, _)| *node).filter(|node| is_run(node) || !node.is_optional());
            match needed.collect::<Vec<_>>()[..] {
                [] => true,
                [Node::Start, run] | [run] => is_run(run),
                [Node::Start, initial, run] | [initial, run] => is_initial(initial) && is_run(run),
                _ => false,
            }
        })
    }

    /// Returns whether it matches somewhere in every line that is not blank, like `.` or `^`.
    pub fn matches_every_line(&self) -> bool {
        self.sequences().any(|nodes| {
            let needed = nodes.iter().map(|(node, _)| *node).filter(|node| !node.is_optional());
            match needed.collect::<Vec<_>>()[..] {
                [] | [Node::Start | Node::End] => true,
                [node] => node.takes_one_of(Set::of(u8::is_ascii_graphic)),
                [Node::Start, node] | [node, Node::End] if node.takes_one_of(printable()) => true,
                _ => covers_line(&nodes),
            }
        })
    }

    /// Returns whether it matches nothing but blank lines, like `^\s*$`.
    pub fn matches_only_blank_lines(&self) -> bool {
        self.sequences().all(|nodes| {
            matches!(&nodes[..], [(Node::Start, _), inner @ .., (Node::End, _)] if inner.iter().all(|(node, _)| node.is_blanks()))
        })
    }

    /// Returns whether replacing the first match, or with `global` each, leaves nothing of any line.
    pub fn erases(&self, replacement: &str, global: bool) -> bool {
        let is_any = |nodes: &[Captured]| matches!(nodes, [(node, _)] if node.takes_one_of(Set::of(u8::is_ascii_graphic)));
        references(replacement, Dialect::Basic).is_some_and(|groups| groups.is_empty())
            && self.sequences().all(|nodes| covers_line(&nodes) || (global && is_any(&nodes)))
    }

    /// Returns the names that it asks for, where it is no more than a list of them, like `^(PORT|DB_(HOST|USER))=`.
    pub fn names(&self) -> Option<Vec<String>> {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let name = |text: String| Some(text.trim_end_matches('=').to_owned()).filter(|name| is_name(name));
        self.literals()?.into_iter().map(name).collect()
    }

    /// Returns each text that it matches, leaving out blanks that may or may not be there.
    fn literals(&self) -> Option<Vec<String>> {
        let mut all = Vec::new();
        for nodes in &self.0 {
            let mut texts = vec![String::new()];
            for node in
                nodes.iter().filter(|node| !matches!(node, Node::Start | Node::End) && !node.is_blanks())
            {
                let endings = match node {
                    Node::Group(inner, _) => inner.literals()?,
                    Node::One(set) => vec![set.sole()?.into()],
                    _ => return None,
                };
                if texts.len() * endings.len() > MAX_LITERALS {
                    return None;
                }
                texts = texts
                    .iter()
                    .flat_map(|text| endings.iter().map(move |end| format!("{text}{end}")))
                    .collect();
            }
            all.append(&mut texts);
        }
        Some(all)
    }

    /// Returns whether a match can hold `c`.
    pub fn can_match(&self, c: char) -> bool {
        self.0.iter().flatten().any(|node| node.can_match(c))
    }

    /// Returns each alternative as one run of nodes, with the plain groups in it opened.
    fn sequences(&self) -> impl Iterator<Item = Vec<Captured<'_>>> {
        self.0.iter().map(|nodes| flatten(nodes, &[]))
    }
}

fn flatten<'r>(nodes: &'r [Node], groups: &[usize]) -> Vec<Captured<'r>> {
    let open = |node: &'r Node| match node {
        Node::Group(Regex(inner), number) if inner.len() == 1 => {
            flatten(&inner[0], &[groups, number.as_slice()].concat())
        }
        node => vec![(node, groups.to_vec())],
    };
    nodes.iter().flat_map(open).collect()
}

/// Returns the nodes before and after the first that is a `=`.
fn split_setting<'n, 'r>(nodes: &'n [Captured<'r>]) -> Option<(&'n [Captured<'r>], &'n [Captured<'r>])> {
    let at = nodes.iter().position(|(node, _)| node.is_just('='))?;
    Some((&nodes[..at], &nodes[at + 1..]))
}

/// Returns whether `nodes` are `.*` or the like, with or without anchors.
fn covers_line(nodes: &[Captured]) -> bool {
    let inner = nodes.iter().map(|(node, _)| *node).filter(|node| !matches!(node, Node::Start | Node::End));
    match inner.collect::<Vec<_>>()[..] {
        [rest] => rest.is_rest_of_line(),
        [first, rest] => first.takes_one_of(printable()) && rest.is_rest_of_line(),
        _ => false,
    }
}

fn printable() -> Set {
    Set::of(|byte| byte.is_ascii_graphic() || *byte == b' ')
}

/// Returns the groups that `replacement` puts back, or `None` where it may put back more than groups.
fn references(replacement: &str, dialect: Dialect) -> Option<Vec<usize>> {
    let (mut groups, mut chars) = (Vec::new(), replacement.chars());
    while let Some(c) = chars.next() {
        if value::is_hole(c) || (c == '&' && dialect != Dialect::Perl) {
            return None;
        }
        if c == '\\' || (c == '$' && dialect == Dialect::Perl) {
            match chars.next()? {
                digit @ '1'..='9' => groups.push(digit.to_digit(10)? as usize),
                'n' | 't' if c == '\\' => {}
                sign if c == '\\' && " */\\[]<>().".contains(sign) => {}
                _ => return None,
            }
        }
    }
    Some(groups)
}

impl Node {
    fn is_assertion(&self) -> bool {
        matches!(self, Node::Start | Node::End | Node::Ahead(_))
    }

    fn is_just(&self, c: char) -> bool {
        matches!(self, Node::One(set) if set.sole() == Some(c))
    }

    fn is_optional(&self) -> bool {
        matches!(self, Node::Repeat { min: 0, .. })
    }

    fn can_match(&self, c: char) -> bool {
        match self {
            Node::Start | Node::End => false,
            // What a lookahead captures is printed as a match is.
            Node::Ahead(inner) => {
                inner.0.iter().flatten().any(|node| !matches!(node, Node::One(_)) && node.can_match(c))
            }
            Node::One(set) => set.has(c),
            Node::Group(inner, _) => inner.can_match(c),
            Node::Repeat { node, .. } => node.can_match(c),
        }
    }

    /// Returns the `x` of `x*` or `x+`.
    fn run_of(&self) -> Option<Set> {
        match self {
            Node::Repeat { node, min: 0 | 1, max: None } => match **node {
                Node::One(set) => Some(set),
                _ => None,
            },
            _ => None,
        }
    }

    fn is_blanks(&self) -> bool {
        self.is_optional() && self.run_of().is_some_and(|set| Set::of(u8::is_ascii_whitespace).includes(set))
    }

    fn is_rest_of_line(&self) -> bool {
        self.run_of().is_some_and(|set| set.includes(printable()))
    }

    /// Returns whether any one character of `characters` is a match.
    fn takes_one_of(&self, characters: Set) -> bool {
        let set = if let Node::One(set) = self { Some(*set) } else { self.run_of() };
        set.is_some_and(|set| set.includes(characters))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_only() {
        for pattern in ["^[A-Z_]*", r"^(\w+)=", "^[^=#]+(?==)", "^[[:alnum:]_]+=", "^A|^B="] {
            assert!(matches_only_names(pattern), "{pattern}");
        }
        for pattern in [r"\w+", r"^A|\w+", r"^\w+=\w", r"^\w+\W\w+", "^[ -z]+", r"^\D+", r"^\w+(?=(.*))"] {
            assert!(!matches_only_names(pattern), "{pattern}");
        }
    }

    #[test]
    fn masks() {
        for (pattern, replacement) in
            [("=.*", ""), (r"^(\w+)\s*=.+$", r"\1=*"), ("^([A-Z][A-Z0-9_]*=).*", "$1")]
        {
            assert!(drops_values(pattern, replacement), "{pattern}");
        }
        for (pattern, replacement) in [
            ("=(.*)", r"\1"),
            ("=.*", "$&"),
            ("=.*", r"\g<0>"),
            ("^X=.*", ""),
            ("(.*)=.*", r"\1"),
            ("=.", ""),
            ("^=.*", ""),
        ] {
            assert!(!drops_values(pattern, replacement), "{pattern}");
        }
    }
}
