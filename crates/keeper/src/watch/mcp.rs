//! Whether an MCP server answers `initialize`.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use sys::children::Watched;

use super::Reading;
use crate::command::{Hung, read_ready};
use crate::config::Url;

const ANSWER_LIMIT: usize = 1 << 20;

fn request() -> String {
    let client = json!({"name": "shutgate", "version": env!("CARGO_PKG_VERSION")});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}).to_string()
}

/// `None` where `json` is anything but the answer.
fn answer(json: &[u8]) -> Option<Reading> {
    let message: Value = serde_json::from_slice(json).ok().filter(|message: &Value| message["id"] == 1)?;
    match (message["result"]["protocolVersion"].as_str(), message["error"]["message"].as_str()) {
        (Some(version), _) => Some(Reading::well(format!("it speaks MCP {version}"))),
        (_, Some(error)) => Some(Reading::failed("failed", format!("it refused initialize: {error}"))),
        _ => None,
    }
}

pub fn over_pipes(mut server: Command, limit: Duration) -> Result<Reading> {
    let ((its_input, mut input), (mut output, its_output)) = (io::pipe()?, io::pipe()?);
    writeln!(input, "{}", request())?;
    let mut child = Watched::spawn(server.stdin(its_input).stdout(its_output).stderr(Stdio::null()))?;
    let (started, mut bytes) = (Instant::now(), Vec::new());
    while started.elapsed() < limit {
        let status = child.status()?;
        let got = read_ready(&mut output, Duration::from_millis(50), &mut bytes)?;
        if let Some(reading) = bytes.split(|byte| *byte == b'\n').find_map(answer) {
            return Ok(reading);
        }
        bytes.drain(..bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        ensure!(bytes.len() < ANSWER_LIMIT, "it prints something other than MCP");
        if let Some(status) = status.filter(|_| got == 0) {
            bail!("it ended without answering initialize ({status})");
        }
    }
    Err(Hung(limit).into())
}

pub fn over_http(url: &Url, headers: &BTreeMap<String, String>, limit: Duration) -> Result<Reading> {
    let post = https::agent(limit).post(url.whole()).header("accept", "application/json, text/event-stream");
    let post = headers.iter().fold(post, |post, (name, value)| post.header(name, value));
    let response = post.content_type("application/json").send(request())?;
    ensure!(response.status().is_success(), "{} answered {}", url.host(), response.status());
    // A stream of events may stay open after the answer.
    let mut whole = Vec::new();
    for line in BufReader::new(response.into_body().into_reader().take(ANSWER_LIMIT as u64)).split(b'\n') {
        let line = line?;
        if let Some(reading) = line.strip_prefix(b"data:").and_then(answer) {
            return Ok(reading);
        }
        whole.extend(line);
    }
    Ok(answer(&whole)
        .unwrap_or_else(|| Reading::failed("failed", format!("{} does not speak MCP", url.host()))))
}
