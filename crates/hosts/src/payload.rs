//! What a host writes to the hook.
//!
//! One command line is registered for all events, so only the payload says which event it is. A payload
//! that carries a tool call is judged, unless its event is known to come after that call's judgement. So a
//! host that renames an event or adds a field cannot turn a call into a notice. An event that is not known is
//! refused, since it may carry a call in a shape that is not known either.

use model::{Action, ToolCall};

use crate::host::Host;
use crate::input::{Malformed, Object};
use crate::tools;

/// The events before a tool call. Hosts load each other's settings, so any host's name for an event counts.
const BEFORE_TOOL: [&str; 4] = ["PreToolUse", "BeforeTool", "preToolUse", "tool.execute.before"];
const AFTER_TOOL: [&str; 6] = [
    "PostToolUse",
    "PostToolUseFailure",
    "AfterTool",
    "postToolUse",
    "postToolUseFailure",
    "tool.execute.after",
];
/// The other events that name a call which has been judged already.
const ABOUT_JUDGED_CALL: [&str; 6] = [
    "PermissionRequest",
    "permissionRequest",
    "PermissionDenied",
    "PostToolBatch",
    "afterShellExecution",
    "afterMCPExecution",
];
/// The other events that are known to carry no call. Hosts differ in the case of the first letter.
const OTHER_NOTICES: [&str; 9] = [
    "CwdChanged",
    "Notification",
    "SubagentStart",
    "SubagentStop",
    "StopFailure",
    "PreCompress",
    "userPromptSubmitted",
    "agentStop",
    "errorOccurred",
];
/// The fields in which some host puts a call, or a part of one.
const CALL_FIELDS: [&str; 8] =
    ["tool_name", "tool_input", "tool_calls", "toolName", "toolArgs", "toolInput", "toolCalls", "command"];

#[derive(Clone, Debug, PartialEq)]
pub struct Payload {
    /// The host that sent it. Copilot and Cursor also run the hooks in Claude Code's settings.
    pub sender: Host,
    /// The host's id for the conversation. It is untrusted text, and no safe file name.
    pub session: String,
    /// The absolute directory that the agent is in. A call may run in another: see [`ToolCall::cwd`].
    pub cwd: String,
    pub transcript: Option<String>,
    pub event: Event,
    /// It is left empty for a tool call, to save time.
    pub notice: Notice,
}

/// What comes with an event that only informs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notice {
    /// The host's name for the event.
    pub name: String,
    pub subagent: bool,
    /// The size of the model's context window, in tokens.
    pub window: Option<u64>,
    /// The call that has just ended.
    pub ended: Option<ToolCall>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A tool is about to run.
    Tool {
        call: ToolCall,
        subagent: bool,
        in_background: bool,
        /// The host is in a mode in which it puts calls to a person by itself.
        prompts: bool,
        /// The host would put the hook's question to a person. It may ignore one under any but its usual event.
        heeds_questions: bool,
    },
    /// A settings file has changed, and the host is about to load it.
    ConfigChange {
        file: Option<String>,
    },
    Start {
        source: Source,
    },
    BeforeCompaction,
    AfterCompaction {
        summary: Option<String>,
    },
    Prompt,
    AfterTool,
    /// The agent has ended its turn.
    Stop,
    End,
    Other,
}

/// Why a session starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    New,
    Resume,
    Fork,
    Clear,
    Compaction,
}

