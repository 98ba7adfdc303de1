//! The effects of each kind of action that a tool call can hold.

use model::value::from_text;
use model::{Action, EffectRecord, Extras, ToolCall};
use world::World;

use super::by_name;
use super::files::{fetch, from_home, read, search};
use crate::analyzer::Analyzer;
use crate::programs;

pub fn effects_of(call: &ToolCall, extras: &Extras, world: &dyn World) -> Vec<EffectRecord> {
    let mut analyzer = Analyzer::new(world, extras, programs::run, &call.cwd);
    call.actions.iter().for_each(|action| perform(&mut analyzer, action));
    analyzer.finish()
}

fn perform(analyzer: &mut Analyzer, action: &Action) {
    match action {
        Action::Shell { command } => analyzer.command(command),
        Action::Read { path } => read(analyzer, path),
        Action::Search { path, glob } => search(analyzer, path, glob.as_deref()),
        Action::List { path } => analyzer.name(&from_home(analyzer, path)),
        Action::Write { path, content } => analyzer.write(&from_home(analyzer, path), &from_text(content)),
        Action::Edit { path, added } => {
            let path = from_home(analyzer, path);
            analyzer.fills(&path, &from_text(added));
            analyzer.edit(&path);
        }
        Action::Delete { path } => analyzer.delete(&[&from_home(analyzer, path)], true),
        Action::Move { from, to } => analyzer.rename(&from_home(analyzer, from), &from_home(analyzer, to)),
        Action::Fetch { url } => fetch(analyzer, url),
        Action::Delegate { brief } => analyzer.delegate(&from_text(brief)),
        Action::Other { server, name, input } => {
            by_name::perform(analyzer, server.as_deref().unwrap_or(""), name, input)
        }
    }
}
