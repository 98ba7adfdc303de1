//! A strict bash parser: what it does not understand, it refuses.

use crate::syntax::List;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// `at` is a byte offset.
    #[error("{problem}")]
    Syntax { problem: String, at: usize },
    #[error("{0}")]
    Limit(&'static str),
}

pub fn parse(_text: &str) -> Result<List, Error> {
    Err(Error::Syntax { problem: "no grammar is loaded".into(), at: 0 })
}
