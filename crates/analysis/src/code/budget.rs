//! The limits on one snippet's evaluation. Past each of them values become unknown, or a gap is reported.

use std::collections::{BTreeMap, BTreeSet};

use model::Gap;

use super::syntax;
use super::value::{MAX_BYTES, Object, Value};
use crate::analyzer::Analyzer;

/// Nested loops repeat their bodies no more often than this. Past it, one pass stands for all.
const MAX_PASSES: usize = 256;
/// A value of more parts is unknown.
const MAX_PARTS: usize = 1024;
/// After this much work the code is a whole program, and is followed coarsely: values stay small, a loop
/// gets one pass, and repeated calls of a function are followed together.
const MAX_FINE_WORK: usize = 50_000;
const MAX_COARSE_PARTS: usize = 24;
/// A value of more parts may become unknown when it is joined to another.
const MAX_SAFE_PARTS: usize = 128;
/// The depth of nodes and calls together.
const MAX_DEPTH: usize = 2 * syntax::MAX_DEPTH;
/// How much work counts as one of the analyzer's steps.
const WORK_PER_STEP: usize = 16;

#[derive(Default)]
pub struct Budget {
    /// How often the enclosing loops run the current code, where there are any.
    pub passes: Option<usize>,
    pub oversized: Oversized,
    depth: usize,
    work: usize,
    is_exhausted: bool,
}

/// What was in the values that grew too large to follow. An unknown value may be any of it.
#[derive(Default)]
pub struct Oversized {
    /// There was at least one such value.
    pub any: bool,
    /// The texts that may be harmful SQL.
    pub statements: BTreeSet<String>,
    /// The harmful functions of libraries, by name.
    pub functions: BTreeMap<String, Object>,
}

impl Budget {
    /// Goes one level deeper, unless a limit has been reached. That is reported.
    pub fn descend(&mut self, analyzer: &mut Analyzer) -> bool {
        if self.depth == MAX_DEPTH {
            self.give_up(analyzer);
        }
        self.depth += usize::from(!self.is_exhausted);
        !self.is_exhausted
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn give_up(&mut self, analyzer: &mut Analyzer) {
        self.is_exhausted = true;
        analyzer.gap(Gap::Limit("inline code nests over 200 levels deep"));
    }

    pub fn spend(&mut self, analyzer: &mut Analyzer, work: usize) {
        let steps = (self.work + work) / WORK_PER_STEP - self.work / WORK_PER_STEP;
        self.work += work;
        self.is_exhausted = self.is_exhausted || !(0..steps).all(|_| analyzer.spend());
    }

    /// Counts the work of parsing `bytes` of source.
    pub fn spend_on_source(&mut self, analyzer: &mut Analyzer, bytes: usize) {
        self.spend(analyzer, bytes / WORK_PER_STEP);
    }

    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    pub fn is_coarse(&self) -> bool {
        self.work > MAX_FINE_WORK
    }

    /// Returns whether a loop may run its body once for each of `elements`.
    pub fn allows_passes(&self, elements: usize) -> bool {
        elements * self.passes.unwrap_or(1) <= MAX_PASSES && !self.is_coarse()
    }

    pub fn max_parts(&self) -> usize {
        if self.is_coarse() { MAX_COARSE_PARTS } else { MAX_PARTS }
    }

    /// Returns whether `value` is so large that it may become unknown, now or when it is used.
    pub fn is_oversized(&self, value: &Value) -> bool {
        value.parts() > self.max_parts().min(MAX_SAFE_PARTS) || value.weight() > MAX_BYTES / 32
    }
}
