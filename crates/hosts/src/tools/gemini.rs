//! Gemini CLI's tools.

use model::Action;

use super::tool::{Tool, listing};
use crate::input::{Malformed, Object};

pub fn tool(name: &str, input: &Object, payload: &Object) -> Result<Tool, Malformed> {
    if payload.has("mcp_context") {
        let context = payload.object("mcp_context")?;
        return Ok(Tool::Other {
            server: Some(context.text("server_name")?),
            name: context.text("tool_name")?,
        });
    }
    Ok(match name {
        "run_shell_command" => {
            Tool::RunsIn { command: input.text("command")?, directory: input.optional("dir_path")? }
        }
        "read_file" => Action::Read { path: input.text("file_path")? }.into(),
        "read_many_files" => Tool::Does(input.texts("include")?.into_iter().map(reading).collect()),
        "write_file" => {
            Action::Write { path: input.text("file_path")?, content: input.text("content")? }.into()
        }
        "replace" => Action::Edit { path: input.text("file_path")?, added: input.text("new_string")? }.into(),
        "grep_search" | "search_file_content" => {
            Action::Search { path: input.directory("dir_path")?, glob: input.optional("include_pattern")? }
                .into()
        }
        "glob" => listing(&input.directory("dir_path")?, &input.text("pattern")?).into(),
        "list_directory" => Action::List { path: input.text("dir_path")? }.into(),
        "web_fetch" => Tool::Does(fetches(&input.optional("url")?.map_or_else(|| input.text("prompt"), Ok)?)),
        "invoke_agent" => Action::Delegate { brief: input.text("prompt")? }.into(),
        "write_todos"
        | "update_topic"
        | "complete_task"
        | "ask_user"
        | "enter_plan_mode"
        | "exit_plan_mode"
        | "activate_skill"
        | "get_internal_docs"
        | "list_background_processes"
        | "read_background_output" => Tool::Inert,
        _ => Tool::named(name, "mcp_", "_"),
    })
}

/// A file, or all that a pattern matches.
fn reading(path: String) -> Action {
    match listing(".", &path) {
        Action::List { path: directory } if path.contains(['*', '?', '[', '{']) => {
            Action::Search { path: directory, glob: Some(model::path::name(&path).into()) }
        }
        _ => Action::Read { path },
    }
}

/// Gemini fetches each word of the prompt that is an address.
fn fetches(prompt: &str) -> Vec<Action> {
    let addresses = prompt.split_whitespace().filter(|word| word.contains("://"));
    addresses.map(|url| Action::Fetch { url: url.into() }).collect()
}
