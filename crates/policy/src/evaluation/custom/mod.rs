//! Users' own rules.

mod compiled;
mod index;
mod matching;
mod subject;

pub use compiled::CustomRules;
pub use matching::Placed;
