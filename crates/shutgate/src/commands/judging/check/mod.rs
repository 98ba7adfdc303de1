//! `shutgate check`.

mod answer;
mod command;
mod describe;
mod explain;
mod rows;

pub use command::Check;
