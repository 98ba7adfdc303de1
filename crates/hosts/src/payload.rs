//! What a host writes to the hook.

use model::ToolCall;

use super::input::Object;
use super::{Host, Malformed, tools};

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
    /// Empty before a tool call, which has no time to spare.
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
        let event = match self {
            Host::Copilot => copilot_event(&fields, &cwd)?,
            _ => sender.named_event(&fields, &cwd)?,
        };
        let session = fields.optional(session)?.unwrap_or_default();
        let notice = match event {
            Event::Tool { .. } => Notice::default(),
            _ => sender.notice(&fields, &event, &cwd),
        };
        Ok(Payload { sender, session, cwd, transcript: fields.optional(transcript)?, event, notice })
    }

    /// What cannot be read is left out, since these events must never block.
    fn notice(self, fields: &Object, event: &Event, cwd: &str) -> Notice {
        let ended = || {
            let tool = fields.text("tool_name").or_else(|_| fields.text("toolName")).ok()?;
            tools::call(self, tool, fields.raw("tool_input").or(fields.raw("toolArgs"))?, cwd, fields).ok()
        };
        let window = || fields.object("context_window").ok()?.get("context_window_size", "a number").ok()?;
        Notice {
            name: fields.text("hook_event_name").unwrap_or_default(),
            subagent: fields.has("agent_id"),
            window: window(),
            ended: if *event == Event::AfterTool { ended() } else { None },
        }
    }

    fn sender(self, fields: &Object) -> Host {
        match self {
            Host::Claude if fields.has("cursor_version") => Host::Cursor,
            Host::Claude if fields.has("timestamp") && !fields.has("transcript_path") => Host::Copilot,
            host => host,
        }
    }

    /// Hosts load each other's settings, so an event counts under any host's name for it.
    fn named_event(self, fields: &Object, cwd: &str) -> Result<Event, Malformed> {
        Ok(match fields.text("hook_event_name")?.as_str() {
            "PreToolUse" | "BeforeTool" | "preToolUse" | "tool.execute.before" => {
                let input = fields.raw("tool_input").ok_or(Malformed::Missing("tool_input"))?;
                let mode = fields.optional("permission_mode")?;
                let call = tools::call(self, fields.text("tool_name")?, input, cwd, fields)?;
                Event::Tool {
                    in_background: self == Host::Claude && runs_in_background(&call.tool, input),
                    call,
                    subagent: fields.has("agent_id"),
                    prompts: self == Host::Claude
                        && matches!(mode.as_deref(), Some("default" | "acceptEdits" | "plan")),
                }
            }
            "ConfigChange" => Event::ConfigChange { file: fields.optional("file_path")? },
            "SessionStart" | "sessionStart" | "session.created" => start(fields)?,
            // Gemini's `PreCompress` is left out: it fires before every model call.
            "PreCompact" | "preCompact" => Event::BeforeCompaction,
            "PostCompact" | "session.compacted" => {
                Event::AfterCompaction { summary: fields.optional("compact_summary")? }
            }
            "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" => Event::Prompt,
            "PostToolUse" | "PostToolUseFailure" | "AfterTool" | "postToolUse" | "postToolUseFailure"
            | "tool.execute.after" => Event::AfterTool,
            "Stop" | "AfterAgent" | "stop" | "session.idle" => Event::Stop,
            "SessionEnd" | "sessionEnd" => Event::End,
            _ => Event::Other,
        })
    }
}

/// Copilot does not name its events, so each is known by a field that only it has.
fn copilot_event(fields: &Object, cwd: &str) -> Result<Event, Malformed> {
    let has = |key| fields.has(key);
    Ok(if has("toolResult") || has("error") {
        Event::AfterTool
    } else if has("hookName") || has("agentName") {
        Event::Other
    } else if has("toolName") {
        let input = fields.raw("toolArgs").ok_or(Malformed::Missing("toolArgs"))?;
        let call = tools::call(Host::Copilot, fields.text("toolName")?, input, cwd, fields)?;
        Event::Tool { call, subagent: has("agentId"), in_background: false, prompts: false }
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
