//! A tool call as it is stored: what it would touch, and never a file's contents.

use model::Action as Live;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Mirrors [`model::Action`], with a length in place of each text that goes into a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Shell(String),
    Read(String),
    Search { path: String, glob: Option<String> },
    List(String),
    Write { path: String, bytes: usize },
    Edit { path: String, bytes: usize },
    Delete(String),
    Move { from: String, to: String },
    Fetch(String),
    Delegate(String),
    Other { server: Option<String>, name: String, input: Value },
}

impl From<&Live> for Action {
    fn from(action: &Live) -> Self {
        match action {
            Live::Shell { command } => Self::Shell(command.clone()),
            Live::Read { path } => Self::Read(path.clone()),
            Live::Search { path, glob } => Self::Search { path: path.clone(), glob: glob.clone() },
            Live::List { path } => Self::List(path.clone()),
            Live::Write { path, content } => Self::Write { path: path.clone(), bytes: content.len() },
            Live::Edit { path, added } => Self::Edit { path: path.clone(), bytes: added.len() },
            Live::Delete { path } => Self::Delete(path.clone()),
            Live::Move { from, to } => Self::Move { from: from.clone(), to: to.clone() },
            Live::Fetch { url } => Self::Fetch(url.clone()),
            Live::Delegate { brief } => Self::Delegate(brief.clone()),
            Live::Other { server, name, input } => {
                Self::Other { server: server.clone(), name: name.clone(), input: input.clone() }
            }
        }
    }
}

impl From<Action> for Live {
    fn from(action: Action) -> Self {
        match action {
            Action::Shell(command) => Self::Shell { command },
            Action::Read(path) => Self::Read { path },
            Action::Search { path, glob } => Self::Search { path, glob },
            Action::List(path) => Self::List { path },
            Action::Write { path, .. } => Self::Write { path, content: String::new() },
            Action::Edit { path, .. } => Self::Edit { path, added: String::new() },
            Action::Delete(path) => Self::Delete { path },
            Action::Move { from, to } => Self::Move { from, to },
            Action::Fetch(url) => Self::Fetch { url },
            Action::Delegate(brief) => Self::Delegate { brief },
            Action::Other { server, name, input } => Self::Other { server, name, input },
        }
    }
}

impl Action {
    /// Says whether anything was taken out.
    pub(super) fn redact(&mut self) -> bool {
        let plain = |text: &mut String| redact::in_place(text, redact::TEXT_LIMIT);
        match self {
            Self::Shell(command) => redact::command(command),
            Self::Read(text) | Self::List(text) | Self::Delete(text) => plain(text),
            Self::Fetch(text) | Self::Delegate(text) => plain(text),
            Self::Write { path, .. } | Self::Edit { path, .. } => plain(path),
            Self::Search { path, glob } => plain(path) | glob.as_mut().is_some_and(plain),
            Self::Move { from, to } => plain(from) | plain(to),
            Self::Other { server, name, input } => {
                server.as_mut().is_some_and(plain) | plain(name) | redact::json(input)
            }
        }
    }
}
