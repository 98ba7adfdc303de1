//! Task runners, whose tasks are read from the project's files and judged like any other script.

pub mod just;
mod lookup;
pub mod make;
pub mod packages;
