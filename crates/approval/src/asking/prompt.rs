//! A request as a person reads it: who asks, the call, why it matters and what would be lost.

use store::text::{visible, visible_lines};

use crate::requests::Request;

/// The bar keeps a line of the call from passing for one of ours.
pub const CALL_MARGIN: &str = "  | ";
pub const LOSS_MARGIN: &str = "  - ";

/// How much fits. Whatever is left out is counted, so that nothing can be hidden by padding.
#[derive(Clone, Copy)]
pub struct PromptLimits {
    pub call_lines: usize,
    pub line_length: usize,
    pub concerns: usize,
    pub losses: usize,
}

impl PromptLimits {
    pub const TERMINAL: PromptLimits =
        PromptLimits { call_lines: usize::MAX, line_length: usize::MAX, concerns: usize::MAX, losses: 40 };
    pub(super) const DIALOG: PromptLimits =
        PromptLimits { call_lines: 6, line_length: 240, concerns: 3, losses: 4 };
}

pub fn render_prompt(request: &Request, limits: PromptLimits) -> String {
    let mut page = Page { limits, lines: Vec::new(), cut: false };
    let Request { seat, host, cwd, .. } = request;
    page.add("", &visible(&format!("{seat} ({host}) asks, in {cwd}:")));
    page.add("", "");
    let call = visible_lines(&request.call);
    page.list(CALL_MARGIN, call.lines(), limits.call_lines);
    for concern in request.concerns.iter().take(limits.concerns) {
        page.add("", "");
        page.add("", &visible(&format!("[{}] {}", concern.code, concern.message)));
        if !concern.losses.is_empty() {
            page.add("", "Would be lost:");
            let inside = format!("{cwd}/");
            let losses =
                concern.losses.iter().map(|loss| visible(loss.strip_prefix(&inside).unwrap_or(loss)));
            page.list(LOSS_MARGIN, losses, limits.losses);
        }
    }
    if request.concerns.len() > limits.concerns {
        page.cut = true;
        page.add("", &format!("\n... and {} more reasons", request.concerns.len() - limits.concerns));
    }
    if page.cut && limits.call_lines < usize::MAX {
        page.add("", "\nThis is not all of it. To read the rest, run: shutgate approve");
    }
    page.lines.join("\n")
}

struct Page {
    limits: PromptLimits,
    lines: Vec<String>,
    cut: bool,
}

impl Page {
    fn add(&mut self, margin: &str, line: &str) {
        let (shown, rest) = line.split_at(line.floor_char_boundary(self.limits.line_length));
        self.cut |= !rest.is_empty();
        self.lines.push(match rest.chars().count() {
            0 => format!("{margin}{shown}"),
            more => format!("{margin}{shown} ... and {more} more characters"),
        });
    }

    fn list(&mut self, margin: &str, mut lines: impl Iterator<Item = impl AsRef<str>>, limit: usize) {
        lines.by_ref().take(limit).for_each(|line| self.add(margin, line.as_ref()));
        let more = lines.count();
        if more > 0 {
            self.cut = true;
            self.lines.push(format!("  ... and {more} more"));
        }
    }
}
