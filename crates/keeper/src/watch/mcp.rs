//! Whether an MCP server answers `initialize`.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::ControlFlow;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use sys::children::Watched;

use super::reading::Reading;
use crate::command::TimedOut;
use crate::config::Url;

const MAX_ANSWER_SIZE: usize = 1 << 20;

fn request() -> String {
    let client = json!({"name": "shutgate", "version": env!("CARGO_PKG_VERSION")});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}).to_string()
}

/// Reads the answer to `initialize`, or gives `None` for any other message.
fn answer(json: &[u8]) -> Option<Reading> {
    let message: Value = serde_json::from_slice(json).ok().filter(|message: &Value| message["id"] == 1)?;
    match (message["result"]["protocolVersion"].as_str(), message["error"]["message"].as_str()) {
        (Some(version), _) => Some(Reading::ok(format!("it speaks MCP {version}"))),
        (_, Some(error)) => Some(Reading::failed("failed", format!("it refused initialize: {error}"))),
        _ => None,
    }
}

pub fn over_pipes(mut server: Command, limit: Duration) -> Result<Reading> {
    let ((its_input, mut input), (output, its_output)) = (io::pipe()?, io::pipe()?);
    writeln!(input, "{}", request())?;
    let mut child = Watched::spawn(server.stdin(its_input).stdout(its_output).stderr(Stdio::null()))?;
    let mut bytes = Vec::new();
    let look_for_answer = |chunk: &[u8]| {
        bytes.extend_from_slice(chunk);
        if let Some(reading) = bytes.split(|byte| *byte == b'\n').find_map(answer) {
            return ControlFlow::Break(Ok(reading));
        }
        bytes.drain(..bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        if bytes.len() >= MAX_ANSWER_SIZE {
            return ControlFlow::Break(Err(anyhow!("it prints something other than MCP")));
        }
        ControlFlow::Continue(())
    };
    match child.stream(output, Instant::now() + limit, look_for_answer) {
        Ok(ControlFlow::Break(reading)) => reading,
        Ok(ControlFlow::Continue(status)) => bail!("it ended without answering initialize ({status})"),
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(TimedOut(limit).into()),
        Err(error) => Err(error.into()),
    }
}

pub fn over_http(url: &Url, headers: &BTreeMap<String, String>, limit: Duration) -> Result<Reading> {
    let post = https::agent(limit).post(url.whole()).header("accept", "application/json, text/event-stream");
    let post = headers.iter().fold(post, |post, (name, value)| post.header(name, value));
    let response = post.content_type("application/json").send(request())?;
    ensure!(response.status().is_success(), "{} answered {}", url.host(), response.status());
    // A stream of events may stay open after the answer.
    let mut whole = Vec::new();
    for line in BufReader::new(response.into_body().into_reader().take(MAX_ANSWER_SIZE as u64)).split(b'\n') {
        let line = line?;
        if let Some(reading) = line.strip_prefix(b"data:").and_then(answer) {
            return Ok(reading);
        }
        whole.extend(line);
    }
    Ok(answer(&whole)
        .unwrap_or_else(|| Reading::failed("failed", format!("{} does not speak MCP", url.host()))))
}
