//! One thing that the lint objects to.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    StockPhrase,
    LongWord,
    Filler,
    Passive,
    Jargon,
    Dash,
    /// One of the policy's own.
    Listed,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Flaw {
    /// Counted from 1.
    pub line: usize,
    pub kind: Kind,
    pub found: String,
    /// What to do, such as `write "use"` or `cut it`.
    pub instead: String,
}

impl fmt::Display for Flaw {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            Kind::StockPhrase => "stock phrase",
            Kind::LongWord => "long word",
            Kind::Filler => "filler",
            Kind::Passive => "passive voice",
            Kind::Jargon => "jargon",
            Kind::Dash => "dash",
            Kind::Listed => "listed phrase",
        };
        write!(out, "line {}: {kind} \"{}\": {}", self.line, self.found, self.instead)
    }
}
