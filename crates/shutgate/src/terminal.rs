//! The few styles that commands print in. `anstream` drops them for pipes and `NO_COLOR`.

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
