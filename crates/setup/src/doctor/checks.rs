//! The checks that `doctor` runs, in the order in which it shows them.

use super::result::CheckResult;
use super::{hosts, mcp, state};
use crate::places::Places;

const CHECKS: &[fn(&Places) -> Vec<CheckResult>] = &[
    state::binaries,
    hosts::check,
    state::git,
    state::policy,
    state::record,
    state::reserve,
    state::panic_window,
    state::lifecycle,
    state::checkpoints,
    mcp::check,
    state::memory_indexes,
];

pub fn examine(places: &Places) -> Vec<CheckResult> {
    CHECKS.iter().flat_map(|check| check(places)).collect()
}
