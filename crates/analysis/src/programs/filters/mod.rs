//! Programs that print their input in some form, and so pass its secrets on.
//!
//! `sed`, `awk` and `jq` each have one module for the command and one for the language of its scripts.

mod awk;
mod awk_program;
mod jq;
mod jq_filter;
mod sed;
mod sed_script;
mod streams;
mod text;
mod tokens;

pub use awk::awk;
pub use jq::jq;
pub use sed::{is_sed_in_place_flag, sed};
pub use sed_script::drops_values;
pub use streams::{edit_in_place, input, some_lines};
pub use text::{digest, filter};
