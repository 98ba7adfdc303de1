//! The server here is `cat`, so all that is forwarded comes back, and nothing is ever carried out.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use approval::requests::{self, Choice};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use store::Store;

use crate::calls::{spawn, until};
use crate::json;
use crate::support::{CLI, Sandbox, feed, stderr, stdout};

const PING: &str = "{ \"jsonrpc\":\"2.0\", \"id\":99, \"method\":\"ping\", \"n\":1.10 }\r\n";

fn call(id: u32, tool: &str, path: impl Into<Value>) -> String {
    let params = json!({"name": tool, "arguments": {"path": path.into()}});
    format!("{}\n", json!({"jsonrpc": "2.0", "method": "tools/call", "params": params, "id": id}))
}

fn through(sandbox: &Sandbox, input: &str) -> String {
    let output = feed(sandbox.command(CLI).args(["mcp", "--", "cat"]), input);
    assert!(output.status.success(), "{}", stderr(&output));
    stdout(&output)
}

#[test]
fn what_passes_is_forwarded_untouched() {
    let sandbox = Sandbox::new();
    let batch = "[{\"method\":\"ping\",\"id\":1},{\"id\":7,\"result\":{}}]\n";
    let input = [PING, batch, &call(2, "read_file", "README.md")].concat();
    assert_eq!(through(&sandbox, &input), input);
    let records = sandbox.records();
    assert_eq!(records.len(), 1);
    assert_eq!([&records[0]["host"], &records[0]["tool"]], ["mcp", "mcp__cat__read_file"]);
}

#[test]
fn a_refusal_is_a_tool_error() {
    let sandbox = Sandbox::new();
    let answer =
        json(&through(&sandbox, &call(5, "delete_file", json!(sandbox.home.join(".shutgate/policy.toml")))));
    assert_eq!([&answer["id"], &answer["result"]["isError"]], [&json!(5), &json!(true)]);
    assert!(answer["result"]["content"][0]["text"].as_str().unwrap().starts_with("shutgate: blocked"));
}

#[test]
fn what_is_malformed_or_too_large_is_never_forwarded() {
    let sandbox = Sandbox::new();
    let harmless = call(1, "read_file", "README.md");
    let rows = [
        ("{\"method\":".into(), Value::Null),
        ("7".into(), Value::Null),
        (format!("\x0c{PING}"), Value::Null),
        (format!("{} {}", PING.trim(), harmless.trim()), Value::Null),
        (format!("{{\"method\":\"ping\",\"a\":\r{}\r}}", harmless.trim()), Value::Null),
        (harmless.replace("\"id\"", "\"method\":\"ping\",\"id\""), Value::Null),
        (harmless.replace("\"path\"", "\"path\":\"a\",\"path\""), Value::Null),
        (harmless.replace(",\"id\":1", ""), Value::Null),
        (harmless.replace("\"method\"", "\"Method\""), json!(1)),
        (harmless.replace("\"name\"", "\"other\""), json!(1)),
        (call(1, "read_file", "a".repeat(17 << 20)), json!(1)),
    ];
    for (line, id) in rows {
        let output = through(&sandbox, &format!("{}\n{PING}", line.trim_end()));
        let answer = json(output.strip_suffix(PING).unwrap());
        assert!(answer["error"]["code"].is_i64() && answer["id"] == id, "{answer}");
    }
    assert_eq!(json(&through(&sandbox, &format!("[{}]", harmless.trim())))[0]["error"]["code"], -32600);
    assert!(sandbox.records().is_empty());
}

#[test]
fn a_held_call_stalls_no_other_and_is_dropped_if_cancelled() {
    let sandbox = Sandbox::new();
    let store = Store::in_home(&sandbox.home);
    let _channel = requests::announce(&store, "terminal").unwrap();
    let mut proxy = sandbox.command(CLI);
    let mut proxy =
        proxy.args(["mcp", "--", "cat"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut client, mut output) =
        (proxy.stdin.take().unwrap(), BufReader::new(proxy.stdout.take().unwrap()).lines());
    let mut next = || output.next().map(|line| line.unwrap() + "\n");

    let held =
        [1, 2].map(|id| call(id, "delete_file", json!(sandbox.put(&format!("Documents/{id}"), "text"))));
    let cancel = "{\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":1}}\n";
    for (before, line) in [(held.concat(), call(3, "read_file", "README.md")), (String::new(), cancel.into())]
    {
        write!(client, "{before}{line}").unwrap();
        assert_eq!(next(), Some(line));
    }
    until(|| requests::pending(&store).unwrap().len() == 2);
    for request in requests::pending(&store).unwrap() {
        requests::answer(&store, &request.id, Choice::Once, "terminal").unwrap();
    }
    assert_eq!(next().as_ref(), Some(&held[1]));
    until(|| sandbox.records().iter().filter(|record| record["outcome"] == "approved").count() == 2);
    drop(client);
    assert_eq!(next(), None);
    assert!(proxy.wait().unwrap().success());
}

#[test]
fn it_ends_as_its_server_does() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.cli(&["mcp", "--", "sh", "-c", "exit 7"]).status.code(), Some(7));
    assert!(stderr(&sandbox.cli(&["mcp", "--", "no-such-server"])).contains("no-such-server cannot be run"));
}

/// A proxy whose server runs `script`, and the first line that this prints.
fn serving(sandbox: &Sandbox, script: &str) -> (Child, Lines<BufReader<ChildStdout>>, String) {
    let mut proxy = spawn(sandbox.command(CLI).args(["mcp", "--", "bash", "-c", script]));
    let mut output = BufReader::new(proxy.stdout.take().unwrap()).lines();
    let first = output.next().unwrap().unwrap();
    (proxy, output, first)
}

#[test]
fn a_signal_reaches_the_server_which_may_take_its_time() {
    let sandbox = Sandbox::new();
    let script = "trap 'echo told; read; exit 5' TERM HUP; echo up; while [ -d ~ ]; do sleep 0.05; done";
    for signal in [Signal::TERM, Signal::HUP] {
        let (mut proxy, mut output, _) = serving(&sandbox, script);
        kill_process(Pid::from_child(&proxy), signal).unwrap();
        assert_eq!(output.next().unwrap().unwrap(), "told");
        drop(proxy.stdin.take());
        assert_eq!(proxy.wait().unwrap().code(), Some(5));
    }
}

#[test]
fn a_child_of_the_server_does_not_keep_a_signalled_proxy_alive() {
    let sandbox = Sandbox::new();
    let (mut proxy, _output, _) = serving(&sandbox, "while [ -d ~ ]; do sleep 0.05; done & echo up; wait");
    kill_process(Pid::from_child(&proxy), Signal::TERM).unwrap();
    assert_eq!(proxy.wait().unwrap().code(), Some(143));
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_proxy_takes_its_server_with_it() {
    let sandbox = Sandbox::new();
    let (mut proxy, _output, server) = serving(&sandbox, "echo $$; while [ -d ~ ]; do sleep 0.05; done");
    proxy.kill().unwrap();
    proxy.wait().unwrap();
    let server = server.parse().unwrap();
    until(|| sys::processes::find(server).is_none() || sys::processes::lasting::has_ended(server));
}
