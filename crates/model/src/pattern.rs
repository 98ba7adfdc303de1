//! Shell glob patterns: `*`, `?`, `[...]`, backslash escapes and extended groups. A hole matches as `*`.

use crate::value::is_hole;

/// Matching costs a power of the number of groups, so past this many a pattern matches everything.
const MAX_GROUPS: usize = 3;

/// Whether `pattern` matches all of `text`. A `*` also matches slashes.
pub fn matches(pattern: &str, text: &str) -> bool {
    let Some(group) = Group::first(pattern) else { return matches_plain(pattern, text) };
    if pattern.matches('(').count() > MAX_GROUPS {
        return true;
    }
    cuts(text).filter(|&start| matches_plain(group.before, &text[..start])).any(|start| {
        let rest = &text[start..];
        cuts(rest).any(|end| group.matches(&rest[..end]) && matches(group.after, &rest[end..]))
    })
}

/// Whether `pattern` can match anything but itself.
pub fn is_pattern(pattern: &str) -> bool {
    let live = |(at, c)| c == '*' || c == '?' || (c == '[' && pattern[at..].contains(']'));
    unescaped(pattern).any(live) || Group::first(pattern).is_some()
}

/// Whether `pattern` matches its own text and no other.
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

/// `@(a|b)` and its kin.
struct Group<'p> {
    before: &'p str,
    sign: char,
    choices: Vec<&'p str>,
    after: &'p str,
}

impl<'p> Group<'p> {
    fn first(pattern: &'p str) -> Option<Self> {
        memchr::memchr(b'(', pattern.as_bytes())?;
        let mut live = unescaped(pattern);
        let (at, sign) = live.find(|&(at, c)| "?*+@!".contains(c) && pattern[at + 1..].starts_with('('))?;
        let (mut choices, mut from, mut depth) = (Vec::new(), at + 2, 0);
        for (here, c) in live {
            depth += i32::from(c == '(') - i32::from(c == ')');
            if depth == 0 || (depth == 1 && c == '|') {
                choices.push(&pattern[from..here]);
                from = here + 1;
            }
            if depth == 0 {
                return Some(Self { before: &pattern[..at], sign, choices, after: &pattern[from..] });
            }
        }
        None
    }

    fn matches(&self, text: &str) -> bool {
        let once = |text: &str| self.choices.iter().any(|choice| matches(choice, text));
        match self.sign {
            '!' => !once(text),
            '@' => once(text),
            '?' | '*' if text.is_empty() => true,
            '?' => once(text),
            _ => {
                let mut reached = vec![0];
                for end in cuts(text).skip(1) {
                    if reached.iter().any(|&start| once(&text[start..end])) {
                        reached.push(end);
                    }
                }
                !text.is_empty() && reached.last() == Some(&text.len())
            }
        }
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
        ] {
            assert_eq!(matches(pattern, text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn escaped_text_is_no_pattern() {
        let text = r"app/[id]/@(a|b)*\?";
        assert!(is_pattern(text) && !is_pattern(&escape(text)));
        assert_eq!(unescape(&escape(text)), text);
    }
}
