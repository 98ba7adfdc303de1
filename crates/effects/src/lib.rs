//! A tool call to its typed effects.

mod call;

pub use call::{Action, ToolCall};
