//! To a hook in a project's Claude Code settings, Copilot gives its tools Claude Code's names but
//! keeps its own arguments.

use model::Action;

use super::patch;
use super::tool::{Tool, listing};
use crate::input::{Malformed, Object};

pub fn tool(name: &str, input: &str) -> Result<Tool, Malformed> {
    let Ok(text) = serde_json::from_str::<String>(input) else {
        return with_fields(name, &Object::parse(input)?);
    };
    match (name, Object::parse(&text)) {
        // The arguments may come as JSON inside a string.
        (_, Ok(fields)) => with_fields(name, &fields),
        ("apply_patch" | "Edit" | "Write", _) => Ok(Tool::Does(patch::actions(&text)?)),
        _ => with_fields(name, &Object::parse("{}")?),
    }
}

fn with_fields(name: &str, input: &Object) -> Result<Tool, Malformed> {
    let directories =
        || if input.has("paths") { input.texts("paths") } else { Ok(vec![input.directory("path")?]) };
    Ok(match name {
        "bash" | "Bash" => Action::Shell { command: input.text("command")? }.into(),
        // What is typed into a running shell is a command like any other.
        "write_bash" => Action::Shell { command: input.text("input")?.replace("{enter}", "\n") }.into(),
        "view" | "Read" => Action::Read { path: input.text("path")? }.into(),
        "create" | "Write" => {
            Action::Write { path: input.text("path")?, content: input.text("file_text")? }.into()
        }
        "apply_patch" => Tool::Does(patch::actions(&input.text("input")?)?),
        "edit" | "Edit" => {
            Action::Edit { path: input.text("path")?, added: input.optional("new_str")?.unwrap_or_default() }
                .into()
        }
        "grep" | "rg" | "Grep" => {
            let glob = input.optional("glob")?;
            Tool::Does(
                directories()?.into_iter().map(|path| Action::Search { path, glob: glob.clone() }).collect(),
            )
        }
        "glob" | "Glob" => {
            let pattern = input.text("pattern")?;
            Tool::Does(directories()?.iter().map(|directory| listing(directory, &pattern)).collect())
        }
        "web_fetch" | "WebFetch" => Action::Fetch { url: input.text("url")? }.into(),
        "task" | "Agent" => Action::Delegate { brief: input.text("prompt")? }.into(),
        // `sql` reaches only the session's own list of things to do.
        "read_bash"
        | "stop_bash"
        | "list_bash"
        | "read_agent"
        | "list_agents"
        | "skill"
        | "sql"
        | "session_store_sql"
        | "report_intent"
        | "update_todo"
        | "TodoWrite"
        | "ask_user"
        | "AskUserQuestion"
        | "exit_plan_mode"
        | "task_complete"
        | "fetch_copilot_cli_documentation" => Tool::Inert,
        // A server's name may hold the separator too. A tool's name seldom does unless it has no `_`.
        _ => match name.rsplit_once('-') {
            Some((server, tool)) if tool.contains('_') => {
                Tool::Other { server: Some(server.into()), name: tool.into() }
            }
            _ => Tool::named(name, "", "-"),
        },
    })
}
