//! The tool calls in hosts' transcripts, as the hook would have seen them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use model::{Action, ToolCall};
use serde_json::{Value, json};

use crate::host::Host;
use crate::payload::Event;
use crate::transcript_row::{self, items};

/// Where hosts keep transcripts, below the home.
const DIRECTORIES: [&str; 4] =
    [".claude/projects", ".codex/sessions", ".gemini/tmp", ".copilot/session-state"];
/// A row that holds none of these has no call and no directory, and is not worth parsing.
const MARKERS: [&str; 9] = [
    "\"tool_use\"",
    "\"session_meta\"",
    "\"turn_context\"",
    "\"item_completed\"",
    "_call\"",
    "\"projectHash\"",
    "\"toolCalls\"",
    "\"session.start\"",
    "\"tool.execution_start\"",
];

#[derive(Clone, Debug, PartialEq)]
pub struct PastCall {
    pub host: Host,
    pub session: String,
    pub time: Option<Timestamp>,
    /// The directory that the session started in.
    pub start: String,
    pub call: ToolCall,
}

/// Every host's transcripts below `home`.
pub fn of_all_hosts(home: &Path) -> io::Result<Vec<PathBuf>> {
    let directories =
        DIRECTORIES.iter().map(|directory| home.join(directory)).filter(|directory| directory.exists());
    Ok(directories.map(|directory| at(&directory)).collect::<io::Result<Vec<_>>>()?.concat())
}

/// Returns the file `path`, or the transcripts below the directory `path`, by name.
pub fn at(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for child in fs::read_dir(path)? {
        let (kind, path) = child.and_then(|child| Ok((child.file_type()?, child.path())))?;
        if kind.is_dir() || kind.is_file() && path.extension().is_some_and(|extension| extension == "jsonl") {
            files.extend(at(&path)?);
        }
    }
    files.sort();
    Ok(files)
}

/// Returns the calls in one transcript, of whichever host. `cwd` stands in where it names no directory.
/// Rows of unknown kinds, and torn ones, are skipped.
pub fn read(file: &Path, cwd: &str) -> io::Result<Vec<PastCall>> {
    // Gemini names the project only in a file beside its directory of chats.
    let beside = file
        .ancestors()
        .nth(2)
        .and_then(|directory| fs::read_to_string(directory.join(".project_root")).ok());
    let mut reader = Reader { cwd: beside.as_deref().map_or(cwd, str::trim_end).into(), ..Reader::default() };
    for row in BufReader::with_capacity(1 << 16, File::open(file)?).split(b'\n') {
        if let Some(row) = transcript_row::parse(&row?, &MARKERS) {
            reader.row(&row);
        }
    }
    Ok(reader.calls)
}

#[derive(Default)]
struct Reader {
    session: String,
    cwd: String,
    time: Option<Timestamp>,
    /// Hosts write a call again as it progresses.
    seen: HashSet<String>,
    calls: Vec<PastCall>,
}

impl Reader {
    fn row(&mut self, row: &Value) {
        self.time = row["timestamp"].as_str().and_then(|time| time.parse().ok());
        let (payload, data) = (&row["payload"], &row["data"]);
        match row["type"].as_str().unwrap_or_default() {
            "assistant" => {
                self.enter(&row["sessionId"], &row["cwd"]);
                for call in items(&row["message"]["content"]).filter(|block| block["type"] == "tool_use") {
                    self.tool(Host::Claude, &call["id"], &call["name"], &call["input"]);
                }
            }
            "session_meta" => {
                self.enter(payload.get("session_id").unwrap_or(&payload["id"]), &payload["cwd"])
            }
            "turn_context" => self.enter(&Value::Null, &payload["cwd"]),
            "response_item" => self.codex_request(payload),
            "event_msg" => self.codex_result(&payload["item"]),
            "gemini" => items(&row["toolCalls"])
                .for_each(|call| self.tool(Host::Gemini, &call["id"], &call["name"], &call["args"])),
            "session.start" => self.enter(&data["sessionId"], &data["context"]["cwd"]),
            "tool.execution_start" => {
                self.tool(Host::Copilot, &data["toolCallId"], &data["toolName"], &data["arguments"])
            }
            "" => self.enter(&row["sessionId"], &Value::Null),
            _ => {}
        }
    }

