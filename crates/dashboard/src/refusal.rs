//! A request that is turned down.

/// An HTTP status, and why.
pub struct Refusal(pub u16, pub String);

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Self {
        Self(500, error.to_string())
    }
}
