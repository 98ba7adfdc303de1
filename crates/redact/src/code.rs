//! Finds the text that a `sed` script or inline Python or JavaScript puts into a file.
//!
//! It reads only as far as string literals and the calls around them. Whatever may be a command stays, since the
//! record must show what a call did.

use std::ops::Range;

/// Calls whose first argument is text for a file, and those whose first is the file.
const TAKES_TEXT: [&str; 4] = [".write(", ".write_text(", ".write_bytes(", ".writelines("];
const TAKES_FILE_THEN_TEXT: [&str; 5] =
    ["Bun.write(", "writeFileSync(", "writeFile(", "appendFileSync(", "appendFile("];
const WRITES_A_STREAM: [&str; 3] = ["stdout.write(", "stderr.write(", "stdin.write("];
/// Where code has one of these, any of its strings may be run.
const RUNS_TEXT: [&str; 7] = ["subprocess", "system", "popen", "exec", "eval", "spawn", "query"];

/// Returns the insides of the string literals that `code` writes: those that are handed straight to a call that writes.
/// Where it writes and runs nothing, also those of several lines, and what it searches for and replaces.
///
/// With `is_double_quoted`, the code still has the shell's `\"` for each `"`.
pub fn written_literals(code: &str, is_double_quoted: bool) -> Vec<Range<usize>> {
    let literals = literals(code, if is_double_quoted { [r#"\"\"\""#, r#"\""#] } else { [r#"""""#, "\""] });
    let (mut writes, mut runs) = (false, false);
    let (mut open_calls, mut found, mut at) = (Vec::new(), Vec::new(), 0);
    for literal in literals.into_iter().map(Some).chain([None]) {
        let between = &code[at..literal.as_ref().map_or(code.len(), |literal| literal.start)];
        runs |= RUNS_TEXT.iter().any(|word| between.contains(word));
        for (index, byte) in between.bytes().enumerate() {
            match (byte, open_calls.last_mut()) {
                (b'(', _) => {
                    let takes = Takes::of(&between[..=index]);
                    writes |= matches!(takes, Takes::Text | Takes::File);
                    open_calls.push(takes);
                }
                (b')', _) => drop(open_calls.pop()),
                (b',', Some(takes @ Takes::File)) => *takes = Takes::Text,
                (b',', Some(takes @ Takes::Text)) => *takes = Takes::Other,
                _ => {}
            }
        }
        let Some(literal) = literal else { break };
        at = literal.end;
        if !literal.is_empty() && !interpolates_a_call(between, &code[literal.clone()]) {
            found.push((open_calls.last().copied().unwrap_or(Takes::Other), literal));
        }
    }
    let has_lines = |text: &str| text.contains('\n') || text.trim_start_matches("\\n").contains("\\n");
    let is_written = |(takes, literal): &(Takes, Range<usize>)| match takes {
        Takes::Text => true,
        Takes::Edit => writes && !runs,
        Takes::File | Takes::Other => writes && !runs && has_lines(&code[literal.clone()]),
    };
    found.into_iter().filter(is_written).map(|(_, literal)| literal).collect()
}

/// What a call takes as the argument at hand.
#[derive(Clone, Copy)]
enum Takes {
    Text,
    File,
    Edit,
    Other,
}

impl Takes {
    /// `code` ends with the call's opening bracket.
    fn of(code: &str) -> Self {
        let calls = |names: &[&str]| names.iter().any(|name| code.ends_with(name));
        match () {
            () if calls(&TAKES_FILE_THEN_TEXT) => Self::File,
            () if calls(&TAKES_TEXT) && !calls(&WRITES_A_STREAM) => Self::Text,
            () if calls(&[".replace(", ".replaceAll(", "re.sub("]) && !calls(&["os.replace("]) => Self::Edit,
            () => Self::Other,
        }
    }
}

/// The inside of each literal, up to the first that has no end. Quotes in comments are passed over.
fn literals(code: &str, [triple, double]: [&str; 2]) -> Vec<Range<usize>> {
    let (bytes, mut found, mut at) = (code.as_bytes(), Vec::new(), 0);
    while let Some(rest) = bytes.get(at..).filter(|rest| !rest.is_empty()) {
        let Some(quote) =
            [triple, "'''", double, "'", "`"].into_iter().find(|it| rest.starts_with(it.as_bytes()))
        else {
            let is_comment = rest.starts_with(b"# ") || rest.starts_with(b"// ");
            at += if is_comment { memchr::memchr(b'\n', rest).unwrap_or(rest.len()) } else { 1 };
            continue;
        };
        let (start, spans_lines) = (at + quote.len(), quote.len() >= 3 || quote == "`");
        at = start;
        loop {
            match bytes.get(at..).unwrap_or_default() {
                rest if rest.starts_with(quote.as_bytes()) => break,
                [b'\\', ..] => at += 2,
                [byte, ..] if spans_lines || *byte != b'\n' => at += 1,
                _ => return found,
            }
        }
        found.push(start..at);
        at += quote.len();
    }
    found
}

/// Returns whether an f-string or a template holds code. `before` ends with its opening quote.
fn interpolates_a_call(before: &str, text: &str) -> bool {
    let prefix = before.trim_end_matches(['\'', '"', '\\', 'r']);
    let opener = if before.ends_with('`') {
        "${"
    } else if prefix.ends_with('f') {
        "{"
    } else {
        return false;
    };
    text.split(opener).skip(1).any(|rest| rest.split('}').next().is_some_and(|code| code.contains('(')))
}

/// Returns what a `sed` script searches for, puts in its place, and adds. It stops at the first command of another kind.
pub fn sed_texts(script: &str) -> Vec<Range<usize>> {
    let (mut found, mut rest) = (Vec::new(), script);
    let place = |rest: &str, length: usize| script.len() - rest.len()..script.len() - rest.len() + length;
    loop {
        rest = rest.trim_start_matches(|c: char| {
            c.is_ascii_digit() || c.is_whitespace() || "$,;!{}~+\\".contains(c)
        });
        let mut letters = rest.chars();
        match (letters.next(), letters.clone().next()) {
            (Some('/'), _) => {
                let Some(length) = until(letters.as_str(), '/') else { break };
                found.push(place(letters.as_str(), length));
                rest = &letters.as_str()[length + 1..];
            }
            (Some('s'), Some(mark)) if mark.is_ascii_punctuation() && !"[]\\".contains(mark) => {
                let pattern = &rest[2..];
                let Some(old) = until(pattern, mark) else { break };
                let Some(new) = until(&pattern[old + 1..], mark) else { break };
                rest = pattern[old + new + 2..]
                    .trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImM".contains(c));
                // With the flag `e`, the result is run.
                if !rest.starts_with('e') {
                    found.extend([place(pattern, old), place(&pattern[old + 1..], new)]);
                }
            }
            (Some('a' | 'i' | 'c'), Some(_)) => {
                let text = letters.as_str().trim_start_matches([' ', '\\', '\n']);
                let length = until(text, '\n').unwrap_or(text.len());
                found.push(place(text, length));
                rest = &text[length..];
            }
            (Some('d' | 'p' | 'n' | 'N'), _) => rest = letters.as_str(),
            _ => break,
        }
    }
    found.retain(|text| !text.is_empty());
    found
}

/// How far it is to the first `end` that no backslash escapes.
fn until(text: &str, end: char) -> Option<usize> {
    let mut is_escaped = false;
    text.find(|c| {
        let is_end = c == end && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_end
    })
}
