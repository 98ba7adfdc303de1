//! Holds a call while a person is asked, for only as long as some channel can reach one.

mod dialog;
mod hold;
mod prompt;
mod sizer;

pub use hold::{Limits, Response, ask, wait_for};
pub use prompt::{CALL_MARGIN, LOSS_MARGIN, PromptLimits, render_prompt};
pub use sizer::LossSizer;
