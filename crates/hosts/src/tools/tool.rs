//! What the hosts' tables of tools share.

use std::path::Path;

use model::{Action, ToolCall};

use crate::input::{Malformed, Object};

/// What a host's table makes of one call.
pub enum Tool {
    Does(Vec<Action>),
    /// A shell command with a directory of its own.
    RunsIn {
        command: String,
        directory: Option<String>,
    },
    /// One of the host's own that touches nothing: a todo list, a question, a plan.
    Inert,
    /// An MCP tool, or one that the table does not know.
    Other {
        server: Option<String>,
        name: String,
    },
}

impl From<Action> for Tool {
    fn from(action: Action) -> Self {
        Tool::Does(vec![action])
    }
}

impl Tool {
    /// For hosts that write an MCP tool as `PREFIX server SEPARATOR tool`.
    pub fn named(tool: &str, prefix: &str, separator: &str) -> Self {
        match tool.strip_prefix(prefix).and_then(|rest| rest.split_once(separator)) {
            Some((server, name)) => Tool::Other { server: Some(server.into()), name: name.into() },
            None => Tool::Other { server: None, name: tool.into() },
        }
    }

    pub fn into_call(self, tool: String, input: &str, cwd: &str) -> Result<ToolCall, Malformed> {
        let (actions, directory) = match self {
            Tool::Does(actions) => (actions, None),
            Tool::RunsIn { command, directory } => (vec![Action::Shell { command }], directory),
            Tool::Inert => (Vec::new(), None),
            Tool::Other { server, name } => {
                (vec![Action::Other { server, name, input: serde_json::from_str(input)? }], None)
            }
        };
        let cwd = directory.map_or_else(|| cwd.into(), |directory| below(cwd, &directory));
        Ok(ToolCall { tool, cwd, actions })
    }
}

/// `path` as seen from `directory`. Nothing is resolved here: links and `..` are the World's to follow.
fn below(directory: &str, path: &str) -> String {
    if path.is_empty() {
        directory.into()
    } else {
        Path::new(directory).join(path).to_string_lossy().into_owned()
    }
}

/// A search for names. Its pattern can lead out of `directory`, so the pattern's fixed start counts too.
pub fn listing(directory: &str, pattern: &str) -> Action {
    let fixed = pattern.split(['*', '?', '[', '{']).next().unwrap_or_default();
    let start = fixed.rfind('/').map_or("", |slash| &fixed[..slash.max(1)]);
    Action::List { path: if start.starts_with('~') { start.into() } else { below(directory, start) } }
}

/// An edit that makes several replacements in one file, each with its new text under `key`.
pub fn replacements(path: String, input: &Object, key: &'static str) -> Result<Action, Malformed> {
    let edits: Vec<Object> = input.get("edits", "a list of edits")?.ok_or(Malformed::Missing("edits"))?;
    let added: Result<Vec<_>, _> = edits.iter().map(|edit| edit.text(key)).collect();
    Ok(Action::Edit { path, added: added?.join("\n") })
}
