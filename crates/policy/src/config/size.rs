//! An amount of disk or memory, as people write one.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const UNITS: [&str; 4] = ["KiB", "MiB", "GiB", "TiB"];

/// A number and one of KiB, MiB, GiB and TiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Size(pub u64);

fn bytes_in(unit: usize) -> f64 {
    (1u64 << (10 * (unit + 1))) as f64
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let read = |(unit, name): (usize, &&str)| {
            let number: f64 = text.trim().strip_suffix(name)?.trim().parse().ok()?;
            (number.is_finite() && number >= 0.0).then(|| Self((number * bytes_in(unit)) as u64))
        };
        let problem =
            || format!("`{text}` is no size. Write a number and KiB, MiB, GiB or TiB, as in 10 GiB");
        UNITS.iter().enumerate().find_map(read).ok_or_else(problem)
    }
}

impl From<Size> for String {
    fn from(size: Size) -> Self {
        size.to_string()
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.0 as f64;
        let unit = (0..UNITS.len()).rfind(|&unit| bytes >= bytes_in(unit)).unwrap_or(0);
        write!(out, "{} {}", (bytes / bytes_in(unit) * 100.0).round() / 100.0, UNITS[unit])
    }
}
