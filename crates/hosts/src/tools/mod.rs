//! Each host's tools, as actions. A known tool that lacks its field is malformed, never harmless.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod patch;
mod tool;

use model::ToolCall;

use crate::host::Host;
use crate::input::{Malformed, Object};

/// A call to a tool of Claude Code's, from the tool's name and its input.
pub fn claude_call(tool: &str, input: &serde_json::Value, cwd: &str) -> Result<ToolCall, Malformed> {
    let input = input.to_string();
    claude::tool(tool, &Object::parse(&input)?)?.into_call(tool.into(), &input, cwd)
}

/// Translates a call of `host`'s tool `name`. `input` is the JSON text of the tool's arguments,
/// and `payload` is all that the host sent.
pub fn call(
    host: Host,
    name: String,
    input: &str,
    cwd: &str,
    payload: &Object,
) -> Result<ToolCall, Malformed> {
    let fields = || Object::parse(input);
    let tool = match host {
        Host::Claude => claude::tool(&name, &fields()?),
        Host::Codex => codex::tool(&name, input),
        Host::Gemini => gemini::tool(&name, &fields()?, payload),
        Host::Copilot => copilot::tool(&name, input),
        Host::Cursor => cursor::tool(&name, input),
        Host::Opencode => opencode::tool(&name, &fields()?),
    };
    tool?.into_call(name, input, cwd)
}
