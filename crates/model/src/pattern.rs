//! Shell glob patterns: `*`, `?`, `[...]`, backslash escapes and extended groups. A hole matches as `*`.

use std::collections::BTreeSet;

use crate::value::is_hole;

/// Matching one pattern with groups may take this many steps, and its groups may nest this deep.
const MAX_STEPS: usize = 1 << 20;
const MAX_DEPTH: usize = 32;

/// Returns whether `pattern` may match all of `text`. A `*` also matches slashes.
pub fn matches(pattern: &str, text: &str) -> bool {
    try_match(pattern, text).unwrap_or(true)
}

/// Returns whether `pattern` matches all of `text`; `None` where its groups are too costly to work out.
pub fn try_match(pattern: &str, text: &str) -> Option<bool> {
    if !pattern.contains('(') {
        return Some(matches_plain(pattern, text));
    }
    let ends = Matcher { text, steps: 0 }.ends(pattern, Offsets::from([0]), 0)?;
    Some(ends.contains(&text.len()))
}

/// Returns whether `pattern` can match anything but itself.
pub fn is_pattern(pattern: &str) -> bool {
    let live = |(at, c)| c == '*' || c == '?' || (c == '[' && pattern[at..].contains(']'));
    unescaped(pattern).any(live) || has_group(pattern)
}

/// Returns whether `pattern` matches its own text and no other.
pub fn is_literal(pattern: &str) -> bool {
    !pattern.contains(|c| matches!(c, '*' | '?' | '[' | '(' | '\\') || is_hole(c))
}

/// A pattern that matches only `text`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if matches!(c, '*' | '?' | '[' | '(' | ')' | '|' | '\\') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

pub fn unescape(pattern: &str) -> String {
    let mut chars = pattern.chars();
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c }))
        .collect()
}

/// Every offset at which `text` can be cut.
pub fn cuts(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.char_indices().map(|(at, _)| at).chain([text.len()])
}

fn unescaped(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escaped = false;
    pattern.char_indices().filter(move |&(_, c)| {
        let live = !escaped && c != '\\';
        escaped = !escaped && c == '\\';
        live
    })
}

/// Only the last star is ever retried, which keeps this quadratic at worst.
fn matches_plain(mut pattern: &str, mut text: &str) -> bool {
    let mut last_star: Option<(&str, &str)> = None;
    loop {
        let (mut wanted, mut given) = (pattern.chars(), text.chars());
        let rest = match (wanted.next(), given.next()) {
            (None, None) => return true,
            (Some(c), _) if c == '*' || is_hole(c) => {
                pattern = wanted.as_str();
                last_star = Some((pattern, text));
                continue;
            }
            (Some(first), Some(c)) => match_one(first, wanted.as_str(), c),
            _ => None,
        };
        if let Some(rest) = rest {
            (pattern, text) = (rest, given.as_str());
            continue;
        }
        let Some((after_star, from)) = last_star else { return false };
        let mut from = from.chars();
        if from.next().is_none() {
            return false;
        }
        (pattern, text) = (after_star, from.as_str());
        last_star = Some((pattern, text));
    }
}

/// Matches `c` against the item that begins with `first`, and returns the pattern after that item.
fn match_one(first: char, rest: &str, c: char) -> Option<&str> {
    match first {
        '?' => Some(rest),
        '\\' if !rest.is_empty() => rest.strip_prefix(c),
        '[' => match match_class(rest, c) {
            Some((hit, after)) => hit.then_some(after),
            None => (c == '[').then_some(rest),
        },
        _ => (first == c).then_some(rest),
    }
}

/// `None` where the bracket is never closed.
fn match_class(class: &str, c: char) -> Option<(bool, &str)> {
    let negated = class.starts_with(['!', '^']);
    let mut rest = &class[usize::from(negated)..];
    let mut hit = false;
    loop {
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|named| named.split_once(":]")) {
            hit |= match name {
                "alpha" => c.is_alphabetic(),
                "digit" => c.is_ascii_digit(),
                "alnum" => c.is_alphanumeric(),
                "upper" => c.is_uppercase(),
                "lower" => c.is_lowercase(),
                "space" | "blank" => c.is_whitespace(),
                _ => true,
            };
            rest = after;
        } else {
            let mut chars = rest.strip_prefix('\\').unwrap_or(rest).chars();
            let low = chars.next()?;
            rest = chars.as_str();
            hit |= match (chars.next(), chars.next()) {
                (Some('-'), Some(high)) if high != ']' => {
                    rest = chars.as_str();
                    (low..=high).contains(&c)
                }
                _ => low == c,
            };
        }
        if let Some(after) = rest.strip_prefix(']') {
            return Some((hit != negated, after));
        }
    }
}

fn has_group(pattern: &str) -> bool {
    let opens = |&(at, _): &(usize, char)| Group::opens(&pattern[at..]);
    pattern.contains('(')
        && unescaped(pattern).find(opens).is_some_and(|(at, _)| Group::at_start(&pattern[at..]).is_some())
}

/// `@(a|b)` and its kin.
struct Group<'p> {
    sign: char,
    choices: Vec<&'p str>,
    after: &'p str,
}

