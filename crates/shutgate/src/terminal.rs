//! How commands print: a few styles, which `anstream` drops for pipes and `NO_COLOR`, and prose that fits.

use std::io::IsTerminal;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use policy::Verdict;
use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// A verdict's name as people read it, and its style.
pub fn label(verdict: Verdict) -> (&'static str, Style) {
    match verdict {
        Verdict::Pass => ("PASS", GOOD),
        Verdict::Auth => ("AUTH", WARNING),
        Verdict::Block => ("BLOCK", BAD),
    }
}

static STDOUT_WIDTH: LazyLock<usize> =
    LazyLock::new(|| if std::io::stdout().is_terminal() { 80 } else { usize::MAX });

/// For before a copy of this process words the output, since the copy's stdout is no terminal.
pub fn measure() {
    LazyLock::force(&STDOUT_WIDTH);
}

/// `text` after `lead`, with later lines indented as far as `lead` is long. On a terminal it is broken to
/// fit 80 columns; for a pipe each line stays whole.
pub fn wrapped(lead: &str, text: &str) -> String {
    fill(lead, text, *STDOUT_WIDTH)
}

/// Says on stderr why a command has failed. On a terminal the fix, which follows as a sentence of its own,
/// starts a line. Nothing else is broken, so that the message can be searched for.
pub fn complain(text: &str) {
    let text = if std::io::stderr().is_terminal() { text.replace(". ", ".\n  ") } else { text.into() };
    eprintln!("shutgate: {text}");
}

/// Tells a person who is watching what the wait is for.
pub fn progress(text: &str) {
    if std::io::stderr().is_terminal() {
        anstream::eprintln!("{FAINT}{text}{FAINT:#}");
    }
}

fn fill(lead: &str, text: &str, width: usize) -> String {
    let indent = " ".repeat(textwrap::core::display_width(lead));
    let options = Options::new(width).initial_indent(lead).subsequent_indent(&indent).break_words(false);
    let options = options.word_separator(WordSeparator::Custom(words));
    textwrap::fill(text, options.word_splitter(WordSplitter::NoHyphenation))
}

/// A command stays whole, so that it can be copied: one in backticks, or one that ends the line after a colon.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let (prose, command) = line.split_at(line.rfind(": shutgate ").map_or(line.len(), |colon| colon + 2));
    let mut is_quoted = false;
    let words = prose.split_inclusive(move |c| {
        is_quoted ^= c == '`';
        c == ' ' && !is_quoted
    });
    Box::new(words.chain(Some(command).filter(|command| !command.is_empty())).map(Word::from))
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn prose_is_broken_and_a_command_is_not() {
        assert_eq!(fill("> ", "one two three four", 12), "> one two\n  three four");
        assert_eq!(fill("", "now run `shutgate doctor` again", 20), "now run\n`shutgate doctor`\nagain");
        assert_eq!(fill("", "take it back: shutgate deny 7f3a", 28), "take it back:\nshutgate deny 7f3a");
    }
}
