//! Each host's tools, as actions. A known tool that lacks its field is malformed, never harmless.

use effects::{Action, ToolCall};

use super::input::Object;
use super::{Host, Malformed, patch};

/// A call to a tool of Claude Code's, from the tool's name and its input.
pub fn claude_call(tool: &str, input: &serde_json::Value, cwd: &str) -> Result<ToolCall, Malformed> {
    call(Host::Claude, tool.into(), &input.to_string(), cwd, &Object::parse("{}")?)
}

pub fn call(
    host: Host,
    tool: String,
    input: &str,
    cwd: &str,
    _payload: &Object,
) -> Result<ToolCall, Malformed> {
    let fields = Object::parse(input)?;
    let action = match tool.as_str() {
        "Monitor" if fields.has("ws") && !fields.has("command") => {
            Action::Fetch { url: fields.object("ws")?.text("url")? }
        }
        "Bash" | "Monitor" => Action::Shell { command: fields.text("command")? },
        "Read" => Action::Read { path: fields.text("file_path")? },
        "Write" => Action::Write { path: fields.text("file_path")?, content: fields.text("content")? },
        "Edit" => Action::Edit { path: fields.text("file_path")?, added: fields.text("new_string")? },
        "NotebookEdit" => Action::Edit {
            path: fields.text("notebook_path")?,
            added: fields.optional("new_source")?.unwrap_or_default(),
        },
        "Grep" => Action::Search { path: fields.folder("path")?, glob: fields.optional("glob")? },
        "Glob" => Action::List { path: fields.folder("path")? },
        "WebFetch" => Action::Fetch { url: fields.text("url")? },
        "Agent" | "Task" => Action::Delegate { brief: fields.text("prompt")? },
        "apply_patch" if host == Host::Codex => {
            return Ok(ToolCall { tool, cwd: cwd.into(), actions: patch::actions(&fields.text("command")?)? });
        }
        "TodoWrite" | "ToolSearch" | "AskUserQuestion" | "EnterPlanMode" | "ExitPlanMode" | "TaskOutput" => {
            return Ok(ToolCall { tool, cwd: cwd.into(), actions: Vec::new() });
        }
        name => {
            let (server, name) = name
                .strip_prefix("mcp__")
                .and_then(|name| name.split_once("__"))
                .map_or((None, name), |(server, name)| (Some(server.into()), name));
            Action::Other { server, name: name.into(), input: serde_json::from_str(input)? }
        }
    };
    Ok(ToolCall { tool, cwd: cwd.into(), actions: vec![action] })
}
