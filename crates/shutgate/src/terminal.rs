//! How commands print: a few styles, which `anstream` drops for pipes and `NO_COLOR`, and prose that fits.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use model::Verdict;
use store::text::visible;
use textwrap::core::{Word, display_width};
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

/// Longer lines of prose are hard to read.
const PROSE_WIDTH: usize = 100;
/// A table's last column that would be narrower than this goes below its row.
const MIN_COLUMN_WIDTH: usize = 30;
const MAX_UNBROKEN_WIDTH: usize = 80;

static COLUMNS: LazyLock<Option<usize>> = LazyLock::new(|| {
    let size = rustix::termios::tcgetwinsize(io::stdout()).ok()?;
    Some(if size.ws_col == 0 { 80 } else { size.ws_col.into() })
});

/// Returns the width of the terminal; `None` for a pipe, where each line stays whole.
pub fn columns() -> Option<usize> {
    *COLUMNS
}

/// Reads the terminal's width now. Call it before a forked child formats output, since its stdout is a pipe.
pub fn measure() {
    LazyLock::force(&COLUMNS);
}

/// `text` after `lead`, with later lines indented as far as `lead` is long. On a terminal it is broken to
/// fit.
pub fn wrapped(lead: &str, text: &str) -> String {
    fill(lead, text, columns().map_or(usize::MAX, |columns| columns.min(PROSE_WIDTH)))
}

/// One line of a call after `margin`. On a terminal it goes on after `further`, which is as wide, and loses no
/// character. A line that the terminal broke could pass for one of ours.
pub fn folded(margin: &str, further: &str, line: &str) -> String {
    let Some(columns) = columns() else { return format!("{margin}{line}") };
    let room = columns.saturating_sub(display_width(margin)).max(2);
    let (line, mut rows, mut used) = (line.replace('\t', "    "), String::from(margin), 0);
    let words = line.split_inclusive(' ').map(|word| (word, display_width(word)));
    for (word, width) in words {
        for (index, letter) in word.char_indices() {
            let letter_width = display_width(letter.encode_utf8(&mut [0; 4]));
            if used + if index == 0 && width <= room { width } else { letter_width } > room {
                rows.extend(["\n", further]);
                used = 0;
            }
            rows.push(letter);
            used += letter_width;
        }
    }
    rows
}

/// Prints rows in columns, with the second cell of each in its style. Nothing is cut: on a terminal the last
/// column is broken to fit, and those that have no room go below their row.
pub fn table<const N: usize>(heading: Option<[&str; N]>, rows: &[(Style, [String; N])]) -> io::Result<()> {
    let heading = heading.map(|heading| ([STRONG; N], heading.map(Into::into)));
    let styled = |(style, cells): &(Style, [String; N])| {
        let styles = std::array::from_fn(|column| if column == 1 { *style } else { Style::new() });
        (styles, cells.each_ref().map(|cell| visible(cell).into_owned()))
    };
    let has_heading = heading.is_some();
    let rows: Vec<([Style; N], [String; N])> = heading.into_iter().chain(rows.iter().map(styled)).collect();
    let widest = |column: usize| rows.iter().map(|(_, cells)| display_width(&cells[column])).max();
    let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or_default());
    let fits = |count: &usize| {
        let last = if *count == N { widths[N - 1].min(MIN_COLUMN_WIDTH) } else { widths[count - 1] };
        widths[..count - 1].iter().map(|width| width + 2).sum::<usize>() + last
            <= columns().unwrap_or(usize::MAX)
    };
    let beside = (1..=N).take_while(fits).last().unwrap_or(1);
    let mut out = anstream::stdout().lock();
    for (number, (styles, cells)) in rows.iter().enumerate() {
        let cell = |column: usize| format!("{}{}{0:#}", styles[column], cells[column]);
        let padded =
            |column: usize| cell(column) + &" ".repeat(widths[column] + 2 - display_width(&cells[column]));
        let lead: String = (0..beside - 1).map(padded).collect();
        writeln!(out, "{}", fill(&lead, &cell(beside - 1), columns().unwrap_or(usize::MAX)).trim_end())?;
        for column in (beside..N).filter(|&column| !cells[column].is_empty() && (number > 0 || !has_heading))
        {
            writeln!(out, "{}", wrapped("    ", &cell(column)))?;
        }
    }
    Ok(())
}

/// Returns the exit code of a command that answers yes or no. A reader that leaves early must not turn a no into exit 0.
pub fn answer(is_well: bool, printed: Result<(), impl Into<anyhow::Error>>) -> anyhow::Result<ExitCode> {
    answer_or(ExitCode::FAILURE, is_well, printed)
}

/// Like [`answer`], where a no has an exit code of its own.
pub fn answer_or(
    no: ExitCode,
    is_well: bool,
    printed: Result<(), impl Into<anyhow::Error>>,
) -> anyhow::Result<ExitCode> {
    if is_well { printed.map(|()| ExitCode::SUCCESS).map_err(Into::into) } else { Ok(no) }
}

/// Says on stderr why a command has failed. On a terminal the fix, which follows as a sentence of its own,
/// starts a line. Nothing else is broken, so that the message can be searched for.
pub fn complain(text: &str) {
    let text = if io::stderr().is_terminal() { text.replace(". ", ".\n  ") } else { text.into() };
    eprintln!("shutgate: {text}");
}

/// Tells a person who is watching what the wait is for.
pub fn progress(text: &str) {
    if io::stderr().is_terminal() {
        anstream::eprintln!("{FAINT}{text}{FAINT:#}");
    }
}

fn fill(lead: &str, text: &str, width: usize) -> String {
    if display_width(text) == 0 {
        return lead.trim_end().into();
    }
    let indent = " ".repeat(display_width(lead));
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
    // One that no line could hold is broken after all, or the terminal would break it in mid-word.
    let words =
        words.flat_map(|word| word.split_inclusive(move |c| c == ' ' && word.len() > MAX_UNBROKEN_WIDTH));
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
