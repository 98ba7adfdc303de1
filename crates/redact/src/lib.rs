//! Takes secrets and files' contents out of a text before it is stored or sent.
//!
//! [`secrets`] replaces with [`MARK`] what `shapes` recognises by its form or by the name before it, and
//! [`in_place`] also cuts a long text. [`command`] does that for a shell command, and leaves out the text
//! that the command writes to files, which `written` and `code` find. [`json()`] does it for a tool's input.

mod code;
mod json;
mod marks;
mod shapes;
#[cfg(test)]
mod tests;
mod text;
mod written;

pub use json::json;
pub use marks::MARK;
pub use text::{TEXT_LIMIT, command, in_place, secrets, secrets_in_command};
