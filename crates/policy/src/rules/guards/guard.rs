//! What a guard is.

use model::Release;

use crate::rules::rule::Rule;
use crate::settings::Guards;

pub struct Guard {
    pub rule: Rule,
    /// A policy that turns it on. Its examples run under that.
    pub policy: &'static str,
    /// Who lets it through at level `auth`.
    pub release: Release,
    pub(crate) is_on: fn(&Guards) -> bool,
    /// It holds only for agents that nobody can answer.
    pub(crate) only_in_lanes: bool,
}
