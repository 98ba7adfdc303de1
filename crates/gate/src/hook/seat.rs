//! Leaves the keeper a sign of what one of its seats is doing. Outside a seat it reads one variable.

use hosts::{Event, Payload};
use jiff::Timestamp;
use seats::signs::{Kind, Sign};
use seats::{INSTANCE_VARIABLE, Instance};
use serde::Deserialize;
use serde_json::Value;
use store::Store;

/// The most that is passed on of a plan or an error.
const TEXT_LIMIT: usize = 12 << 10;

/// What only the keeper needs of a payload.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    hook_event_name: String,
    agent_id: Value,
    context_window: Value,
    tool_name: String,
    tool_input: Value,
    notification_type: String,
    message: Value,
    error: Value,
    error_details: Value,
    last_assistant_message: Value,
}

/// A sign that cannot be left changes no answer: the seat then reads as dark, and the owner hears of that.
pub fn leave_sign(store: &Store, payload: &Payload, bytes: &[u8]) {
    let Ok(instance) = std::env::var(INSTANCE_VARIABLE) else { return };
    let (Ok(instance), Ok(seat)) = (Instance::new(store, &instance), std::env::var("SHUTGATE_SEAT")) else {
        return;
    };
    let details: Details = serde_json::from_slice(bytes).unwrap_or_default();
    // A subagent has a transcript and a window of its own, and may work on after its seat's turn.
    let is_own = details.agent_id.is_null() && !matches!(payload.event, Event::Tool { subagent: true, .. });
    let kind = match kind(&payload.event, &details) {
        Kind::Asking(text) => Kind::Asking(fit(text)),
        _ if !is_own => Kind::Alive,
        Kind::TurnFailed(text) => Kind::TurnFailed(fit(text)),
        kind => kind,
    };
    let sign = Sign {
        time: Timestamp::now(),
        lineage: hosts::agents::lineage(),
        subagent: details.agent_id.as_str().map(String::from),
        session: if is_own { payload.session.clone() } else { String::new() },
        transcript: payload.transcript.clone().filter(|_| is_own),
        window: details.context_window["context_window_size"].as_u64().filter(|_| is_own),
        kind,
    };
    let _ = instance.leave_sign(&seat, &sign);
}

fn fit(mut text: String) -> String {
    redact::in_place(&mut text, TEXT_LIMIT);
    text
}

fn kind(event: &Event, details: &Details) -> Kind {
    match (event, details.hook_event_name.as_str(), details.notification_type.as_str()) {
        (_, "PermissionRequest", _) => Kind::Asking(request(&details.tool_name, &details.tool_input)),
        (_, "Notification", "ToolPermission") => Kind::Asking(format!("asks: {}", text(&details.message))),
        // A turn that a person interrupts has no other end.
        (_, "Notification", "idle_prompt") => Kind::Resting,
        (_, "StopFailure", _) => {
            let said = [&details.error, &details.last_assistant_message, &details.error_details].map(text);
            Kind::TurnFailed(said.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(": "))
        }
        (Event::Tool { .. } | Event::Prompt | Event::AfterTool, ..) => Kind::Working,
        (Event::BeforeCompaction, ..) => Kind::Compacting,
        (Event::Stop, ..) => Kind::TurnEnded,
        _ => Kind::Alive,
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn request(tool: &str, input: &Value) -> String {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    match tool {
        "ExitPlanMode" => format!("has a plan:\n{}", text(&input["plan"])),
        "AskUserQuestion" => {
            let mut lines = vec!["asks:".to_owned()];
            for question in list(&input["questions"]) {
                lines.push(text(&question["question"]).into());
                lines.extend(list(&question["options"]).iter().map(|it| format!("- {}", text(&it["label"]))));
            }
            lines.join("\n")
        }
        _ => {
            let subject = ["command", "file_path", "url"].iter().find_map(|key| input[key].as_str());
            format!(
                "asks permission for {tool}:\n{}",
                redact::secrets_in_command(subject.unwrap_or_default())
            )
        }
    }
}
