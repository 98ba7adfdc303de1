//! What the agent reads. It must be able to carry on from there, so each no says why and what to do.

use std::fmt::Write;

use audit::Outcome;
use model::{Finding, Level};
use store::text;

const FINDINGS_SHOWN: usize = 5;
const LINE_LIMIT: usize = 1500;

/// Words the strictest findings, or the warnings of a call that `passes`. It is empty where there is nothing to say.
pub fn explain(outcome: Outcome, passes: bool, findings: &[Finding], closing: Option<&str>) -> String {
    let strictest = findings.iter().map(|finding| finding.level).max().unwrap_or(Level::Off);
    let (level, heading) = match outcome {
        _ if passes => (Level::Warn, "warning"),
        Outcome::Blocked => (strictest, "blocked"),
        Outcome::Denied => (strictest, "denied"),
        _ => (strictest, "needs approval"),
    };
    let shown: Vec<_> = findings.iter().filter(|finding| finding.level == level).collect();
    let mut lines = String::new();
    for (index, finding) in shown.iter().enumerate().take(FINDINGS_SHOWN) {
        let has_same_rule = |index: usize| shown.get(index).is_some_and(|other| other.rule == finding.rule);
        if !index.checked_sub(1).is_some_and(has_same_rule) {
            let _ = writeln!(lines, "shutgate: {heading} [{}]", quoted(finding.rule.as_str()));
        }
        let _ = writeln!(lines, "  {}", quoted(&finding.message));
        let next_repeats_it = index + 1 < FINDINGS_SHOWN
            && has_same_rule(index + 1)
            && shown[index + 1].advice == finding.advice;
        if !finding.advice.is_empty() && !next_repeats_it {
            let _ = writeln!(lines, "  Instead: {}", quoted(&finding.advice));
        }
    }
    if shown.len() > FINDINGS_SHOWN {
        let _ = writeln!(lines, "  And {} more.", shown.len() - FINDINGS_SHOWN);
    }
    if let Some(closing) = closing {
        let _ = writeln!(lines, "  {closing}");
    }
    lines.trim_end().into()
}

/// Text that may come from the call: without secrets, on one line, and not too long to read.
pub fn quoted(untrusted: &str) -> String {
    let mut line = untrusted.to_owned();
    redact::in_place(&mut line, LINE_LIMIT);
    text::visible(&line).into_owned()
}
