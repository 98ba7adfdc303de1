//! Asks the installed Codex about its hooks.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use super::hook::Hook;
use crate::entries;
use crate::site::Site;

const TIMEOUT: Duration = Duration::from_secs(15);

/// Our hooks in `site` as Codex lists them; `None` if it is not installed or does not answer.
pub fn our_hooks(site: &Site) -> Option<Vec<Hook>> {
    let file = fs::canonicalize(&site.path).ok()?;
    let listing = call("hooks/list", &json!({"cwds": [site.path.parent()?.parent()?.to_str()?]}))?;
    let is_here = |hook: &Value| {
        hook["sourcePath"].as_str().and_then(|path| fs::canonicalize(path).ok()) == Some(file.clone())
    };
    let ours =
        listing["data"][0]["hooks"].as_array()?.iter().filter(|hook| is_here(hook) && entries::is_ours(hook));
    ours.map(|hook| {
        Some(Hook {
            key: hook["key"].as_str()?.into(),
            hash: hook["currentHash"].as_str()?.into(),
            is_ours: true,
        })
    })
    .collect()
}

fn call(method: &str, params: &Value) -> Option<Value> {
    let mut command = Command::new(which::which("codex").ok()?);
    command.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn().ok()?;
    let result = exchange(&mut server, method, params);
    // Its input is closed by now, which also ends the program that a launcher has started.
    let _ = server.kill();
    let _ = server.wait();
    result
}

fn exchange(server: &mut Child, method: &str, params: &Value) -> Option<Value> {
    let (mut stdin, stdout) = (server.stdin.take()?, server.stdout.take()?);
    let client = json!({"clientInfo": {"name": "shutgate", "version": env!("CARGO_PKG_VERSION")}});
    let messages = [
        json!({"id": 1, "method": "initialize", "params": client}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": method, "params": params}),
    ];
    messages.iter().try_for_each(|message| writeln!(stdin, "{message}")).ok()?;

    let (found, answer) = mpsc::channel();
    thread::spawn(move || {
        let lines = BufReader::new(stdout).lines().map_while(Result::ok);
        found.send(
            lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()).find(|reply| reply["id"] == 2),
        )
    });
    answer.recv_timeout(TIMEOUT).ok()??.get("result").cloned()
}
