//! An amount of disk or memory, as people write one.

use std::fmt;

use bytesize::ByteSize;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A number and a unit, such as 10 GiB or 500 MB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Size(pub u64);

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // A bare number would be bytes, which nobody means.
        let size = text.trim().parse::<ByteSize>().ok().filter(|_| text.contains(char::is_alphabetic));
        size.map(|size| Self(size.0)).ok_or_else(|| {
            format!("`{text}` is no size. Write a number and KiB, MiB, GiB or TiB, as in 10 GiB")
        })
    }
}

impl From<Size> for String {
    fn from(size: Size) -> Self {
        // Two policies are compared in this form, so it keeps more digits than a message does.
        format!("{:.2}", ByteSize(size.0))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        ByteSize(self.0).fmt(out)
    }
}
