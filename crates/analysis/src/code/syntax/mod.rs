//! Reads each language into the one `tree`.

mod applescript;
mod holes;
mod javascript;
mod languages;
mod loose;
mod lowering;
mod powershell;
mod python;
mod recovery;
mod tokens;
mod tree;

pub use languages::lower;
pub use tokens::{has_word, only_substitutes};
pub use tree::{Function, MAX_DEPTH, Node};
