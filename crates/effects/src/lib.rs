//! A tool call to its typed effects.
//!
//! [`analyze`] takes a [`ToolCall`] and returns every [`Effect`] that it could have, each [`Caused`]
//! at some span of its command. It judges nothing: `rm`, `find -delete`, `shutil.rmtree` and an MCP
//! delete tool all come out as the same [`Effect::Delete`].
//!
//! One `Analyzer` drives the recursion (a script that runs Python that runs a shell) under one budget.
//! It keeps what the call has done to the disk so far, and where each unknown value came from.
//! `programs` says what each program does, `code` and `sql` read other languages, and `tools` reads
//! calls that are no shell command.

mod analyzer;
mod call;
mod code;
mod effect;
pub mod folders;
mod options;
mod programs;
pub mod secrets;
mod sql;
pub mod steps;
mod tools;

pub use call::{Action, ToolCall};
pub use effect::*;

/// An absolute path with every link in it resolved.
pub fn resolve(world: &dyn world::World, path: &str) -> String {
    analyzer::Analyzer::new(world, "/").resolve(path, analyzer::Follow::Link)
}

/// What is reported only on request, since an ordinary call should not pay for it.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'w> {
    /// [`Effect::Text`].
    pub written_text: bool,
    /// Picks further commands whose arguments and input are an [`Effect::Message`].
    pub messages: Option<CommandTest<'w>>,
    /// Likewise for [`Effect::Delegate`].
    pub briefs: Option<CommandTest<'w>>,
}

/// It is given a program and its arguments.
pub type CommandTest<'w> = &'w dyn Fn(&[String]) -> bool;

pub fn analyze(call: &ToolCall, world: &dyn world::World) -> Vec<Caused> {
    analyze_for(Wanted::default(), call, world)
}

pub fn analyze_for(wanted: Wanted, call: &ToolCall, world: &dyn world::World) -> Vec<Caused> {
    let mut analyzer = analyzer::Analyzer::new(world, &call.cwd);
    analyzer.wanted = wanted;
    for action in &call.actions {
        tools::perform(&mut analyzer, action);
    }
    analyzer.finish()
}
