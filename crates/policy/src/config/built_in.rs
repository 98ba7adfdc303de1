//! What a policy needs to know of the built-in rules.

use super::Mode;
use crate::Level;
use crate::rules::{self, Rule};

pub fn codes() -> impl Iterator<Item = &'static str> + Clone {
    rules::all().map(|rule| rule.code)
}

pub fn rule(code: &str) -> Option<&'static Rule> {
    rules::all().find(|rule| rule.code == code)
}

/// How hard a built-in rule bites in `mode` where no policy speaks of it.
pub fn level(code: &str, mode: Mode) -> Option<Level> {
    rule(code).map(|rule| rule.level(mode))
}
