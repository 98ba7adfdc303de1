//! Programs that rows describe. The first row that matches a call says what it does.
//!
//! Help and dry runs match no row. Examples stand in `crates/shutgate/tests/verdicts/cases`.

mod apply;
mod cloud;
mod data;
mod machine;
mod pattern;
mod row;
mod shipping;

pub use apply::{apply, knows};