impl Host {
    pub fn read(self, bytes: &[u8]) -> Result<Payload, Malformed> {
        if bytes.trim_ascii().is_empty() {
            return Err(Malformed::Empty);
        }
        let fields: Object = serde_json::from_slice(bytes)?;
        // Copilot sends one event to Claude Code's hooks in its own dialect.
        if self == Host::Claude && fields.has("hookName") && !fields.has("hook_event_name") {
            return Host::Copilot.read(bytes);
        }
        let cwd = directory(&fields)?;
        let sender = self.sender(&fields);
        let (session, transcript) = match sender {
            _ if self == Host::Copilot => ("sessionId", "transcriptPath"),
            Host::Cursor => ("conversation_id", "transcript_path"),
            _ => ("session_id", "transcript_path"),
        };
        let event = sender.event(self.event_name(&fields)?.as_deref(), &fields, &cwd)?;
        let session = fields.optional(session)?.unwrap_or_default();
        let notice = match event {
            Event::Tool { .. } => Notice::default(),
            _ => sender.notice(&fields, &event, &cwd),
        };
        Ok(Payload { sender, session, cwd, transcript: fields.optional(transcript)?, event, notice })
    }

    /// Reads what comes with a notice. What cannot be read is left out, since these events must never block.
    fn notice(self, fields: &Object, event: &Event, cwd: &str) -> Notice {
        let window = || fields.object("context_window").ok()?.get("context_window_size", "a number").ok()?;
        Notice {
            name: fields.text("hook_event_name").unwrap_or_default(),
            subagent: fields.has("agent_id"),
            window: window(),
            ended: if *event == Event::AfterTool { self.call(fields, cwd).ok() } else { None },
        }
    }

    fn sender(self, fields: &Object) -> Host {
        match self {
            Host::Claude if fields.has("cursor_version") => Host::Cursor,
            Host::Claude if fields.has("timestamp") && !fields.has("transcript_path") => Host::Copilot,
            host => host,
        }
    }

    /// Returns the host's name for the event. Only Copilot may leave it out.
    fn event_name(self, fields: &Object) -> Result<Option<String>, Malformed> {
        match self {
            Host::Copilot if fields.has("hookName") => fields.optional("hookName"),
            Host::Copilot => fields.optional("hook_event_name"),
            _ => fields.text("hook_event_name").map(Some),
        }
    }

    fn event(self, name: Option<&str>, fields: &Object, cwd: &str) -> Result<Event, Malformed> {
        let carries_call = || CALL_FIELDS.iter().any(|key| fields.has(key));
        match name {
            Some(name) if BEFORE_TOOL.contains(&name) => {
                self.tool_event(self.call(fields, cwd)?, true, fields)
            }
            Some(name) if AFTER_TOOL.contains(&name) => Ok(Event::AfterTool),
            Some(name) if ABOUT_JUDGED_CALL.contains(&name) => Ok(Event::Other),
            // To judge it as either of the two would leave the other unjudged.
            Some("ConfigChange") if carries_call() => {
                Err(Malformed::Invalid("hook_event_name", "an event that comes with a tool call"))
            }
            Some("beforeReadFile") if !carries_call() => {
                let actions = vec![Action::Read { path: fields.text("file_path")? }];
                self.tool_event(ToolCall { tool: "Read".into(), cwd: cwd.into(), actions }, false, fields)
            }
            // Only a result shows that a call of Copilot's has run. An `error` would come with
            // `postToolUseFailure`, for which the hook is not registered.
            None if fields.object("toolResult").is_ok() => Ok(Event::AfterTool),
            _ if carries_call() => self.tool_event(self.call(fields, cwd)?, name.is_none(), fields),
            Some(name) => named_notice(name, fields),
            None => unnamed_notice(fields),
        }
    }

    /// Reads the call. Its fields say whose tools it names, whichever host sent it.
    fn call(self, fields: &Object, cwd: &str) -> Result<ToolCall, Malformed> {
        let is_copilots = match self {
            Host::Copilot => fields.has("toolName") || !fields.has("tool_name"),
            _ => fields.has("toolName") && !fields.has("tool_name"),
        };
        let (dialect, name_key, input_key) = match is_copilots {
            true if fields.has("toolInput") && !fields.has("toolArgs") => {
                (Host::Copilot, "toolName", "toolInput")
            }
            true => (Host::Copilot, "toolName", "toolArgs"),
            false => (self, "tool_name", "tool_input"),
        };
        // Cursor's `beforeShellExecution` has a command and no tool.
        if fields.has("command") && !fields.has(name_key) && !fields.has(input_key) {
            return Ok(ToolCall::shell(fields.text("command")?, cwd));
        }
        let input = fields.raw(input_key).ok_or(Malformed::Missing(input_key))?;
        tools::call(dialect, fields.text(name_key)?, input, cwd, fields)
    }

