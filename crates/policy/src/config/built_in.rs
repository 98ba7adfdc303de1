//! What a policy needs to know of the built-in rules.

use super::Mode;
use crate::Level;
use crate::rules::RULES;

pub fn codes() -> impl Iterator<Item = &'static str> + Clone {
    RULES.iter().map(|rule| rule.code)
}

/// How hard a built-in rule bites in `mode` where no policy speaks of it.
pub fn level(code: &str, mode: Mode) -> Option<Level> {
    RULES.iter().find(|rule| rule.code == code).map(|rule| rule.level(mode))
}
