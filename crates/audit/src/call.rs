//! A tool call as it is stored: what it would touch, and never a file's contents.

use std::fmt;

use model::Action;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// An action in the record's format, with a length in place of each text that goes into a file.
///
/// It is a type of its own so that it cannot hold a file's contents, and so that the format stays when
/// [`Action`] changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredAction {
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

impl From<&Action> for StoredAction {
    fn from(action: &Action) -> Self {
        match action {
            Action::Shell { command } => Self::Shell(command.clone()),
            Action::Read { path } => Self::Read(path.clone()),
            Action::Search { path, glob } => Self::Search { path: path.clone(), glob: glob.clone() },
            Action::List { path } => Self::List(path.clone()),
            Action::Write { path, content } => Self::Write { path: path.clone(), bytes: content.len() },
            Action::Edit { path, added } => Self::Edit { path: path.clone(), bytes: added.len() },
            Action::Delete { path } => Self::Delete(path.clone()),
            Action::Move { from, to } => Self::Move { from: from.clone(), to: to.clone() },
            Action::Fetch { url } => Self::Fetch(url.clone()),
            Action::Delegate { brief } => Self::Delegate(brief.clone()),
            Action::Other { server, name, input } => {
                Self::Other { server: server.clone(), name: name.clone(), input: input.clone() }
            }
        }
    }
}

impl From<StoredAction> for Action {
    fn from(action: StoredAction) -> Self {
        match action {
            StoredAction::Shell(command) => Self::Shell { command },
            StoredAction::Read(path) => Self::Read { path },
            StoredAction::Search { path, glob } => Self::Search { path, glob },
            StoredAction::List(path) => Self::List { path },
            StoredAction::Write { path, .. } => Self::Write { path, content: String::new() },
            StoredAction::Edit { path, .. } => Self::Edit { path, added: String::new() },
            StoredAction::Delete(path) => Self::Delete { path },
            StoredAction::Move { from, to } => Self::Move { from, to },
            StoredAction::Fetch(url) => Self::Fetch { url },
            StoredAction::Delegate(brief) => Self::Delegate { brief },
            StoredAction::Other { server, name, input } => Self::Other { server, name, input },
        }
    }
}

impl fmt::Display for StoredAction {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shell(command) => out.write_str(command),
            Self::Read(path) => write!(out, "read {path}"),
            Self::Search { path, glob: None } => write!(out, "search {path}"),
            Self::Search { path, glob: Some(glob) } => write!(out, "search {glob} in {path}"),
            Self::List(path) => write!(out, "list {path}"),
            Self::Write { path, bytes } => write!(out, "write {path} ({bytes} bytes)"),
            Self::Edit { path, .. } => write!(out, "edit {path}"),
            Self::Delete(path) => write!(out, "delete {path}"),
            Self::Move { from, to } => write!(out, "move {from} to {to}"),
            Self::Fetch(url) => write!(out, "fetch {url}"),
            Self::Delegate(brief) => write!(out, "delegate: {brief}"),
            Self::Other { server: Some(server), name, input } => write!(out, "{server}: {name} {input}"),
            Self::Other { server: None, name, input } => write!(out, "{name} {input}"),
        }
    }
}

impl StoredAction {
    /// Takes out secrets, and says whether there were any.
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
