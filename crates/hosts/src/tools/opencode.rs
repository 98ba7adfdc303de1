//! opencode's tools.

use model::Action;

use super::patch;
use super::tool::{Tool, listing, replacements};
use crate::input::{Malformed, Object};

pub fn tool(name: &str, input: &Object) -> Result<Tool, Malformed> {
    Ok(match name {
        "bash" => Tool::RunsIn { command: input.text("command")?, directory: input.optional("workdir")? },
        "read" => Action::Read { path: input.text("filePath")? }.into(),
        "write" => Action::Write { path: input.text("filePath")?, content: input.text("content")? }.into(),
        // With nothing to look for, an edit writes the whole file.
        "edit" if input.raw("oldString") == Some("\"\"") => {
            Action::Write { path: input.text("filePath")?, content: input.text("newString")? }.into()
        }
        "edit" => Action::Edit { path: input.text("filePath")?, added: input.text("newString")? }.into(),
        "multiedit" => replacements(input.text("filePath")?, input, "newString")?.into(),
        "apply_patch" | "patch" => Tool::Does(patch::actions(&input.text("patchText")?)?),
        "grep" => Action::Search { path: input.directory("path")?, glob: input.optional("include")? }.into(),
        "glob" => listing(&input.directory("path")?, &input.text("pattern")?).into(),
        "list" => Action::List { path: input.directory("path")? }.into(),
        "webfetch" => Action::Fetch { url: input.text("url")? }.into(),
        "task" => Action::Delegate { brief: input.text("prompt")? }.into(),
        "todowrite" | "todoread" | "skill" | "question" | "plan_enter" | "plan_exit" | "invalid" => {
            Tool::Inert
        }
        _ => Tool::named(name, "", "_"),
    })
}
