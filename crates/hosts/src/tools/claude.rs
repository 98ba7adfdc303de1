//! Claude Code's tools.

use model::Action;

use super::tool::{Tool, listing, replacements};
use crate::input::{Malformed, Object};

/// What `ExitWorktree` does when it discards. Its input names no worktree: it is the one that the agent is in.
const DISCARD_WORKTREE: &str = "branch=$(git branch --show-current); \
                                git worktree remove --force \"$(git rev-parse --show-toplevel)\"; \
                                git branch -D \"$branch\"";

pub fn tool(name: &str, input: &Object) -> Result<Tool, Malformed> {
    let action = match name {
        "Monitor" if input.has("ws") && !input.has("command") => {
            Action::Fetch { url: input.object("ws")?.text("url")? }
        }
        "Bash" | "Monitor" => Action::Shell { command: input.text("command")? },
        "Read" => Action::Read { path: input.text("file_path")? },
        "Write" => Action::Write { path: input.text("file_path")?, content: input.text("content")? },
        "Edit" => Action::Edit { path: input.text("file_path")?, added: input.text("new_string")? },
        "MultiEdit" => replacements(input.text("file_path")?, input, "new_string")?,
        "NotebookEdit" => Action::Edit {
            path: input.text("notebook_path")?,
            added: input.optional("new_source")?.unwrap_or_default(),
        },
        "Grep"
            if matches!(input.optional("output_mode")?.as_deref(), Some("files_with_matches" | "count")) =>
        {
            Action::List { path: input.directory("path")? }
        }
        "Grep" => Action::Search { path: input.directory("path")?, glob: input.optional("glob")? },
        "Glob" => listing(&input.directory("path")?, &input.text("pattern")?),
        "LS" => Action::List { path: input.directory("path")? },
        "WebFetch" => Action::Fetch { url: input.text("url")? },
        "Agent" | "Task" => Action::Delegate { brief: input.text("prompt")? },
        "ExitWorktree" if discards_worktree(input)? => Action::Shell { command: DISCARD_WORKTREE.into() },
        "TodoWrite"
        | "TaskCreate"
        | "TaskGet"
        | "TaskUpdate"
        | "TaskList"
        | "TaskOutput"
        | "TaskStop"
        | "BashOutput"
        | "KillShell"
        | "ToolSearch"
        | "Skill"
        | "SlashCommand"
        | "AskUserQuestion"
        | "EnterPlanMode"
        | "ExitPlanMode"
        | "ListAgents"
        | "ReportFindings"
        | "ScheduleWakeup"
        | "CronList"
        | "ReadNotifications"
        | "ListMcpResourcesTool"
        | "StructuredOutput" => return Ok(Tool::Inert),
        _ => return Ok(Tool::named(name, "mcp__", "__")),
    };
    Ok(action.into())
}

/// Without `discard_changes`, Claude Code itself refuses to remove a worktree that holds work.
fn discards_worktree(input: &Object) -> Result<bool, Malformed> {
    Ok(input.text("action")? != "keep" && input.raw("discard_changes").is_some_and(|value| value != "false"))
}
