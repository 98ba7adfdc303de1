//! From Cursor's documentation, which names the tools but few of their arguments. A tool that has none
//! of the spellings tried here is malformed.

use model::Action;

use super::tool::{Tool, listing};
use crate::input::{Malformed, Object};

pub fn tool(name: &str, input: &str) -> Result<Tool, Malformed> {
    if let Some(name) = name.strip_prefix("MCP:") {
        return Ok(Tool::Other { server: None, name: name.into() });
    }
    let input = Object::parse(input)?;
    let either = |first, second| if input.has(second) && !input.has(first) { second } else { first };
    let path = either("file_path", "path");
    Ok(match name {
        "Shell" => Tool::RunsIn {
            command: input.text("command")?,
            directory: input.optional(either("working_directory", "cwd"))?,
        },
        "Read" => Action::Read { path: input.text(path)? }.into(),
        "Write" | "StrReplace" if input.has("new_string") => {
            Action::Edit { path: input.text(path)?, added: input.text("new_string")? }.into()
        }
        "Write" | "StrReplace" => {
            Action::Write { path: input.text(path)?, content: input.text(either("content", "contents"))? }
                .into()
        }
        "Delete" => Action::Delete { path: input.text(path)? }.into(),
        "Grep" => Action::Search { path: input.directory(path)?, glob: input.optional("glob")? }.into(),
        "Glob" => {
            listing(&input.directory("target_directory")?, &input.text(either("glob_pattern", "pattern"))?)
                .into()
        }
        "WebFetch" => Action::Fetch { url: input.text("url")? }.into(),
        "Task" => Action::Delegate { brief: input.text("prompt")? }.into(),
        "TodoWrite" | "AskQuestion" | "CreatePlan" | "ReadLints" => Tool::Inert,
        _ => Tool::Other { server: None, name: name.into() },
    })
}
