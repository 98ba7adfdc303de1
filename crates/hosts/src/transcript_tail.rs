//! What the end of a host's transcript says. Rows are known by their shape, whichever host wrote them.

use std::fs::File;
use std::io;
use std::path::Path;

use serde_json::Value;
use store::tail::find_from_end;

use crate::transcript_row::{self, items};

/// Tool results between two of the model's turns can be many megabytes.
const MAX_TAIL_BYTES: u64 = 32 << 20;

/// How full the context was after the model's latest turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub tokens: u64,
    /// The size of the window, where the transcript has it.
    pub window: Option<u64>,
}

pub struct Message {
    pub from_user: bool,
    pub text: String,
}

/// The first thing that `find` makes of a row, going back from the end. Only rows that hold one of
/// `markers` are parsed.
fn find_row<T>(
    file: &Path,
    markers: &[&str],
    mut find: impl FnMut(&Value) -> Option<T>,
) -> io::Result<Option<T>> {
    if !file.is_file() {
        return Ok(None);
    }
    find_from_end(&File::open(file)?, MAX_TAIL_BYTES, |line| {
        let row = transcript_row::parse(line, markers)?;
        if row["isSidechain"] == true { None } else { find(&row) }
    })
}

/// How full the context is. It is `None` before the model's first turn, and from a compaction until its next.
pub fn usage(transcript: &Path) -> io::Result<Option<Usage>> {
    let markers =
        ["\"usage\"", "\"model_context_window\"", "\"tokens\"", "\"compact_boundary\"", "\"compacted\""];
    let (mut tokens, mut window) = (None, None);
    find_row(transcript, &markers, |row| {
        if row["type"] == "compacted" || row["subtype"] == "compact_boundary" {
            return Some(());
        }
        let (counted, size) = counts(row)?;
        // A row that the host made up, as for an error, counts nothing.
        (tokens, window) = (tokens.or(Some(counted).filter(|&counted| counted > 0)), window.or(size));
        // Codex's freshest count does not name the window, so that comes from an earlier row.
        (tokens.is_some() && (window.is_some() || row["type"] != "token_usage_record")).then_some(())
    })?;
    Ok(tokens.map(|tokens| Usage { tokens, window }))
}

/// Returns the tokens in use and the window's size, as far as a row has them.
fn counts(row: &Value) -> Option<(u64, Option<u64>)> {
    let sum = |counts: &Value, keys: &[&str]| {
        keys.iter().filter_map(|key| counts[key].as_u64()).fold(0, u64::saturating_add)
    };
    Some(match row["type"].as_str()? {
        "assistant" => {
            let keys =
                ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
            (sum(&row["message"]["usage"], &keys), None)
        }
        "token_usage_record" => (sum(&row["payload"]["usage"], &["total_tokens"]), None),
        "event_msg" => {
            let info = row["payload"].get("info").unwrap_or(&row["payload"]);
            (sum(&info["last_token_usage"], &["total_tokens"]), info["model_context_window"].as_u64())
        }
        "gemini" => (sum(&row["tokens"], &["total"]), None),
        "session.usage_record" => {
            let usage = &row["data"]["usage"];
            (sum(usage, &["inputTokens", "outputTokens"]), usage["maxPromptTokens"].as_u64())
        }
        _ => return None,
    })
}

/// Returns the last `count` messages, oldest first. Where none is the user's, the user's last comes before them.
pub fn last_messages(transcript: &Path, count: usize) -> io::Result<Vec<Message>> {
    let markers = ["\"user\"", "\"assistant\"", "Message\"", "_message\"", ".message\""];
    let mut messages: Vec<Message> = Vec::new();
    find_row(transcript, &markers, |row| {
        messages.extend(message(row).filter(|message| messages.len() < count || message.from_user));
        (messages.len() >= count && messages.iter().any(|message| message.from_user)).then_some(())
    })?;
    messages.reverse();
    Ok(messages)
}

fn message(row: &Value) -> Option<Message> {
    let (payload, item) = (&row["payload"], &row["payload"]["item"]);
    let (speaker, content) = match row["type"].as_str()? {
        _ if row["isMeta"] == true || row["isCompactSummary"] == true => return None,
        speaker @ ("user" | "assistant") => (speaker, &row["message"]["content"]),
        speaker @ ("user.message" | "assistant.message") => (speaker, &row["data"]["content"]),
        "event_msg" if item.is_object() => (item["type"].as_str()?, &item["content"]),
        "event_msg" => (payload["type"].as_str()?, &payload["message"]),
        _ => return None,
    };
    let from_user = match speaker {
        "user" | "user.message" | "UserMessage" | "user_message" => true,
        "assistant" | "assistant.message" | "AgentMessage" | "agent_message" => false,
        _ => return None,
    };
    let blocks = items(content).filter_map(|block| block["text"].as_str());
    let is_hosts = |text: &&str| {
        ["<command-", "<local-command-", "<system-reminder>"].iter().any(|tag| text.starts_with(tag))
    };
    let text = content
        .as_str()
        .into_iter()
        .chain(blocks)
        .filter(|text| !is_hosts(text))
        .collect::<Vec<_>>()
        .join("\n");
    (!text.trim().is_empty()).then_some(Message { from_user, text })
}

/// Returns the summary of the latest compaction, for Codex, which leaves it out of its event.
pub fn summary(transcript: &Path) -> io::Result<Option<String>> {
    find_row(transcript, &["\"compacted\""], |row| {
        (row["type"] == "compacted").then(|| row["payload"]["message"].as_str().unwrap_or_default().into())
    })
}
