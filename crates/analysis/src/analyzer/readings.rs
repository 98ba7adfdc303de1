//! Follows a command that can be read in several ways. The effects of all of them are reported, so the
//! strictest reading decides.

use model::Gap;
use shell::Status;

use super::disk::Source;
use super::origin::Origin;
use super::overlay::{Change, Overlay};
use super::state::Analyzer;
use crate::options::{Options, Syntax};

/// Each doubling of the readings counts as this many levels of nesting. The limit on nesting thus keeps
/// wrappers within wrappers to a few hundred readings in all.
const LEVELS_PER_DOUBLING: usize = 24;

impl Analyzer<'_> {
    /// Runs `body` for each way to read `words`, and returns what any of them would print.
    pub fn with_options<'w>(
        &mut self,
        words: &'w [String],
        syntax: Syntax<'w>,
        body: impl FnMut(&mut Self, &Options<'w>) -> String,
    ) -> String {
        let readings = self.readings(words, syntax);
        self.each_reading(&readings, body)
    }

    /// Returns the ways to read `words`, the likeliest first. Too many of them are reported as a gap.
    pub fn readings<'w>(&mut self, words: &'w [String], syntax: Syntax<'w>) -> Vec<Options<'w>> {
        let readings = Options::readings(words, syntax);
        if readings.is_cut_short {
            self.gap(Gap::Limit("its unknown options can be read in too many ways"));
        }
        readings.options
    }

    /// Runs `body` for each of `readings`, of which only one is true, and returns what any of them would print.
    ///
    /// Each finds the disk as it was before the first. Later commands cannot rely on any of them having run.
    pub fn each_reading<T>(
        &mut self,
        readings: &[T],
        mut body: impl FnMut(&mut Self, &T) -> String,
    ) -> String {
        if let [only] = readings {
            return body(self, only);
        }
        let levels = LEVELS_PER_DOUBLING * readings.len().next_power_of_two().ilog2() as usize;
        let (condition, current) = (self.site.path_condition, self.flags.current);
        let (mut outputs, mut outcomes) = (Vec::new(), Vec::new());
        self.site.depth += levels;
        self.site.path_condition |= current;
        for reading in readings {
            let before = copy_of(&self.overlay);
            self.flags.current = 0;
            outputs.push(self.nested(|analyzer| body(analyzer, reading)));
            let after = std::mem::replace(&mut self.overlay, before);
            self.overlay.fresh_names = after.fresh_names;
            outcomes.push(after);
        }
        self.site.depth -= levels;
        (self.site.path_condition, self.flags.current, self.status) = (condition, current, Status::Either);
        self.merge(&outcomes);
        outputs.retain(|output| !output.is_empty());
        outputs.dedup();
        outputs.join("\n")
    }

    /// Takes over what the readings have put on the disk. What one of them has removed may still be there.
    fn merge(&mut self, outcomes: &[Overlay]) {
        for (file, (change, flag)) in outcomes.iter().flat_map(|outcome| outcome.below("/")) {
            let change = match change {
                Change::File { data, .. } if self.written_text(file) == Some(data) => continue,
                Change::File { data, moved_from } => {
                    Change::File { data: self.earlier_text(file) + data, moved_from: moved_from.clone() }
                }
                Change::Gone => continue,
                _ if self.overlay.at(file).is_some_and(|(_, earlier)| earlier == flag) => continue,
                change => change.clone(),
            };
            self.overlay.record(file, change, *flag);
        }
    }

    /// Returns the lines that `file` still holds if the reading that writes it is a false one.
    fn earlier_text(&mut self, file: &str) -> String {
        match self.disk().source(file) {
            Source::Made(Change::File { data, .. }) => format!("{data}\n"),
            Source::World(origin) if !self.disk().is_absent(file) => {
                self.tag(Origin::Contents(origin)) + "\n"
            }
            _ => String::new(),
        }
    }
}

fn copy_of(overlay: &Overlay) -> Overlay {
    let mut copy = Overlay::default();
    for (file, (change, flag)) in overlay.below("/") {
        copy.record(file, change.clone(), *flag);
    }
    (copy.truncated, copy.fresh_names) = (overlay.truncated.clone(), overlay.fresh_names);
    copy
}