    fn enter(&mut self, session: &Value, cwd: &Value) {
        for (kept, given) in [(&mut self.session, session), (&mut self.cwd, cwd)] {
            if let Some(given) = given.as_str() {
                given.clone_into(kept);
            }
        }
    }

    /// A call that the model made directly.
    fn codex_request(&mut self, request: &Value) {
        let id = &request["call_id"];
        match request["name"].as_str() {
            Some("apply_patch") => {
                self.tool(Host::Codex, id, &request["name"], &json!({"command": request["input"]}))
            }
            Some("exec_command" | "shell" | "shell_command") => {
                let input: Value =
                    request["arguments"].as_str().and_then(|text| text.parse().ok()).unwrap_or_default();
                self.codex_command(
                    id,
                    input.get("cmd").unwrap_or(&input["command"]),
                    input["workdir"].as_str(),
                );
            }
            _ => {}
        }
    }

    /// In code mode the model writes a script, so only what came of it shows the calls.
    fn codex_result(&mut self, item: &Value) {
        match item["type"].as_str() {
            Some("CommandExecution") => {
                let directory = item["cwd"].as_str().map(|directory| directory.trim_start_matches("file://"));
                // An escaped address is no path, and the session's directory is the better guess.
                self.codex_command(
                    &item["id"],
                    &item["command"],
                    directory.filter(|directory| !directory.contains('%')),
                );
            }
            Some("FileChange") => {
                let action = |(path, change): (&String, &Value)| match change["type"].as_str() {
                    Some("delete") => Action::Delete { path: path.clone() },
                    _ => Action::Edit { path: path.clone(), added: String::new() },
                };
                let actions = item["changes"].as_object().into_iter().flatten().map(action).collect();
                self.keep(
                    Host::Codex,
                    &item["id"],
                    ToolCall { tool: "apply_patch".into(), cwd: self.cwd.clone(), actions },
                );
            }
            _ => {}
        }
    }

    fn codex_command(&mut self, id: &Value, command: &Value, directory: Option<&str>) {
        let words: Vec<&str> = items(command).filter_map(Value::as_str).collect();
        let command = match (command.as_str(), &words[..]) {
            (Some(text), _) | (None, &[_, "-lc" | "-c", text]) => text.into(),
            (None, words) => words.iter().map(|word| model::value::quote(word)).collect::<Vec<_>>().join(" "),
        };
        let cwd = Path::new(&self.cwd).join(directory.unwrap_or(&self.cwd));
        self.keep(Host::Codex, id, ToolCall::shell(command, cwd.to_string_lossy()));
    }

    /// Reads a call through the host's own dialect, by way of the payload that it would have sent.
    fn tool(&mut self, host: Host, id: &Value, name: &Value, input: &Value) {
        let payload = match host {
            Host::Copilot => json!({"cwd": self.cwd, "toolName": name, "toolArgs": input}),
            _ => {
                json!({"cwd": self.cwd, "hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input})
            }
        };
        if let Ok(Event::Tool { call, .. }) =
            host.read(payload.to_string().as_bytes()).map(|payload| payload.event)
        {
            self.keep(host, id, call);
        }
    }

    fn keep(&mut self, host: Host, id: &Value, call: ToolCall) {
        if id.as_str().is_none_or(|id| self.seen.insert(id.into())) {
            let start = self.calls.first().map_or(&self.cwd, |first| &first.start).clone();
            self.calls.push(PastCall { host, session: self.session.clone(), time: self.time, start, call });
        }
    }
}
