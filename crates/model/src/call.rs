//! A tool call in terms that no host owns.

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    /// The host's name for the tool.
    pub tool: String,
    /// The absolute directory that relative paths start from. It need not exist.
    pub cwd: String,
    /// One for most tools, one per file for a patch, none for a tool that touches nothing.
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Shell {
        command: String,
    },
    /// Shows a file to the model.
    Read {
        path: String,
    },
    /// Shows matching lines of the files at or below `path` whose names match `glob`.
    Search {
        path: String,
        glob: Option<String>,
    },
    /// Shows only names.
    List {
        path: String,
    },
    /// Creates a file, or replaces all of it.
    Write {
        path: String,
        content: String,
    },
    /// Changes part of a file, putting `added` in.
    Edit {
        path: String,
        added: String,
    },
    Delete {
        path: String,
    },
    Move {
        from: String,
        to: String,
    },
    Fetch {
        url: String,
    },
    /// Hands work to another agent.
    Delegate {
        brief: String,
    },
    /// An MCP tool or an unknown one. `name` is the tool's own, without its server's.
    Other {
        server: Option<String>,
        name: String,
        input: serde_json::Value,
    },
}

impl ToolCall {
    pub fn shell(command: impl Into<String>, cwd: impl Into<String>) -> Self {
        Self {
            tool: "Bash".into(),
            cwd: cwd.into(),
            actions: vec![Action::Shell { command: command.into() }],
        }
    }
}

/// What a policy wants reported beyond the usual effects. An ordinary call should not pay for these.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Report the text that is written to files.
    pub written_text: bool,
    /// Report each program's [`Conduct`](crate::Conduct).
    pub conduct: bool,
    /// [Patterns](crate::command_pattern) for further commands whose arguments and input are a message.
    pub message_commands: Vec<String>,
    /// Patterns for further commands whose arguments and input are a brief for another agent.
    pub brief_commands: Vec<String>,
    /// The commands that `shutgate ship check` runs.
    pub ship_checks: Vec<String>,
    /// The commands that `shutgate ship run` runs after those.
    pub ship_steps: Vec<String>,
    /// The files that the checks write their results to, relative to the project.
    pub ship_reports: Vec<String>,
}
