//! The qualifiers that may follow a glob in zsh, as in `*.md(N)` or `*(e:code:)`.
//!
//! Most of them only narrow what matches. Those are skipped, so the glob stands for all that it could match.

/// The qualifiers that do more than narrow.
#[derive(Debug, Default, PartialEq)]
pub struct Qualifiers {
    /// `D`: hidden names match too.
    pub dots: bool,
    /// `N`: a glob that matches nothing is no word.
    pub null: bool,
    /// `e:code:` and `+command`, which are run for each match.
    pub code: Vec<String>,
    /// `P:word:`, which goes before each match.
    pub extra_words: Vec<String>,
    /// What follows a colon, as in `(:h)`.
    pub modifiers: Option<String>,
}

impl Qualifiers {
    /// Reads the text between the parentheses.
    pub fn parse(text: &str) -> Self {
        let (mut qualifiers, mut rest) = (Self::default(), text.strip_prefix("#q").unwrap_or(text));
        while let Some(letter) = take(&mut rest) {
            match letter {
                'D' => qualifiers.dots = true,
                'N' => qualifiers.null = true,
                'e' => qualifiers.code.extend(delimited(&mut rest)),
                'P' => qualifiers.extra_words.extend(delimited(&mut rest)),
                '+' => {
                    qualifiers.code.push(take_while(&mut rest, |c| c.is_alphanumeric() || c == '_').into())
                }
                ':' => qualifiers.modifiers = Some(std::mem::take(&mut rest).into()),
                // A sort key, unless it is code.
                'o' | 'O' if !rest.starts_with(['e', '+']) => _ = take(&mut rest),
                // A time, a size or a count: a unit, a sign and a number.
                'a' | 'm' | 'c' | 'L' | 'l' | 'd' | 'Y' => {
                    rest = rest.strip_prefix(|c| "MwdhmskKpPgGtT".contains(c)).unwrap_or(rest);
                    let number = rest.strip_prefix(['+', '-']).unwrap_or(rest);
                    if number.starts_with(|c: char| c.is_ascii_digit()) {
                        rest = number;
                    }
                }
                'f' if rest.starts_with(|c: char| c.is_ascii_digit() || "=+-?".contains(c)) => {
                    _ = take(&mut rest)
                }
                'f' | 'u' | 'g' if !rest.starts_with(|c: char| c.is_ascii_digit()) => {
                    _ = delimited(&mut rest)
                }
                '%' => rest = rest.strip_prefix(['b', 'c']).unwrap_or(rest),
                '[' => _ = take_while(&mut rest, |c| c != ']'),
                _ => {}
            }
        }
        qualifiers
    }
}

fn take(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn take_while<'t>(rest: &mut &'t str, keep: impl Fn(char) -> bool) -> &'t str {
    let (taken, after) = rest.split_at(rest.find(|c| !keep(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

/// Takes an argument between two equal characters or a pair of brackets.
fn delimited(rest: &mut &str) -> Option<String> {
    let closer = match take(rest)? {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        other => other,
    };
    let argument = take_while(rest, |c| c != closer);
    take(rest).map(|_| argument.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_found_after_any_other_qualifier() {
        for before in ["", "N.", "om[1,3]", "Lk+5", "mh-2", "u:me:", "f+100", "P:-f:", "^@,", "%c", "#q", "o"]
        {
            for code in ["e:run:", "e{run}", "+run"] {
                assert_eq!(Qualifiers::parse(&format!("{before}{code}")).code, ["run"], "{before}{code}");
            }
        }
        assert_eq!(Qualifiers::parse(".om[1]Lk+5u:eve:"), Qualifiers::default());
    }
}
