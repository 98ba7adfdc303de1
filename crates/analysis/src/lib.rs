//! A tool call to its typed effects.
//!
//! [`analyze`] takes a [`ToolCall`] and returns every [`Effect`](model::Effect) that it could have, each with
//! the place in the command that causes it. It judges nothing: `rm`, `find -delete`, `shutil.rmtree` and
//! an MCP delete tool all come out as the same delete. What it cannot follow comes out as a
//! [`Gap`](model::Gap).
//!
//! `analyzer` holds the state of one call's analysis and the operations that everything else is
//! described in. `programs` says what each program does, `code` and `database` read other languages, and
//! `tools` reads calls that are no shell command. Each of these imports `analyzer`, and never the reverse.

mod analyzer;
mod code;
mod database;
mod options;
mod programs;
mod ship;
pub mod steps;
mod tools;

use model::{EffectRecord, Extras, ToolCall};
use world::World;

pub use programs::filters::is_sed_in_place_flag;

/// Returns the effects of `call`, in the order in which they would happen.
pub fn analyze(call: &ToolCall, world: &dyn World) -> Vec<EffectRecord> {
    analyze_with(&Extras::default(), call, world)
}

/// Like [`analyze`], with the further effects that a policy asks for.
pub fn analyze_with(extras: &Extras, call: &ToolCall, world: &dyn World) -> Vec<EffectRecord> {
    let mut effects = tools::effects_of(call, extras, world);
    ship::follow_commands(&mut effects, extras, world);
    effects
}