impl<'p> Group<'p> {
    fn opens(pattern: &str) -> bool {
        matches!(pattern.as_bytes(), [b'?' | b'*' | b'+' | b'@' | b'!', b'(', ..])
    }

    fn at_start(pattern: &'p str) -> Option<Self> {
        let sign = pattern.chars().next().filter(|_| Self::opens(pattern))?;
        let (mut choices, mut from, mut depth) = (Vec::new(), 2, 0);
        for (here, c) in unescaped(pattern).skip(1) {
            depth += i32::from(c == '(') - i32::from(c == ')');
            if depth == 0 || (depth == 1 && c == '|') {
                choices.push(&pattern[from..here]);
                from = here + 1;
            }
            if depth == 0 {
                return Some(Self { sign, choices, after: &pattern[from..] });
            }
        }
        None
    }
}

type Offsets = BTreeSet<usize>;

/// Matches a pattern with groups by tracking every offset in the text that it can have reached.
struct Matcher<'t> {
    text: &'t str,
    steps: usize,
}

impl Matcher<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps += steps;
        (self.steps <= MAX_STEPS).then_some(())
    }

    /// Returns every offset from `start` on.
    fn onwards(&mut self, start: usize) -> Option<Offsets> {
        self.spend(self.text.len() - start)?;
        Some(cuts(&self.text[start..]).map(|at| start + at).collect())
    }

    /// Returns the offsets at which `pattern` can end, when it starts at one of `reached`.
    fn ends(&mut self, mut pattern: &str, mut reached: Offsets, depth: usize) -> Option<Offsets> {
        while let (Some(first), Some(&earliest)) = (pattern.chars().next(), reached.first()) {
            self.spend(reached.len() + if Group::opens(pattern) { pattern.len() / 16 } else { 0 })?;
            let rest = &pattern[first.len_utf8()..];
            if let Some(group) = Group::at_start(pattern) {
                (reached, pattern) = (self.group_ends(&group, reached, depth + 1)?, group.after);
            } else if first == '*' || is_hole(first) {
                (reached, pattern) = (self.onwards(earliest)?, rest);
            } else {
                let step = |at: usize| {
                    let c = self.text[at..].chars().next()?;
                    pattern = match_one(first, rest, c)?;
                    Some(at + c.len_utf8())
                };
                reached = reached.into_iter().filter_map(step).collect();
            }
        }
        Some(reached)
    }

    fn group_ends(&mut self, group: &Group, starts: Offsets, depth: usize) -> Option<Offsets> {
        if depth > MAX_DEPTH {
            return None;
        }
        let mut ends = if matches!(group.sign, '?' | '*') { starts.clone() } else { Offsets::new() };
        match group.sign {
            '!' => {
                for start in starts {
                    let excluded = self.once(group, &Offsets::from([start]), depth)?;
                    ends.extend(self.onwards(start)?.difference(&excluded));
                }
            }
            '@' | '?' => ends.extend(self.once(group, &starts, depth)?),
            _ => {
                let mut fresh = starts;
                while !fresh.is_empty() {
                    fresh = self.once(group, &fresh, depth)?;
                    fresh.retain(|&end| ends.insert(end));
                }
            }
        }
        Some(ends)
    }

    /// Returns the offsets at which one of the group's choices can end.
    fn once(&mut self, group: &Group, starts: &Offsets, depth: usize) -> Option<Offsets> {
        let mut ends = Offsets::new();
        for choice in &group.choices {
            self.spend(starts.len())?;
            ends.extend(self.ends(choice, starts.clone(), depth)?);
        }
        Some(ends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_bash() {
        for (pattern, text, expected) in [
            ("*.rs", "main.rs", true),
            ("*.rs", "main.rs~", false),
            ("a*b*c", "aXbXbc", true),
            ("?é", "xé", true),
            (".[a-z]*", ".ssh", true),
            ("[!.]*", ".ssh", false),
            ("[]a]", "]", true),
            ("[[:digit:]]x", "1x", true),
            ("[", "[", true),
            (r"\*", "a", false),
            (r"\*", "*", true),
            ("!(src|docs)", "src", false),
            ("!(src|docs)", "notes", true),
            ("*.@(js|ts)", "a.ts", true),
            ("+(ab)c", "ababc", true),
            ("+(ab)c", "c", false),
            ("@(a|b)@(a|b)@(a|b)@(a|b)?(c)", "abba", true),
            ("@(a|b)@(a|b)@(a|b)@(a|b)?(c)", "notes", false),
            ("!(@(a)|@(b)|@(c)|@(d))", "notes", true),
            ("*(a|)b(c)", "aab(c)", true),
        ] {
            assert_eq!(matches(pattern, text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn a_pattern_that_is_too_costly_has_no_answer() {
        let nested = format!("{}a{}", "!(".repeat(100), ")".repeat(100));
        assert_eq!(try_match(&nested, "b"), None);
        assert!(matches(&nested, "b"));
    }

    #[test]
    fn escaped_text_is_no_pattern() {
        let text = r"app/[id]/@(a|b)*\?";
        assert!(is_pattern(text) && !is_pattern(&escape(text)));
        assert_eq!(unescape(&escape(text)), text);
    }
}
