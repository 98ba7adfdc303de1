//! What the hook writes back. A host that is given another's JSON may run the call, even on exit 2.

use serde_json::{Value, json};

use crate::host::Host;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer<'a> {
    Pass,
    /// Passes with a remark.
    Warn(&'a str),
    /// Has the host put the call to a person. It is a refusal where the host cannot be relied on to.
    Ask(&'a str),
    Refuse(&'a str),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit: u8,
}

impl Host {
    /// Returns whether [`Answer::Ask`] reaches a person. Codex runs the call, and a headless Gemini hangs.
    pub fn can_ask(self) -> bool {
        matches!(self, Host::Claude | Host::Copilot)
    }

    pub fn reply(self, answer: Answer) -> Reply {
        match answer {
            // A pass is never an "allow", which would skip the host's own prompt. Cursor alone takes
            // silence for a failure.
            Answer::Pass if self == Host::Cursor => {
                Reply { stdout: "{\"permission\":\"allow\"}\n".into(), ..Reply::default() }
            }
            Answer::Pass => Reply::default(),
            Answer::Warn(remark) => Reply { stderr: format!("{remark}\n"), ..self.reply(Answer::Pass) },
            Answer::Ask(reason) if self.can_ask() => {
                Reply { stdout: format!("{}\n", self.decision("ask", reason)), ..Reply::default() }
            }
            Answer::Ask(reason) | Answer::Refuse(reason) => {
                // Codex and Gemini run a call that is refused without a word.
                let reason = if reason.trim().is_empty() { "shutgate: refused" } else { reason.trim_end() };
                let stdout = format!("{}\n", self.decision("deny", reason));
                Reply { stdout, stderr: format!("{reason}\n"), exit: 2 }
            }
        }
    }

    /// Adds `text` to what the model reads, in answer to the host's `event`. opencode takes none.
    pub fn inform(self, event: &str, text: &str) -> Reply {
        let json = match self {
            _ if text.is_empty() => return Reply::default(),
            Host::Opencode => return Reply::default(),
            Host::Claude | Host::Codex | Host::Gemini => {
                json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
            }
            Host::Copilot => json!({"additionalContext": text}),
            Host::Cursor => json!({"additional_context": text}),
        };
        Reply { stdout: format!("{json}\n"), ..Reply::default() }
    }

    fn decision(self, word: &str, reason: &str) -> Value {
        match self {
            Host::Claude | Host::Codex => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": word, "permissionDecisionReason": reason,
            }}),
            Host::Gemini | Host::Opencode => json!({"decision": word, "reason": reason}),
            Host::Copilot => json!({"permissionDecision": word, "permissionDecisionReason": reason}),
            Host::Cursor => json!({"permission": word, "user_message": reason, "agent_message": reason}),
        }
    }
}
