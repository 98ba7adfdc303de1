//! Tells the keeper what one of its seats is doing. Outside a seat this only reads one variable.

use hosts::{Event, Payload};
use jiff::Timestamp;
use seats::{INSTANCE_VARIABLE, Instance, SeatEvent, SeatEventKind};
use serde::Deserialize;
use serde_json::Value;
use store::Store;

/// The most bytes of a plan or an error that are passed on.
const MAX_TEXT_SIZE: usize = 12 << 10;

/// The fields of a payload that only the keeper needs.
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

/// Records this hook call as an event of the seat that it runs in. A failure does not change the hook's
/// answer: the seat then reads as unresponsive, and the owner hears of that.
pub fn record_event(store: &Store, payload: &Payload, bytes: &[u8]) {
    let Ok(instance) = std::env::var(INSTANCE_VARIABLE) else { return };
    let (Ok(instance), Ok(seat)) = (Instance::new(store, &instance), std::env::var("SHUTGATE_SEAT")) else {
        return;
    };
    let details: Details = serde_json::from_slice(bytes).unwrap_or_default();
    // A subagent has a transcript and a window of its own, and may work on after its seat's turn.
    let is_own = details.agent_id.is_null() && !matches!(payload.event, Event::Tool { subagent: true, .. });
    let kind = match kind(&payload.event, &details) {
        SeatEventKind::Asking(text) => SeatEventKind::Asking(redacted(text)),
        _ if !is_own => SeatEventKind::Alive,
        SeatEventKind::TurnFailed(text) => SeatEventKind::TurnFailed(redacted(text)),
        kind => kind,
    };
    let event = SeatEvent {
        time: Timestamp::now(),
        lineage: hosts::agents::lineage(),
        subagent: details.agent_id.as_str().map(String::from),
        session: if is_own { payload.session.clone() } else { String::new() },
        transcript: payload.transcript.clone().filter(|_| is_own),
        window: details.context_window["context_window_size"].as_u64().filter(|_| is_own),
        kind,
    };
    let _ = instance.record_event(&seat, &event);
}

fn redacted(mut text: String) -> String {
    redact::in_place(&mut text, MAX_TEXT_SIZE);
    text
}

fn kind(event: &Event, details: &Details) -> SeatEventKind {
    match (event, details.hook_event_name.as_str(), details.notification_type.as_str()) {
        (_, "PermissionRequest", _) => {
            SeatEventKind::Asking(request(&details.tool_name, &details.tool_input))
        }
        (_, "Notification", "ToolPermission") => {
            SeatEventKind::Asking(format!("asks: {}", text(&details.message)))
        }
        // This is the only event that ends a turn which a person interrupted.
        (_, "Notification", "idle_prompt") => SeatEventKind::Resting,
        (_, "StopFailure", _) => {
            let said = [&details.error, &details.last_assistant_message, &details.error_details].map(text);
            SeatEventKind::TurnFailed(
                said.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(": "),
            )
        }
        (Event::Tool { .. } | Event::Prompt | Event::AfterTool, ..) => SeatEventKind::Working,
        (Event::BeforeCompaction, ..) => SeatEventKind::Compacting,
        (Event::Stop, ..) => SeatEventKind::TurnEnded,
        _ => SeatEventKind::Alive,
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
