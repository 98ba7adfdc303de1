//! A verdict in words.

use policy::Decision;
use store::text::visible_lines;

use crate::terminal::{STRONG, label};

pub fn verdict(decision: &Decision) -> String {
    let (name, style) = label(decision.verdict());
    let mut text = format!("{style}{name}{style:#}\n");
    for finding in &decision.findings {
        text += &format!("  {STRONG}[{}]{STRONG:#} {}\n", finding.code, visible_lines(&finding.message));
        if !finding.advice.is_empty() {
            text += &format!("  Instead: {}\n", visible_lines(&finding.advice));
        }
    }
    text
}