    fn tool_event(self, call: ToolCall, is_usual_event: bool, fields: &Object) -> Result<Event, Malformed> {
        let is_claude = self == Host::Claude;
        let mode = fields.optional("permission_mode")?;
        let input = fields.raw("tool_input").unwrap_or_default();
        Ok(Event::Tool {
            in_background: is_claude && runs_in_background(&call.tool, input),
            call,
            subagent: fields.has("agent_id") || fields.has("agentId"),
            heeds_questions: is_usual_event,
            prompts: is_claude && matches!(mode.as_deref(), Some("default" | "acceptEdits" | "plan")),
        })
    }
}

/// An event that carries no call, by its name.
fn named_notice(name: &str, fields: &Object) -> Result<Event, Malformed> {
    Ok(match name {
        "ConfigChange" => Event::ConfigChange { file: fields.optional("file_path")? },
        "SessionStart" | "sessionStart" | "session.created" => start(fields)?,
        // Gemini's `PreCompress` is left out: it fires before every model call.
        "PreCompact" | "preCompact" => Event::BeforeCompaction,
        "PostCompact" | "session.compacted" => {
            Event::AfterCompaction { summary: fields.optional("compact_summary")? }
        }
        "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" => Event::Prompt,
        "Stop" | "AfterAgent" | "stop" | "session.idle" => Event::Stop,
        "SessionEnd" | "sessionEnd" => Event::End,
        _ if OTHER_NOTICES.iter().any(|known| known.eq_ignore_ascii_case(name)) => Event::Other,
        _ => return Err(Malformed::Invalid("hook_event_name", "an event that this version knows")),
    })
}

/// An event of Copilot's that carries no call. It has no name, so it is known by a field that only it has.
fn unnamed_notice(fields: &Object) -> Result<Event, Malformed> {
    let has = |key| fields.has(key);
    Ok(if has("error") || has("agentName") {
        Event::Other
    } else if has("source") {
        start(fields)?
    } else if has("trigger") {
        Event::BeforeCompaction
    } else if has("prompt") {
        Event::Prompt
    } else if has("stopReason") {
        Event::Stop
    } else if has("reason") {
        Event::End
    } else {
        return Err(Malformed::Missing("toolName"));
    })
}

fn runs_in_background(tool: &str, input: &str) -> bool {
    const KEY: &str = "run_in_background";
    let is_set = || Object::parse(input).is_ok_and(|input| input.raw(KEY) == Some("true"));
    tool == "Monitor" || tool == "Bash" && input.contains(KEY) && is_set()
}

fn start(fields: &Object) -> Result<Event, Malformed> {
    let source = match fields.optional("source")?.as_deref() {
        Some("resume") => Source::Resume,
        Some("fork") => Source::Fork,
        Some("clear") => Source::Clear,
        Some("compact") => Source::Compaction,
        _ => Source::New,
    };
    Ok(Event::Start { source })
}

fn directory(fields: &Object) -> Result<String, Malformed> {
    let cwd = match fields.optional("cwd")?.filter(|cwd| !cwd.is_empty()) {
        Some(cwd) => cwd,
        // Cursor gives a `cwd` only with some tools.
        None => {
            let roots: Option<Vec<String>> = fields.get("workspace_roots", "a list of folders")?;
            roots.into_iter().flatten().next().ok_or(Malformed::Missing("cwd"))?
        }
    };
    if cwd.starts_with('/') { Ok(cwd) } else { Err(Malformed::Invalid("cwd", "an absolute path")) }
}
