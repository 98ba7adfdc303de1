//! Codex's tools.

use model::Action;

use super::patch;
use super::tool::Tool;
use crate::input::{Malformed, Object};

pub fn tool(name: &str, input: &str) -> Result<Tool, Malformed> {
    // A free-form tool's input is text, so it is read as an object only for a tool that is known.
    let text = |key| Object::parse(input)?.text(key);
    Ok(match name.strip_prefix("collaboration").unwrap_or(name) {
        "Bash" => Action::Shell { command: text("command")? }.into(),
        "apply_patch" => Tool::Does(patch::actions(&text("command")?)?),
        "view_image" => Action::Read { path: text("path")? }.into(),
        "spawn_agent" | "followup_task" => Action::Delegate { brief: text("message")? }.into(),
        "update_plan"
        | "request_user_input"
        | "request_user_input_async"
        | "send_message_to_user_async"
        | "tool_search"
        | "wait"
        | "wait_agent"
        | "interrupt_agent"
        | "list_agents"
        | "list_agent_models"
        | "list_mcp_resources"
        | "list_mcp_resource_templates" => Tool::Inert,
        _ => Tool::named(name, "mcp__", "__"),
    })
}
