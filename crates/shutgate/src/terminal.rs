//! The few styles that commands print in. `anstream` drops them for pipes and `NO_COLOR`.

use std::io::IsTerminal;

use anstyle::{AnsiColor, Style};
use policy::Verdict;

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

/// `text` after `lead`, with later lines indented as far as `lead` is long. On a terminal it is broken to
/// fit 80 columns; for a pipe each line stays whole.
pub fn wrapped(lead: &str, text: &str) -> String {
    let indent = " ".repeat(textwrap::core::display_width(lead));
    let width = if std::io::stdout().is_terminal() { 80 } else { usize::MAX };
    let options =
        textwrap::Options::new(width).initial_indent(lead).subsequent_indent(&indent).break_words(false);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}
